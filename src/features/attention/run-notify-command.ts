import type { Clock } from '../../actors/contract/clock.js'
import type { Notification } from '../../actors/contract/views.js'
import { runShell } from '../../io/run-shell.js'
import type { Attempt } from './channels.js'

const TIMEOUT_MS = 30_000
const SHOWN_OUTPUT_CHARS = 200

/** One attempt. The shell reads only the user's own command line: the notification is its input. */
export async function runNotifyCommand(
  notification: Notification,
  { command, clock, closing }: { command: string; clock: Clock; closing: AbortSignal },
): Promise<Attempt> {
  const input = `${JSON.stringify(notification)}\n`
  const ended = await runShell({ command, env: process.env, input, timeoutMs: TIMEOUT_MS, clock, letGo: closing })
  if (ended.succeeded) return { sent: true }
  const output = ended.output && `: ${JSON.stringify(ended.output.slice(-SHOWN_OUTPUT_CHARS))}`
  return { sent: false, why: `the command ${ended.how}${output}`, retry: true }
}
