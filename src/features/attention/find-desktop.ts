import { execFile } from 'node:child_process'
import type { Desktop } from './channels.js'
import { escapeMarkup } from './escape-markup.js'
import { wordNotification } from './word-notification.js'

/** A desktop with no notification server leaves `notify-send` waiting on the bus. */
const TIMEOUT_MS = 10_000
const BUS_NAME = 'org.freedesktop.Notifications'

type Run = (program: string, args: string[]) => Promise<string>

/** This machine's desktop, or null if it has none. It is told from the environment alone. */
export function findDesktop(platform: NodeJS.Platform, env: NodeJS.ProcessEnv, closing: AbortSignal): Desktop | null {
  const run: Run = (program, args) =>
    new Promise((resolve, reject) => {
      execFile(program, args, { env, timeout: TIMEOUT_MS, signal: closing }, (error, stdout, stderr) => {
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
