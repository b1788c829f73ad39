import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { onTestFinished } from 'vitest'
import type { Supervisor } from '../../src/actors/contract/api.js'
import type { Params } from '../../src/actors/contract/params.js'
import type { Core } from '../../src/actors/extension.js'
import { openSupervisor } from '../../src/supervisor.js'
import { ManualClock, type ScriptedAgent, scriptedEngine, type ScriptedEngineOptions } from '../../src/testing/index.js'
import { serveBridge } from '../../src/ui-bridge/server/serve-bridge.js'

const consoleDir = fileURLToPath(new URL('../../dist/console', import.meta.url))
const token = 'a-token-for-the-console-tests'

export interface ScriptedSite {
  /** Opens the console, signed in. */
  url: string
  clock: ManualClock
  dataDir: string
  readonly supervisor: Supervisor
  /** For what the agent's own tools and the command watch would send. */
  dispatch: Core['dispatch']
  /** Starts a session, and gives its agent in the middle of the first turn. */
  start(name: string, more?: Params<'create'>): Promise<ScriptedAgent>
  restart(downMs?: number, whileDown?: () => Promise<void>): Promise<void>
}

/** The built console on a real supervisor, store and bridge, with a manual clock and agents that the test plays. */
export async function scriptedSite(options: ScriptedEngineOptions = {}): Promise<ScriptedSite> {
  const dataDir = mkdtempSync(join(tmpdir(), 'bide-console-'))
  const [clock, engine] = [new ManualClock(Date.UTC(2030, 0, 7, 14)), scriptedEngine(options)]
  const open = async (port?: number) => {
    const settings = { desktopNotificationsEnabled: false }
    const { supervisor, core } = await openSupervisor({ dataDir, clock, engines: [engine], settings })
    const bridge = await serveBridge({ bide: supervisor, token, version: 'test', consoleDir, port })
    return { supervisor, core, bridge, close: () => bridge.close().then(() => supervisor.close()) }
  }
  let running = await open()
  onTestFinished(async () => {
    await running.close()
    rmSync(dataDir, { recursive: true, force: true })
  })
  return {
    url: `${running.bridge.url}/#token=${token}`,
    clock,
    dataDir,
    get supervisor() {
      return running.supervisor
    },
    dispatch: (id, event) => running.core.dispatch(id, event),
    async start(name, more) {
      const { id } = await running.supervisor.create({ name, prompt: 'Get to work.', cwd: dataDir, env: {}, ...more })
      await running.supervisor.settled()
      return engine.agent(id)
    },
    async restart(downMs = 0, whileDown) {
      await running.close()
      await clock.advance(downMs)
      await whileDown?.()
      running = await open(running.bridge.port)
      await running.supervisor.settled()
    },
  }
}
