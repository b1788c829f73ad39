import { BideError, messageOf } from '../actors/contract/bide-error.js'
import type { BridgeOptions } from '../ui-bridge/server/bridge-options.js'
import { type Bridge, serveBridge } from '../ui-bridge/server/serve-bridge.js'

/** Serves on the port that was asked for, or fails. With none or 0, on the last daemon's port if it is free, else on any. */
export async function listenOnPort(options: BridgeOptions, lastPort: number | undefined): Promise<Bridge> {
  const { listen = '127.0.0.1', port } = options
  try {
    if (port || lastPort === undefined) return await serveBridge(options)
    return await serveBridge({ ...options, port: lastPort }).catch(() => serveBridge(options))
  } catch (error) {
    const isTaken = error instanceof Error && 'code' in error && error.code === 'EADDRINUSE'
    throw isTaken
      ? new BideError('refused', `Port ${port} is in use; choose another with --port, or --port 0 for a free one.`)
      : new BideError(
          'invalid_argument',
          `Bide cannot listen on ${listen} (${messageOf(error)}); check --listen and --port.`,
        )
  }
}
