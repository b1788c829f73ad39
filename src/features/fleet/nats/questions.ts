import { once } from 'node:events'
import { createInbox, headers, type Msg } from '@nats-io/transport-node'
import { z } from 'zod'
import { BideError, type ErrorCode, messageOf } from '../../../actors/contract/bide-error.js'
import { readJson } from '../../../detect/read-json.js'
import type { Shared } from './link.js'

/** More than a page with an engine's longest line, and less than a server buffers for one client. */
const MAX_PARCEL_BYTES = 48 * 1024 * 1024
const PART = 'Bide-Part'

/** Publishes a value in as many messages as the server's payload limit needs. NATS keeps their order. */
function sendParcel(shared: Shared, subject: string, value: unknown, reply?: string): void {
  const bytes = Buffer.from(JSON.stringify(value))
  if (bytes.length > MAX_PARCEL_BYTES) throw tooLarge()
  const size = shared.maxMessageBytes
  const count = Math.ceil(bytes.length / size)
  for (let index = 0; index < count; index += 1) {
    const marks = headers()
    marks.set(PART, `${index + 1}/${count}`)
    shared.nats.publish(subject, bytes.subarray(index * size, (index + 1) * size), { headers: marks, reply })
  }
}

/** Puts those messages together again. */
class Parcel {
  readonly #parts: Uint8Array[] = []
  #bytes = 0

  /** Returns the text once it is whole. */
  add(message: Msg): string | undefined {
    const [index, count] = (message.headers?.get(PART) || '1/1').split('/').map(Number)
    if (index !== this.#parts.push(message.data)) {
      throw new BideError('unreachable', 'A part of a message between hosts was lost; try again.')
    }
    if ((this.#bytes += message.data.length) > MAX_PARCEL_BYTES) throw tooLarge()
    return index === count ? Buffer.concat(this.#parts).toString() : undefined
  }
}

function tooLarge(): BideError {
  const cause = `A message between hosts may have ${MAX_PARCEL_BYTES / 1024 / 1024} MB`
  return new BideError('too_large', `${cause}; ask for less, or ask on the session's own host.`)
}

const NO_RESPONDERS = 503

const answer = z.union([
  z.object({ error: z.object({ code: z.custom<ErrorCode>((code) => typeof code === 'string'), message: z.string() }) }),
  z.object({ result: z.unknown() }),
])

export interface Question {
  method: string
  params: unknown
}

const subjectOf = (host: string): string => `bide.host.${host}`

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
    const said = readJson(answer, text)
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

/** Questions that have arrived in part. Past this the oldest is dropped, as its sender has most likely died. */
const MAX_UNFINISHED = 16

const question = z.object({ method: z.string(), params: z.unknown() })

/** Answers what the other hosts ask of this one, until the connection ends. */
export async function answerHosts(shared: Shared, host: string, answer: (asked: Question) => unknown): Promise<void> {
  const unfinished = new Map<string, Parcel>()

  function assemble(message: Msg, reply: string): string | undefined {
    const parcel = unfinished.get(reply) ?? new Parcel()
    unfinished.delete(reply)
    const text = parcel.add(message)
    if (text === undefined) unfinished.set(reply, parcel)
    for (const oldest of [...unfinished.keys()].slice(0, -MAX_UNFINISHED)) unfinished.delete(oldest)
    return text
  }

  async function serve(message: Msg, reply: string): Promise<void> {
    try {
      const text = assemble(message, reply)
      if (text === undefined) return
      const asked = readJson(question, text)
      if (!asked) throw new BideError('bad_request', 'A question to a host is JSON with a method and its params.')
      sendParcel(shared, reply, { result: (await answer(asked)) ?? null })
    } catch (error) {
      const code = error instanceof BideError ? error.code : 'internal'
      // To the asker, a supervisor that is closing is a host that is going away.
      sendParcel(shared, reply, {
        error: { code: code === 'closed' ? 'unreachable' : code, message: messageOf(error) },
      })
    }
  }

  await new Promise((resolve, reject) => {
    void once(shared.ended, 'abort').then(resolve)
    shared.nats.subscribe(subjectOf(host), {
      callback(error, message) {
        if (error) reject(error)
        // An answer fails only with the connection, and then the asker's time runs out.
        else if (message.reply) serve(message, message.reply).catch(() => {})
      },
    })
  })
}
