import type { InspectionEvent } from 'xstate'
import { createCall } from '../actions/create-call.js'
import { createAction } from '../actions/create.js'
import type { Parts } from '../actions/parts.js'
import { readActions } from '../actions/read-actions.js'
import { sessionActions } from '../actions/session-actions.js'
import { settingsActions } from '../actions/settings-actions.js'
import type { Actions, Supervisor } from '../contract/api.js'
import { messageOf } from '../contract/bide-error.js'
import { type Action, params } from '../contract/params.js'
import type { Core, Extension, Handlers } from '../extension.js'
import { checkFormat } from '../store/format.js'
import { CommitWaits } from './commit-waits.js'
import { createCore } from './create-core.js'
import { createRuntime } from './create-runtime.js'
import { DeadlineTimer } from './deadline-timer.js'
import { Dispatcher } from './dispatcher.js'
import { Outbox } from './outbox.js'
import type { Ports } from './runtime.js'
import { SessionMaker } from './session-maker.js'
import { Waker } from './waker.js'

const MAX_PROBLEMS = 50

export interface Supervision {
  supervisor: Supervisor
  core: Core
  /** Takes up every stored session. It is done at the start, unless the supervisor is `dormant`. */
  wakeAll(): Promise<void>
}

interface Setup {
  extensions(core: Core): Extension[]
  dormant?: boolean | undefined
  inspect?: ((event: InspectionEvent) => void) | undefined
  onProblem?: ((text: string) => void) | undefined
}

/** Puts the actors together on the given ports, and takes up what an earlier supervisor left. */
export async function supervise(ports: Ports, setup: Setup): Promise<Supervision> {
  await checkFormat(ports.store, ports.dataDir).catch(async (error: unknown) => {
    await ports.store.close()
    throw error
  })
  const problems: string[] = []
  const runtime = createRuntime(
    ports,
    {
      problem(text) {
        if (problems.includes(text)) return
        problems.push(text)
        if (problems.length > MAX_PROBLEMS) problems.shift()
        setup.onProblem?.(text)
      },
      act(id, entries, dueAt) {
        outbox.run(id, entries)
        if (dueAt !== null) timer.note(dueAt)
      },
    },
    setup.inspect,
  )
  const dispatcher = new Dispatcher(runtime)
  const outbox: Outbox = new Outbox(runtime, dispatcher, (id) => waker.wake(id))
  const timer = new DeadlineTimer(runtime, ({ id, dueAt }) => dispatcher.fire(id, dueAt))
  const waker = new Waker(runtime, outbox, timer)
  let closing: Promise<void> | undefined

  const parts: Parts = {
    runtime,
    waker,
    outbox,
    problems,
    maker: new SessionMaker(runtime),
    adopted: new Map(),
    commitWaits: new CommitWaits(runtime),
    dispatch: (id, event) =>
      waker.wake(id)?.then(() => dispatcher.dispatch(id, event)) ?? dispatcher.dispatch(id, event),
  }
  const settings = settingsActions(parts)
  const handlers: Partial<Handlers> = {
    create: createAction(parts),
    ...settings,
    ...sessionActions(parts, settings.configure),
    ...readActions(parts),
  }
  const call = createCall(
    () => handlers,
    () => closing !== undefined,
  )
  const core = createCore(parts, dispatcher, call)

  async function close(): Promise<void> {
    waker.stop()
    outbox.close()
    runtime.runners.close()
    parts.commitWaits.close()
    for (const extension of runtime.extensions) {
      await Promise.resolve(extension.close?.()).catch((error: unknown) => runtime.problem(messageOf(error)))
    }
    await runtime.ledger.flush()
    runtime.ledger.close()
    await ports.store.close()
  }

  const names = Object.keys(params) as Action[]
  const actions = Object.fromEntries(names.map((name) => [name, (given: never) => call(name, given)])) as Actions
  const supervisor: Supervisor = {
    ...actions,
    subscribe: (listener, options) => runtime.feed.subscribe(listener, options?.after),
    watchSteps: (listener) => runtime.history.watchers.add(listener),
    settled: () => runtime.work.settled(),
    close: () => (closing ??= close()),
  }

  try {
    runtime.extensions.push(...setup.extensions(core))
    for (const extension of runtime.extensions) Object.assign(handlers, extension.actions)
    for (const extension of runtime.extensions) await extension.start?.()
    if (!setup.dormant) await waker.wakeAll()
  } catch (error) {
    await supervisor.close()
    throw error
  }
  return { supervisor, core, wakeAll: () => waker.wakeAll() }
}
