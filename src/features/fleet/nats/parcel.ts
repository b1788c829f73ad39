import { headers, type Msg } from '@nats-io/transport-node'
import { BideError } from '../../../actors/contract/bide-error.js'
import type { Shared } from './open-shared.js'

/** More than a page with an engine's longest line, and less than a server buffers for one client. */
const MAX_PARCEL_BYTES = 48 * 1024 * 1024
const PART = 'Bide-Part'

/** Publishes a value in as many messages as the server's payload limit needs. NATS keeps their order. */
export function sendParcel(shared: Shared, subject: string, value: unknown, reply?: string): void {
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
export class Parcel {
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
