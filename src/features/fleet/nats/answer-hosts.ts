import { once } from 'node:events'
import type { Msg } from '@nats-io/transport-node'
import { z } from 'zod'
import { BideError, messageOf } from '../../../actors/contract/bide-error.js'
import { type Question, subjectOf } from './ask-host.js'
import type { Shared } from './open-shared.js'
import { Parcel, sendParcel } from './parcel.js'
import { readRecord } from './records.js'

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
      const asked = readRecord(question, text)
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
