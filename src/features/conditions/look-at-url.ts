import { once } from 'node:events'
import { get as getHttp, type IncomingMessage } from 'node:http'
import { messageOf } from '../../actors/contract/bide-error.js'
import { cutEnd } from '../../detect/cut-text.js'
import type { Sight, Viewpoint } from './look.js'

const URL_TIMEOUT_MS = 10_000
const LONGEST_RETRY_AFTER_MS = 3_600_000

/** Only the status is read. A redirect could lead to an address that the user has not allowed. */
export async function lookAtUrl(url: string, { signal, now }: Viewpoint): Promise<Sight> {
  const get = new URL(url).protocol === 'https:' ? (await import('node:https')).get : getHttp
  const request = get(url, { agent: false, signal }).on('error', () => {})
  try {
    const answered = once(request, 'response', { signal: AbortSignal.timeout(URL_TIMEOUT_MS) })
    const [{ statusCode = 0, headers }] = (await answered) as [IncomingMessage]
    const note = statusCode >= 300 && statusCode < 400 ? ', and a redirect is not followed' : ''
    const saw = `It answered ${statusCode}${note}.`
    if (statusCode < 300) return { outcome: 'met', saw }
    const after = headers['retry-after'] ?? ''
    const pauseMs = Math.min(Number(after) * 1000 || Date.parse(after) - now(), LONGEST_RETRY_AFTER_MS)
    return { outcome: 'unmet', saw, ...(pauseMs > 0 && { notBefore: now() + pauseMs }) }
  } catch (error) {
    const { code = messageOf(error) } = error as NodeJS.ErrnoException
    return { outcome: 'unmet', saw: `It gave no answer (${code === 'ABORT_ERR' ? 'timed out' : cutEnd(code, 100)}).` }
  } finally {
    request.destroy()
  }
}
