import type { AnyStateMachine, AnyStateNode } from 'xstate'
import { holdMachine } from '../../machines/hold.js'
import { probeMachine } from '../../machines/probe.js'
import { rootMachine } from '../../machines/root.js'
import type { Results } from '../contract/api.js'
import { BideError } from '../contract/bide-error.js'
import type { Json } from '../contract/engine.js'
import { type ActorView, STATUSES } from '../contract/views.js'
import type { Handlers } from '../extension.js'
import { FeatureActors } from '../host/feature-actors.js'
import { actorsOf } from '../host/history.js'
import type { Host } from '../host/host.js'
import { ROOT_ID } from '../host/step-actor.js'
import { unknownSession } from '../store/directory.js'
import { explainActor, explainSession } from './explain.js'
import { search } from './search.js'

function definitionOf(node: AnyStateNode): object {
  const states = Object.entries(node.states).map(([key, child]) => [key, definitionOf(child)])
  return { ...node.definition, always: node.always ?? [], states: Object.fromEntries(states) }
}

/** A machine's definition as XState's `toJSON` gives it, with the eventless transitions that it leaves out. */
function chartOf(machine: AnyStateMachine): Json {
  return JSON.parse(JSON.stringify(definitionOf(machine.root))) as Json
}

const USUAL_PAGE = 100
/** The tree shows this many of the newest sessions. Any other can be asked for by name. */
const SESSIONS_IN_TREE = 100

/** The actions that change no session. */
export function readActions(host: Host): Partial<Handlers> {
  const { directory, audit, history, clock, ledger, tree, ports, problems, kinds, sessions } = host
  const ownerOf = (given: string): string => (host.kindOf(given) ? given : directory.resolve(given))
  const actorsUnder = (id: string): ActorView[] => {
    const kind = host.kindOf(id)
    const record = kind?.record(id)
    return kind && record ? actorsOf(id, kind.machine.id, record.snapshot) : []
  }
  const rootActor = (): ActorView => {
    const { value, context } = tree.root.getSnapshot()
    return { id: ROOT_ID, parent: null, machine: rootMachine.id, value, context: { ...context, loaded: tree.size } }
  }
  const machines = (): AnyStateMachine[] => {
    const others = kinds.filter((kind) => kind !== sessions).map(({ machine }) => machine)
    return [rootMachine, sessions.machine, holdMachine, probeMachine, ...others]
  }
  const get: Handlers['get'] = ({ session }) => {
    const view = directory.view(directory.resolve(session))
    if (!view) throw unknownSession(session)
    return view
  }
  return {
    get,
    list({ inbox, status, cursor, limit = USUAL_PAGE }) {
      const page = directory.page(inbox ? 'inbox' : status ? `status:${status}` : 'all', limit, cursor)
      return status ? { ...page, items: page.items.filter((view) => view.status === status) } : page
    },
    search: (given) => search(ledger, directory, given),
    transcript({ session, limit = USUAL_PAGE, ...range }) {
      const id = directory.resolve(session)
      return {
        rows: directory.rows(id, { ...range, limit }),
        rowCount: directory.context(id)?.rows ?? 0,
      }
    },
    audit({ session, cursor, limit = USUAL_PAGE, ...filter }) {
      const id = session === undefined ? undefined : directory.resolve(session)
      return { ...audit.page(limit, cursor, id, filter), totals: audit.totals(id) }
    },
    markAudit: ({ id, verdict, reason = '' }) => audit.mark(id, verdict && { verdict, reason, at: clock.now() }),
    exportAudit: ({ session }) => audit.export(clock.now(), session && directory.resolve(session)),
    replayAudit: ({ cursor, limit = USUAL_PAGE }) => audit.replay(limit, cursor),
    status() {
      const counts = STATUSES.map((status) => [status, ledger.store.count(['tag', `status:${status}`])])
      return {
        now: clock.now(),
        startedAt: host.startedAt,
        sessions: Object.fromEntries(counts) as Results['status']['sessions'],
        inbox: ledger.store.count(['tag', 'inbox']),
        loaded: tree.size,
        engines: sessions.effects.engines,
        storeBytes: ledger.store.bytes(),
        problems: [...new Set([...ledger.warnings(), ...problems])],
      }
    },
    async clearProblems() {
      await ledger.clearWarnings()
      problems.length = 0
      return null
    },
    engines: ({ env = ports.defaults.env }) =>
      ports.engines.map((engine) => ({ name: engine.name, installed: engine.isInstalled?.(env) ?? true })),
    charts: () => Object.fromEntries(machines().map((machine) => [machine.id, chartOf(machine)])),
    actors({ owner }) {
      if (owner !== undefined && owner !== ROOT_ID) return actorsUnder(ownerOf(owner))
      const newest = ledger.store.scan({ prefix: ['tag', 'all'], reverse: true, limit: SESSIONS_IN_TREE })
      return [
        rootActor(),
        ...Array.from(newest, (entry) => entry.value).flatMap(actorsUnder),
        ...kinds.flatMap((kind) => (kind instanceof FeatureActors ? kind.ids() : [])).flatMap(actorsUnder),
      ]
    },
    explain({ owner = ROOT_ID, child, step }) {
      if (owner === ROOT_ID) return explainActor(rootMachine, rootActor())
      const id = ownerOf(owner)
      const past = step === undefined ? undefined : history.read(id, 1, step + 1).find(({ seq }) => seq === step)
      const actors = step === undefined ? actorsUnder(id) : (past?.actors ?? [])
      const actor = child === undefined ? actors[0] : actors.find((each) => each.id === `${ROOT_ID}/${id}/${child}`)
      const machine = machines().find((each) => each.id === actor?.machine)
      if (!actor || !machine) throw new BideError('not_found', 'That actor has ended, or its step is no longer stored.')
      const kind = host.kindOf(id)
      if (!(kind instanceof FeatureActors))
        return explainSession(machine, actor, actors, { now: past?.at ?? clock.now(), settings: host.settings })
      const due = kind.declared.deadline?.({
        status: 'active',
        value: actor.value,
        context: actor.context,
        children: {},
      })
      return explainActor(machine, actor, due && { dueAt: due.dueAt, event: due.event(due.dueAt) })
    },
    history({ owner, before, limit = USUAL_PAGE }) {
      if (owner === ROOT_ID) return []
      return history.read(ownerOf(owner), limit, before)
    },
  }
}
