import { execFile } from 'node:child_process'
import { unescape } from 'node:querystring'
import { messageOf } from '../../actors/contract/bide-error.js'
import type { Clock } from '../../actors/contract/ports.js'
import type { Settings } from '../../actors/contract/settings.js'
import type { Notification } from '../../actors/contract/views.js'
import { NEED_KINDS } from '../../detect/need-kinds.js'
import { printable } from '../../io/printable.js'
import { runShell } from '../../io/run-shell.js'

interface Desktop {
  /** Resolves with a function that takes the notification down again. It rejects if nothing was shown. */
  show(notification: Notification): Promise<() => void>
}

export type Attempt = { sent: true } | { sent: false; why: string; retry: boolean }

/** Each remote notifier, by the setting that turns it on. */
export const REMOTES = ['notifyUrl', 'notifyCommand'] as const
export type Remote = (typeof REMOTES)[number]

/** The ways to the user. */
export interface Outlets {
  /** Null when this machine has none. */
  desktop: Desktop | null
  ringBell(): void
  /** One attempt, which ends in bounded time and never rejects. `target` is the value of the remote's setting. */
  remotes: Record<Remote, (notification: Notification, target: string, settings: Settings) => Promise<Attempt>>
  /** Waits for `work`, but for no more than a few real seconds. */
  linger(work: Promise<unknown>): Promise<void>
  /** Gives up all that is in flight, at once. */
  close(): void
}

/** The three entities that both Slack and desktop notification servers read. */
function escapeMarkup(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;')
}

/** A title of one line and a body, with no control characters. Each outlet still escapes its own markup. */
function wordNotification({ sessionName, about, text }: Notification): { title: string; body: string } {
  const title = `Bide: ${printable(sessionName).replace(/\s+/g, ' ')} ${NEED_KINDS[about].headline}`
  return { title, body: printable(text).trim() || title }
}

/** A desktop with no notification server leaves `notify-send` waiting on the bus. */
const DESKTOP_TIMEOUT_MS = 10_000
const BUS_NAME = 'org.freedesktop.Notifications'

type Run = (program: string, args: string[]) => Promise<string>

/** This machine's desktop, or null if it has none. It is told from the environment alone. */
export function findDesktop(platform: NodeJS.Platform, env: NodeJS.ProcessEnv, closing: AbortSignal): Desktop | null {
  const run: Run = (program, args) =>
    new Promise((resolve, reject) => {
      execFile(program, args, { env, timeout: DESKTOP_TIMEOUT_MS, signal: closing }, (error, stdout, stderr) => {
        if (!error) return resolve(stdout)
        const cause = error.code === 'ENOENT' ? 'is not installed' : `failed: ${stderr.trim().slice(0, 200)}`
        reject(new Error(`${program} ${error.killed ? 'did not answer' : cause}`))
      })
    })
  if (platform === 'darwin') return env.SSH_CONNECTION ? null : macDesktop(run)
  return env.DISPLAY || env.WAYLAND_DISPLAY ? freeDesktop(run) : null
}

function macDesktop(run: Run): Desktop {
  const script = ['on run argv', 'display notification (item 2 of argv) with title (item 1 of argv)', 'end run']
  return {
    async show(notification) {
      const { title, body } = wordNotification(notification)
      await run('osascript', [...script.flatMap((line) => ['-e', line]), '--', title, body])
      return () => {}
    },
  }
}

function freeDesktop(run: Run): Desktop {
  return {
    async show(notification) {
      const { title, body } = wordNotification(notification)
      const urgency = notification.level === 'demand' ? 'critical' : 'normal'
      // notify-send reads C escapes in the body, in which \074 would bring the markup back.
      const args = ['--app-name=Bide', `--urgency=${urgency}`, '--', title, escapeMarkup(body).replaceAll('\\', '\\\\')]
      const printed = await run('notify-send', ['--print-id', ...args]).catch((error: Error) => {
        // Before libnotify 0.7.10 there is no such option.
        if (error.message.includes('--print-id')) return run('notify-send', args)
        throw error
      })
      const id = /^\d+/.exec(printed)?.[0]
      const target = ['--session', '--dest', BUS_NAME, '--object-path', '/org/freedesktop/Notifications']
      return () => {
        if (id) run('gdbus', ['call', ...target, '--method', `${BUS_NAME}.CloseNotification`, id]).catch(() => {})
      }
    },
  }
}

const WEBHOOK_TIMEOUT_MS = 10_000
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
  const cancelTimer = to.clock.at(to.clock.now() + WEBHOOK_TIMEOUT_MS, abort)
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
    const why = stop.signal.aborted
      ? `did not answer in ${WEBHOOK_TIMEOUT_MS / 1000} s`
      : `could not be reached (${cause})`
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

const COMMAND_TIMEOUT_MS = 30_000
const SHOWN_OUTPUT_CHARS = 200

/** One attempt. The shell reads only the user's own command line: the notification is its input. */
export async function runNotifyCommand(
  notification: Notification,
  { command, clock, closing }: { command: string; clock: Clock; closing: AbortSignal },
): Promise<Attempt> {
  const input = `${JSON.stringify(notification)}\n`
  const ended = await runShell({
    command,
    env: process.env,
    input,
    timeoutMs: COMMAND_TIMEOUT_MS,
    clock,
    letGo: closing,
  })
  if (ended.succeeded) return { sent: true }
  const output = ended.output && `: ${JSON.stringify(ended.output.slice(-SHOWN_OUTPUT_CHARS))}`
  return { sent: false, why: `the command ${ended.how}${output}`, retry: true }
}
