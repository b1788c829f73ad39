import { messageOf } from '../../actors/contract/bide-error.js'
import { systemClock } from '../../io/system-clock.js'
import { ChannelError } from './channel-port.js'

/** Names only the host, because the rest of an address is a secret. */
export function unreachable(server: string, error: unknown): ChannelError {
  const { cause = error } = Object(error) as { cause?: unknown }
  const { code = messageOf(cause).replace(/https?:\S+/g, 'its address') } = Object(cause) as { code?: string }
  return new ChannelError(`${new URL(server).host} cannot be reached (${code}); check the network.`, 'passing')
}

/** Fetches an address and yields its body, until the server has been silent for `patienceMs`. */
export async function* fetchChunks(
  url: string,
  { closing, patienceMs, refusal, ...request }: RequestInit & Patience,
): AsyncGenerator<Uint8Array> {
  // Real time, whatever clock the supervisor runs on.
  const clock = systemClock()
  const stop = new AbortController()
  const abort = (): void => stop.abort(new Error('it did not answer'))
  let cancel = clock.at(clock.now() + patienceMs, abort)
  closing.addEventListener('abort', abort)
  try {
    closing.throwIfAborted()
    const response = await fetch(url, { ...request, redirect: 'manual', signal: stop.signal })
    if (!response.ok) throw refusal(response.status)
    for await (const chunk of response.body ?? []) {
      cancel()
      yield chunk
      cancel = clock.at(clock.now() + patienceMs, abort)
    }
  } catch (error) {
    throw error instanceof ChannelError ? error : unreachable(url, error)
  } finally {
    cancel()
    closing.removeEventListener('abort', abort)
    abort()
  }
}

interface Patience {
  closing: AbortSignal
  patienceMs: number
  refusal(status: number): ChannelError
}

/** All of a body, or nothing if it has more than `maxBytes`. */
export async function gather(chunks: AsyncIterable<Uint8Array>, maxBytes: number): Promise<Buffer | undefined> {
  const kept: Uint8Array[] = []
  let bytes = 0
  for await (const chunk of chunks) {
    if ((bytes += chunk.length) > maxBytes) return undefined
    kept.push(chunk)
  }
  return Buffer.concat(kept)
}
