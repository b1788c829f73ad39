import { createCall } from '../actions/call.js'
import { createAction, createAttached, planSession } from '../actions/create.js'
import { readActions } from '../actions/read-actions.js'
import { sessionActions } from '../actions/session-actions.js'
import { settingsActions } from '../actions/settings-actions.js'
import { steeringActions } from '../actions/steering-actions.js'
import { storeActions } from '../actions/store-actions.js'
import type { Actions, Supervisor } from '../contract/api.js'
import { type Action, params } from '../contract/params.js'
import type { Core, Extension, Handlers } from '../extension.js'
import { checkFormat } from '../store/format.js'
import { keys } from '../store/keys.js'
import { FeatureActors } from './feature-actors.js'
import { Host, type Observers, type Ports } from './host.js'

export interface Supervision {
  supervisor: Supervisor
  core: Core
  extensions: Extension[]
  /** Takes up every stored session. It is done at the start, unless the supervisor is `dormant`. */
  wakeAll(): Promise<void>
}

interface Setup extends Observers {
  extensions(core: Core): Extension[]
  dormant?: boolean | undefined
}

/** Puts the actors together on the given ports, and takes up what an earlier supervisor left. */
export async function supervise(ports: Ports, setup: Setup): Promise<Supervision> {
  await checkFormat(ports.store, ports.dataDir).catch(async (error: unknown) => {
    await ports.store.close()
    throw error
  })
  const host = new Host(ports, setup)
  const { waker, extensions } = host
  const settings = settingsActions(host)
  const handlers: Partial<Handlers> = {
    create: createAction(host),
    ...settings,
    ...sessionActions(host, settings.configure),
    ...steeringActions(host),
    ...readActions(host),
    ...storeActions(host),
  }
  let closing: Promise<void> | undefined
  const call = createCall(handlers, () => closing !== undefined)
  const core = coreOf(host, call)
  const names = Object.keys(params) as Action[]
  const actions = Object.fromEntries(names.map((name) => [name, (given: never) => call(name, given)])) as Actions
  const supervisor: Supervisor = {
    ...actions,
    subscribe: (listener, options) => host.feed.subscribe(listener, options?.after),
    watchSteps: (listener) => host.history.watchers.add(listener),
    settled: () => host.work.settled(),
    close: () => (closing ??= host.close()),
  }

  try {
    extensions.push(...setup.extensions(core))
    for (const extension of extensions) Object.assign(handlers, extension.actions)
    for (const extension of extensions) Object.assign(handlers, extension.around?.({ ...handlers } as Handlers))
    for (const kind of host.kinds) if (kind instanceof FeatureActors) kind.check()
    await host.ledger.flush()
    for (const extension of extensions) await extension.start?.()
    if (!setup.dormant) {
      await waker.wakeAll()
      for (const extension of extensions) extension.serve?.({ bide: supervisor })
    }
  } catch (error) {
    await supervisor.close()
    throw error
  }
  return { supervisor, core, extensions, wakeAll: () => waker.wakeAll() }
}

/** The host as its extensions see it. */
function coreOf(host: Host, call: Core['call']): Core {
  const { directory, sessions, waker, clock, ports } = host
  return {
    clock,
    store: ports.store,
    dataDir: ports.dataDir,
    call,
    dispatch: (id, event) => sessions.dispatch(id, event),
    insist: (id, event) => sessions.dispatchAwake(id, event, { persistent: true }),
    onStoreFailure: (listener) => host.ledger.failures.add(listener),
    async endProcesses(id) {
      for (const extension of host.extensions) await extension.endCommands?.(id)
      for (const extension of host.extensions) await extension.endProcesses?.(id, async () => {})
    },
    isAwake: (id) => waker.isAwake(id),
    settings: (id) => sessions.settingsOf(id === undefined ? undefined : directory.context(id)),
    resolve: (session) => directory.resolve(session),
    context: (id) => directory.context(id),
    view: (id) => directory.view(id),
    tagged: (tag) => directory.tagged(tag),
    launch: (id) => sessions.launchOf(id),
    renewEnvironment: (id, env) => host.maker.renewEnvironment(id, env),
    sessionOfCredential: (credential) =>
      /^[\w-]{1,100}$/.test(credential) ? ports.store.get(keys.credential(credential)) : undefined,
    plan: (given) => planSession(host, given),
    maker: host.maker,
    findElsewhere: (session) => host.extensions.map((one) => one.findElsewhere?.(session)).find(Boolean),
    createAttached: (session) => createAttached(host, session),
    async report(id, events) {
      const waking = waker.wake(id)
      if (waking) await waking
      await sessions.report(id, events)
    },
    onCommit: (listener) => host.commits.add(listener),
    announce: (event) => host.feed.publish(event),
    durable(kind) {
      const actors = new FeatureActors(host, kind)
      host.kinds.push(actors)
      return {
        get: (id) => actors.get(id),
        all: () => actors.all(),
        send: (id, event, input) => actors.send(id, event, input),
        drained: (id) => host.outbox.drained(id),
        wouldEmit: (id, event) => actors.wouldEmit(id, event),
      }
    },
    track: (work) => host.work.track(work),
    drained: (id) => sessions.effects.drained(id),
    deliverElsewhere: (session, message) => sessions.effects.deliverElsewhere(session, message),
    problem: host.problem,
  }
}
