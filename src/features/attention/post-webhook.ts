import { unescape } from 'node:querystring'
import { messageOf } from '../../actors/contract/bide-error.js'
import type { Clock } from '../../actors/contract/clock.js'
import type { Settings } from '../../actors/contract/settings.js'
import type { Notification } from '../../actors/contract/views.js'
import type { Attempt } from './channels.js'
import { escapeMarkup } from './escape-markup.js'
import { wordNotification } from './word-notification.js'

const TIMEOUT_MS = 10_000
const BUSY = [408, 429]
const WRONG_FORM = [400, 415, 422]
const JSON_TYPE = { 'content-type': 'application/json' }

type Form = (notification: Notification) => { headers: Record<string, string>; body: string }

const forms: Record<Settings['notifyFormat'], Form> = {
  json: (notification) => ({ headers: JSON_TYPE, body: JSON.stringify(notification) }),
  ntfy(notification) {
    const { title, body } = wordNotification(notification)
    const priority = notification.level === 'demand' ? 'high' : 'default'
    return { headers: { 'content-type': 'text/plain; charset=utf-8', title: asHeader(title), priority }, body }
  },
  slack(notification) {
    const { title, body } = wordNotification(notification)
    const text = escapeMarkup(`${title}\n${body}`)
    const inert = { mrkdwn: false, parse: 'none', unfurl_links: false, unfurl_media: false }
    return { headers: JSON_TYPE, body: JSON.stringify({ text, ...inert }) }
  },
}

/** One attempt. Its failure names only the host, because the rest of a webhook's address is its secret. */
export async function postWebhook(
  notification: Notification,
  to: { url: string; format: Settings['notifyFormat']; clock: Clock; closing: AbortSignal },
): Promise<Attempt> {
  const url = new URL(to.url)
  const { headers, body } = forms[to.format](notification)
  const login = takeLogin(url)
  const stop = new AbortController()
  const abort = (): void => stop.abort()
  const cancelTimer = to.clock.at(to.clock.now() + TIMEOUT_MS, abort)
  to.closing.addEventListener('abort', abort)
  try {
    const { ok, status } = await fetch(url, {
      method: 'POST',
      headers: { ...headers, ...login, 'idempotency-key': asHeader(notification.id) },
      body,
      redirect: 'manual',
      signal: stop.signal,
    })
    if (ok) return { sent: true }
    const hint = WRONG_FORM.includes(status) ? `, so it may want another notifyFormat than ${to.format}` : ''
    return { sent: false, why: `${url.host} answered ${status}${hint}`, retry: status >= 500 || BUSY.includes(status) }
  } catch (error) {
    const cause = messageOf((error instanceof Error && error.cause) || error)
    const why = stop.signal.aborted ? `did not answer in ${TIMEOUT_MS / 1000} s` : `could not be reached (${cause})`
    return { sent: false, why: `${url.host} ${why}`, retry: true }
  } finally {
    cancelTimer()
    to.closing.removeEventListener('abort', abort)
    // The answer's body is of no use, and may never end.
    abort()
  }
}

/** `fetch` refuses an address with a login in it. */
function takeLogin(url: URL): Record<string, string> {
  if (!url.username && !url.password) return {}
  const login = Buffer.from(unescape(`${url.username}:${url.password}`)).toString('base64')
  url.username = url.password = ''
  return { authorization: `Basic ${login}` }
}

/** Plain text as it is, and all else as an RFC 2047 word, which ntfy decodes. */
function asHeader(text: string): string {
  const isPlain = /^[ -~]*$/.test(text) && !text.includes('=?')
  return isPlain ? text : `=?UTF-8?B?${Buffer.from(text).toString('base64')}?=`
}
