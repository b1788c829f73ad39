import { onTestFinished } from 'vitest'
import type { Engine, EngineCapabilities, EngineEvent, EngineLaunch, Report } from '../../src/actors/contract/engine.js'
import type { Settings } from '../../src/actors/contract/settings.js'
import type { Core, Extension } from '../../src/actors/extension.js'
import { openSupervisor } from '../../src/supervisor.js'
import { ManualClock } from '../../src/testing/index.js'
import { engineSandbox } from './engine-sandbox.js'

interface Setup {
  extensions(core: Core): Extension[]
  settings?: Partial<Settings>
  capabilities?: Partial<EngineCapabilities>
  /** The engine takes a message only once this has resolved. */
  beforeRead?(text: string): unknown
}

/** A real supervisor on a manual clock, whose engine reads each message and then does only what the test says. */
export async function puppetSupervisor({ extensions, settings, capabilities, beforeRead }: Setup) {
  const { data: dataDir, cwd, env } = engineSandbox()
  const clock = new ManualClock()
  const strings = new Map<string, { launch: EngineLaunch; report: Report }>()
  const heard: { sessionId: string; text: string }[] = []
  const connect = async (launch: EngineLaunch, report: Report) => {
    strings.set(launch.sessionId, { launch, report })
    return {
      async send({ id, text }: { id: string; text: string }) {
        await beforeRead?.(text)
        heard.push({ sessionId: launch.sessionId, text })
        void report([{ type: 'turn.started' }, { type: 'message.read', id }], {})
      },
      answer: async () => {},
      interrupt: async () => void report([{ type: 'turn.ended', interrupted: true }], {}),
      close: async () => {},
      detach() {},
    }
  }
  const can = { inputDuringTurn: true, wakesItself: true, jobEvents: true, resume: true, cost: false, denialText: true }
  const engine: Engine = {
    name: 'puppet',
    capabilities: { ...can, ...capabilities },
    start(launch, report) {
      void report([{ type: 'ready', conversationId: 'c' }], {})
      return connect(launch, report)
    },
    attach: (launch, _checkpoint, report) => connect(launch, report),
  }
  const open = () => openSupervisor({ dataDir, clock, settings, engines: [engine], extensions })
  let opened = await open()
  onTestFinished(() => opened.supervisor.close())

  return {
    dataDir,
    cwd,
    clock,
    heard,
    get bide() {
      return opened.supervisor
    },
    get store() {
      return opened.core.store
    },
    /** Starts a session, and leaves it in its first turn. */
    async start(name: string, more: { origin?: 'local' | 'remote'; reportsTo?: string } = {}) {
      const { id } = await opened.supervisor.create({ name, cwd, env, reportsTo: more.reportsTo })
      await opened.supervisor.send({ session: id, text: 'Go.', origin: more.origin })
      await opened.supervisor.settled()
      return {
        id,
        launch: strings.get(id)!.launch,
        view: () => opened.supervisor.get({ session: id }),
        report: (...events: EngineEvent[]) => strings.get(id)!.report(events, {}),
        heard: () => heard.filter(({ sessionId }) => sessionId === id).map(({ text }) => text),
      }
    },
    async pass(ms: number) {
      await opened.supervisor.settled()
      await clock.advance(ms)
      await opened.supervisor.settled()
    },
    async restart(meanwhile?: () => unknown) {
      await opened.supervisor.close()
      await meanwhile?.()
      opened = await open()
    },
  }
}
