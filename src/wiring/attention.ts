import { setMaxListeners } from 'node:events'
import { createAttention } from '../actors/attention/create-attention.js'
import type { Core, Extension } from '../actors/core.js'
import { findDesktop } from '../io/notifiers/find-desktop.js'
import { postWebhook } from '../io/notifiers/post-webhook.js'
import { runNotifyCommand } from '../io/notifiers/run-notify-command.js'

export interface Surroundings {
  platform: NodeJS.Platform
  env: NodeJS.ProcessEnv
  stderr: { isTTY?: boolean; write(text: string): unknown }
}

/** Attention, on this machine's desktop and terminal and the notifiers in the settings. */
export function attention(core: Core, { platform, env, stderr }: Surroundings = process): Extension {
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
    close: () => closer.abort(),
  })
}
