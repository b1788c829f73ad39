import { expect, onTestFinished } from 'vitest'
import type { EngineLaunch } from '../../../src/actors/contract/engine.js'
import type { BideEvent, Notification } from '../../../src/actors/contract/views.js'
import type { Core, Extension } from '../../../src/actors/extension.js'
import { openFleetHost } from '../../../src/features/fleet/fleet.js'
import { openerWith } from '../../../src/supervisor.js'
import type { FleetOptions } from '../../../src/features/fleet/nats/fleet-options.js'
import { openSupervisor } from '../../../src/supervisor.js'
import { scriptedEngine } from '../../../src/testing/index.js'
import { engineSandbox } from '../../support/engine-sandbox.js'
import { eventually } from '../../support/eventually.js'
import type { NatsServer } from '../../support/nats-server.js'

/** For a test that waits for a host to be lost. In the others, a stalled machine must not look like that. */
export const QUICK_BEAT = { timeScale: 10 }

export type FleetHost = Awaited<ReturnType<typeof fleetHost>>

/** A supervisor in this process, on a cable of its own. Its agents say only what the test tells them to. */
export async function fleetHost(
  nats: NatsServer,
  host: string,
  {
    engineName = 'scripted',
    timeScale = 1,
    feature = () => ({}),
    ...more
  }: Partial<FleetOptions> & { engineName?: string; timeScale?: number; feature?(core: Core): Extension } = {},
) {
  const { data: dataDir, cwd } = engineSandbox()
  const cable = await nats.cable()
  const scripted = scriptedEngine({ name: engineName })
  const launches: EngineLaunch[] = []
  const start: typeof scripted.start = (launch, report) => (launches.push(launch), scripted.start(launch, report))
  const notified: Notification[] = []
  const notify = (notification: Notification): void => void notified.push(notification)
  const options = {
    dataDir,
    engines: [{ ...scripted, start }],
    extensions: (core: Core) => [{ notify }, feature(core)],
    settings: { timeScale },
  }
  const told: string[] = []
  const open = async (changed: Partial<FleetOptions> = {}) => {
    const one = await openFleetHost(openerWith(options), { url: cable.url, host, room: 8, ...more, ...changed })
    await one.fleet.join((text) => told.push(text))
    return one
  }
  let opened = await open()
  onTestFinished(() => opened.supervisor.close())

  return {
    cable,
    cwd,
    dataDir,
    launches,
    told,
    notified,
    agent: scripted.agent,
    get bide() {
      return opened.fleet.bide
    },
    get core() {
      return opened.core
    },
    /** Starts a session here, and leaves it in its first turn. */
    async start(name: string, reportsTo?: string) {
      const { id } = await opened.fleet.bide.create({ name, cwd, prompt: 'Go.', reportsTo })
      await opened.supervisor.settled()
      return { id, agent: scripted.agent(id) }
    },
    sees: (session: string, parts: object = {}) =>
      eventually(async () => expect(await opened.fleet.bide.get({ session })).toMatchObject(parts)),
    names: async (query: { inbox?: boolean } = {}) =>
      (await opened.fleet.bide.list(query)).items.map((view) => `${view.name}@${view.host}`).sort(),
    listen(after?: number) {
      const events: BideEvent[] = []
      return { events, stop: opened.fleet.bide.subscribe((event) => events.push(event), { after }) }
    },
    close: () => opened.supervisor.close(),
    async reopen(changed?: Partial<FleetOptions>) {
      await opened.supervisor.close()
      opened = await open(changed)
    },
    /** The same data folder under a supervisor that knows of no fleet. Close the host first. */
    alone: () => openSupervisor(options),
  }
}

/** Resolves once each host knows the others. */
export async function acquainted(...hosts: FleetHost[]): Promise<void> {
  for (const { bide } of hosts) {
    await eventually(async () => expect((await bide.status()).hosts).toHaveLength(hosts.length))
  }
}
