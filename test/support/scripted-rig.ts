import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import type { Store } from '../../src/actors/contract/ports.js'
import type { Notification } from '../../src/index.js'
import { openDataFolder } from '../../src/io/store/open-data-folder.js'
import { type InternalOptions, openSupervisor } from '../../src/supervisor.js'
import { ManualClock, scriptedEngine, type ScriptedEngineOptions } from '../../src/testing/index.js'

export const MINUTE = 60_000
export const HOUR = 60 * MINUTE
export const KEEP_ALIVE = "Waiting on the build to finish — I'll continue once it completes."

export function tempFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'bide-test-'))
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }))
  return folder
}

/** The real supervisor and store, on a manual clock, against a scripted engine. It closes with the test. */
export async function scriptedRig({
  script,
  ...options
}: Partial<InternalOptions> & { script?: ScriptedEngineOptions } = {}) {
  const dataDir = options.dataDir ?? tempFolder()
  const clock = (options.clock as ManualClock) ?? new ManualClock()
  const engine = scriptedEngine(script)
  const notified: Notification[] = []
  const disk = { isFull: false }

  async function open(more: Partial<InternalOptions> = {}) {
    const real = openDataFolder(dataDir, { durable: false })
    const store: Store = {
      ...real,
      commit: (writes) => (disk.isFull ? Promise.reject(new Error('No space left on device')) : real.commit(writes)),
    }
    const notifier = { notify: (notification: Notification) => void notified.push(notification) }
    const opened = await openSupervisor({
      engines: [engine],
      notifier,
      extensions: () => [],
      ...options,
      ...more,
      dataDir,
      clock,
      store,
    })
    await opened.supervisor.settled()
    return { ...opened, bide: opened.supervisor }
  }

  const rig = {
    ...(await open()),
    dataDir,
    clock,
    engine,
    notified,
    disk,
    async restart(downMs = 0, whileDown?: () => unknown, more?: Partial<InternalOptions>) {
      await rig.bide.close()
      await whileDown?.()
      await clock.advance(downMs)
      Object.assign(rig, await open(more))
    },
    /** Starts a session, and resolves once its agent has read the prompt. */
    async start(given: Parameters<Awaited<ReturnType<typeof open>>['bide']['create']>[0] = {}) {
      const { id } = await rig.bide.create({ prompt: 'Build it.', env: {}, ...given })
      await rig.bide.settled()
      const agent = engine.agent(id)
      const settle = async (work?: Promise<unknown>) => {
        await work
        await rig.bide.settled()
        return rig.bide.get({ session: id })
      }
      return {
        id,
        agent,
        view: () => settle(),
        reply: (text: string) => settle(agent.reply(text)),
        emit: (...events: Parameters<typeof agent.emit>) => settle(agent.emit(...events)),
        send: (text: string) => settle(rig.bide.send({ session: id, text })),
        rows: async () => (await rig.bide.transcript({ session: id, limit: 500 })).rows,
        heard: () => agent.received.map(({ text }) => text),
      }
    },
  }
  onTestFinished(() => rig.bide.close())
  return rig
}

export const jobStarts = (id = 'job', more = {}) =>
  ({ type: 'job.started', job: { id, description: 'the build', kind: 'command', ...more } }) as const
export const jobEnds = (id = 'job') => ({ type: 'job.ended', id, how: 'exited with code 2' }) as const
export const asksPermission = (id: string) =>
  ({ type: 'request.opened', request: { id, kind: 'permission', text: `rm ${id}` } }) as const
