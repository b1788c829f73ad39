import { createInbox } from '@nats-io/transport-node'
import { z } from 'zod'
import { BideError, type ErrorCode, messageOf } from '../../../actors/contract/bide-error.js'
import type { Shared } from './open-shared.js'
import { Parcel, sendParcel } from './parcel.js'
import { readRecord } from './records.js'

const NO_RESPONDERS = 503

const answer = z.union([
  z.object({ error: z.object({ code: z.custom<ErrorCode>((code) => typeof code === 'string'), message: z.string() }) }),
  z.object({ result: z.unknown() }),
])

export interface Question {
  method: string
  params: unknown
}

export const subjectOf = (host: string): string => `bide.host.${host}`

/** Asks one host. Its own errors come back as they are, and every failure to get an answer is `unreachable`. */
export async function askHost(shared: Shared, host: string, question: Question, withinMs: number): Promise<unknown> {
  const unsure = (cause: string): BideError =>
    new BideError('unreachable', `${cause}, so this may or may not take effect; look before you try again.`)
  const parcel = new Parcel()
  const undo: (() => void)[] = []
  try {
    const text = await new Promise<string>((resolve, reject) => {
      const cutOff = (): void => reject(unsure(`The connection to NATS ended before the host ${host} answered`))
      const timer = setTimeout(() => reject(unsure(`The host ${host} did not answer in time`)), withinMs)
      shared.ended.addEventListener('abort', cutOff)
      undo.push(
        () => clearTimeout(timer),
        () => shared.ended.removeEventListener('abort', cutOff),
      )
      const inbox = shared.nats.subscribe(createInbox(), {
        callback(error, message) {
          try {
            if (error) throw error
            if (message.headers?.code === NO_RESPONDERS) throw notConnected(host)
            const whole = parcel.add(message)
            if (whole !== undefined) resolve(whole)
          } catch (failure) {
            reject(failure)
          }
        },
      })
      undo.push(() => inbox.unsubscribe())
      sendParcel(shared, subjectOf(host), question, inbox.getSubject())
    })
    const said = readRecord(answer, text)
    if (!said)
      throw new BideError('version_mismatch', `The answer of ${host} cannot be read; run one Bide on all hosts.`)
    if ('error' in said) throw new BideError(said.error.code, said.error.message)
    return said.result
  } catch (error) {
    if (error instanceof BideError) throw error
    throw new BideError('unreachable', `The host ${host} could not be asked (${messageOf(error)}); try again.`)
  } finally {
    for (const step of undo) step()
  }
}

function notConnected(host: string): BideError {
  const cure = 'start Bide there, or wait until it is back, and try again'
  return new BideError('unreachable', `The host ${host} is not connected to the fleet, so nothing was done; ${cure}.`)
}
