import { onTestFinished } from 'vitest'
import { dialDaemon, stopDaemon } from '../../src/daemon/find-daemon.js'
import { type Client, connect } from '../../src/ui-bridge/client/index.js'
import type { EngineSandbox } from './engine-sandbox.js'
import { type RunningBide, startBide } from './run-bide.js'

export interface RunningDaemon extends RunningBide {
  /** Opens the console, signed in. */
  url: string
  token: string
  pid: number
  /** A client that is closed when the test ends. */
  connect(): Promise<Client>
}

/** Starts the built `bide serve` in a sandbox, and resolves once it is ready. It ends with the test, as do its sessions. */
export async function startDaemon(
  place: Pick<EngineSandbox, 'cwd' | 'data' | 'env'>,
  flags: string[] = [],
): Promise<RunningDaemon> {
  const running = startBide(place, ['serve', '--json', ...flags])
  stopDaemonAfterTest(place.data)
  const ready: { url: string; token: string; pid: number } = JSON.parse(await running.printed(/^\{/))
  const connectClient = async (): Promise<Client> => {
    const client = await connect(ready)
    onTestFinished(() => client.close())
    return client
  }
  return { ...running, ...ready, connect: connectClient }
}

/** For a test in which a command such as `bide new` may start a daemon in the background. */
export function stopDaemonAfterTest(dataDir: string): void {
  onTestFinished(async () => {
    const daemon = await dialDaemon(dataDir, { anyVersion: true })
    if (daemon) await stopDaemon(daemon, true)
  })
}
