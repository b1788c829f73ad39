import { once } from 'node:events'
import { BideError, messageOf } from '../actors/contract/bide-error.js'
import { usageError } from '../cli/usage-error.js'
import type { StartReport } from './spawn-daemon.js'

/** The daemon that `spawnDaemon` starts in the background. */
export async function daemonProcess([dataDir]: string[]): Promise<void> {
  if (!dataDir || !process.send) throw usageError('Only Bide starts this command; use `bide serve`.')
  const starter = new AbortController()
  process.once('disconnect', () => starter.abort())
  if (!process.connected) return
  // The starter may have been killed meanwhile, which is no failure of the daemon.
  const report = (message: StartReport): void => void process.send?.(message, () => {})
  try {
    const [[plan], { hostDaemon }] = await Promise.all([once(process, 'message'), import('./host-daemon.js')])
    await hostDaemon(dataDir, plan, { gone: starter.signal })
    report({})
  } catch (error) {
    report({ failure: { code: error instanceof BideError ? error.code : 'internal', message: messageOf(error) } })
    process.exitCode = 1
  }
}
