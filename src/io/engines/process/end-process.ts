import type { Clock } from '../../../actors/contract/clock.js'
import { pause } from './pause.js'
import { identify, isRunning, seemsRunning, type ProcessIdentity } from './process-identity.js'

const LOOK_EVERY_MS = 15

/** Ends a process and what still runs under it: SIGTERM, then SIGKILL. The root goes first, so that it can clean up. */
export async function endProcess(root: ProcessIdentity, clock: Clock, graceMs: number): Promise<void> {
  const stop = async (processes: ProcessIdentity[], name: NodeJS.Signals): Promise<void> => {
    const signalled = processes.filter((identity) => signal(identity, name))
    const giveUpAt = clock.now() + graceMs
    while (signalled.some(seemsRunning) && clock.now() < giveUpAt) await pause(clock, LOOK_EVERY_MS)
  }
  // They are listed first because they lose their parent, and so their trail, when the root ends.
  const below = await descendants(root)
  await stop([root], 'SIGTERM')
  below.push(...(await descendants(root)))
  await stop([root], 'SIGKILL')
  await stop(below, 'SIGTERM')
  await stop(below, 'SIGKILL')
}

async function descendants(root: ProcessIdentity): Promise<ProcessIdentity[]> {
  if (!isRunning(root)) return []
  const { default: pidtree } = await import('pidtree')
  const pids = await pidtree(root.pid).catch(() => [])
  const found = pids.flatMap((pid) => identify(pid) ?? [])
  return isRunning(root) ? found : []
}

function signal(identity: ProcessIdentity, name: NodeJS.Signals): boolean {
  try {
    return isRunning(identity) && process.kill(identity.pid, name)
  } catch {
    return false
  }
}
