import type { Parts } from '../actions/parts.js'
import type { EngineCapabilities } from '../contract/engine.js'
import { NO_CAPABILITIES } from '../contract/no-capabilities.js'
import type { Core } from '../extension.js'
import { keys } from '../store/keys.js'
import type { Dispatcher } from './dispatcher.js'
import { launchOf } from './launch-of.js'
import { settingsOf } from './session-change.js'

/** Bide hears an attached session through hooks, and can do nothing to it. */
const ATTACHED: EngineCapabilities = { ...NO_CAPABILITIES, wakesItself: true }

/** The supervisor as its extensions see it. */
export function createCore(parts: Parts, dispatcher: Dispatcher, call: Core['call']): Core {
  const { runtime, maker, waker, outbox, adopted, dispatch } = parts
  const { directory, ledger, history, clock, ports } = runtime
  const lastSteps = new Map<string, number>()
  return {
    clock,
    store: ports.store,
    dataDir: ports.dataDir,
    call,
    dispatch,
    isAwake: (id) => waker.isAwake(id),
    settings(id) {
      const context = id === undefined ? undefined : directory.context(id)
      return context ? settingsOf(runtime, context) : runtime.settings
    },
    resolve: (session) => directory.resolve(session),
    context: (id) => directory.context(id),
    view: (id) => directory.view(id),
    tagged: (tag) => directory.tagged(tag),
    launch: (id) => launchOf(runtime, id),
    sessionOfCredential: (credential) =>
      /^[\w-]{1,100}$/.test(credential) ? ports.store.get(keys.credential(credential)) : undefined,
    async createAttached({ engine, cwd, conversationId, pid }) {
      const { id } = await maker.make(
        {
          identity: {
            engine,
            cwd,
            permissions: 'ask',
            reportsTo: null,
            overrides: {},
            capabilities: ATTACHED,
            control: 'attached',
          },
          name: undefined,
          about: `${engine} ${cwd.split('/').at(-1)}`,
          launch: { env: {}, args: [] },
          events: () => [
            ...(pid === undefined ? [] : [{ type: 'process.started' as const, pid }]),
            { type: 'ready', conversationId },
          ],
        },
        (made) => waker.noteNew(made),
      )
      return id
    },
    async report(id, events) {
      const waking = waker.wake(id)
      if (waking) await waking
      await dispatcher.report(id, events)
    },
    onCommit: (listener) => runtime.commits.add(listener),
    announce: (event) => runtime.feed.publish(event),
    async commitStep(owner, trace, writes) {
      const seq = (lastSteps.get(owner) ?? ledger.lastNumber(['step', owner])) + 1
      lastSteps.set(owner, seq)
      const step = history.add(owner, seq, clock.now(), trace)
      await ledger.commit([...writes, ...step.writes])
      step.show(runtime.runners.root)
    },
    adopt(owner, actors) {
      adopted.set(owner, actors)
      return {
        release() {
          adopted.delete(owner)
          lastSteps.delete(owner)
          ledger.commitSoon(ledger.erasing(['step', owner]))
        },
      }
    },
    track: (work) => runtime.work.track(work),
    drained: (id) => outbox.drained(id),
    deliverElsewhere: (session, message) => outbox.deliverElsewhere(session, message),
    problem: runtime.problem,
  }
}
