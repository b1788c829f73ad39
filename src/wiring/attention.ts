import { setMaxListeners } from 'node:events'
import { createAttention } from '../actors/attention/create-attention.js'
import type { Core, Extension } from '../actors/core.js'
import { within } from '../actors/within.js'
import { findDesktop } from '../io/notifiers/find-desktop.js'
import { postWebhook } from '../io/notifiers/post-webhook.js'
import { runNotifyCommand } from '../io/notifiers/run-notify-command.js'
import { systemClock } from '../io/system-clock.js'

/** What a notification in flight is given when Bide closes: enough for a first connection to a distant host. */
const GRACE_MS = 3000

export interface Surroundings {
  platform: NodeJS.Platform
  env: NodeJS.ProcessEnv
  stderr: { isTTY?: boolean; write(text: string): unknown }
  graceMs?: number
}

/** Attention, on this machine's desktop and terminal and the notifiers in the settings. */
export function attention(
  core: Core,
  { platform, env, stderr, graceMs = GRACE_MS }: Surroundings = process,
): Extension {
  const { clock } = core
  const closer = new AbortController()
  const closing = closer.signal
  setMaxListeners(0, closing)
  return createAttention(core, {
    desktop: findDesktop(platform, env, closing),
    ringBell: () => void (stderr.isTTY && stderr.write('\x07')),
    remotes: {
      notifyUrl: (it, url, { notifyFormat: format }) => postWebhook(it, { url, format, clock, closing }),
      notifyCommand: (it, command) => runNotifyCommand(it, { command, clock, closing }),
    },
    linger: async (work) => void (await within(systemClock(), graceMs, () => work)),
    close: () => closer.abort(),
  })
}
