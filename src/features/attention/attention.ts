import { setMaxListeners } from 'node:events'
import type { Core, Extension } from '../../actors/extension.js'
import { within } from '../../actors/host/within.js'
import { systemClock } from '../../io/system-clock.js'
import { createAttention } from './create-attention.js'
import { findDesktop } from './find-desktop.js'
import { postWebhook } from './post-webhook.js'
import { runNotifyCommand } from './run-notify-command.js'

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
