import { setTimeout as delay } from 'node:timers/promises'
import { BideError, messageOf } from '../actors/contract/bide-error.js'
import type { Supervision } from '../actors/host/supervise.js'
import type { Fleet } from '../features/fleet/fleet.js'
import { demoEngine } from '../io/engines/demo/demo-engine.js'
import { loadSettings } from '../io/settings/load-settings.js'
import { findConfigFile } from '../io/settings/places.js'
import { saveSettings } from '../io/settings/save-settings.js'
import { defaultEngines, type InternalOptions, openerWith, openSupervisor } from '../supervisor.js'
import type { BridgeOptions } from '../ui-bridge/server/bridge-options.js'
import { type Bridge, serveBridge } from '../ui-bridge/server/serve-bridge.js'
import { appendToLog, type DaemonPlan, readAddress } from './daemon-files.js'
import { isAlive } from './find-daemon.js'

/** How long the daemon before, which no longer listens, may take to let go of the data folder. */
const HAND_OVER_MS = 15_000

export type Opened = Supervision & { fleet?: Fleet }

/** The NATS client is loaded only for a fleet, and need not be installed otherwise. */
async function openerFor({ fleet }: DaemonPlan): Promise<(options: InternalOptions) => Promise<Opened>> {
  if (!fleet) return openSupervisor
  const { openFleetHost } = await import('../features/fleet/fleet.js').catch((error: unknown) => {
    if (!(error instanceof Error && error.message.includes('@nats-io/'))) throw error
    const cure = 'install Bide again with its optional dependencies'
    throw new BideError('unsupported', `--nats needs the NATS client, which is not installed; ${cure}.`)
  })
  return (options) => openFleetHost(openerWith(options), fleet)
}

/** Opens the supervisor of a daemon. It is dormant, so that a daemon that cannot listen has woken nothing. */
export async function openForDaemon(
  dataDir: string,
  plan: DaemonPlan,
  defaults: InternalOptions['defaults'],
): Promise<Opened> {
  const open = await openerFor(plan)
  const configFile = findConfigFile()
  const { stored } = loadSettings({ env: { BIDE_CONFIG: configFile } })
  const giveUpAt = performance.now() + HAND_OVER_MS
  for (;;) {
    const isHandingOver = isAlive(readAddress(dataDir)?.pid) && performance.now() < giveUpAt
    try {
      return await open({
        dataDir,
        defaults,
        dormant: true,
        engines: [...defaultEngines(), demoEngine()],
        onProblem: (text) => appendToLog(dataDir, text),
        settings: { ...stored, ...plan.overrides },
        overrides: plan.overrides,
        saveSettings: (change) => saveSettings(configFile, change),
      })
    } catch (error) {
      if (!(isHandingOver && error instanceof BideError && error.code === 'data_locked')) throw error
    }
    await delay(25)
  }
}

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
