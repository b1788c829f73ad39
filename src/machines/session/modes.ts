import type { StateValue } from 'xstate'
import type { Probe, SessionContext } from './context.js'
import type { Hold, Status } from './model.js'

/** The states of the session's chart that something asks about. Each is its state's key and its id. */
export type Mode =
  | ('supervised' | 'takenOver' | 'attached')
  | ('engineClosed' | 'engineStarting' | 'parkable')
  | ('nudgedOnce' | 'nudgedTwice' | 'nudgedThrice' | 'handedBack' | 'overdue')
  | 'askingToWatch'
  | 'requestOpen'
  | ('blocking' | 'asking' | 'approved' | 'counting' | 'executing')
  | ('idle' | 'resting' | 'surfaced' | 'held')
  | ('queued' | 'preparing' | 'checking')
  | ('unmerged' | 'merging' | 'merged' | 'discarded')
  | ('working' | 'running' | 'uncounted' | 'first' | 'second' | 'third')
  | ('open' | 'stalled' | 'extended' | 'cancelling')
  | ('probing' | 'pausing' | 'answering' | 'abandoning')
  | ('stopping' | 'closed' | 'stopped' | 'archived')

/** A session's data, with what its chart and its children know. */
export interface Session extends SessionContext {
  is(mode: Mode): boolean
  readonly hold: Hold | null
  readonly probe: Probe | null
}

/** A snapshot of the session's chart, as XState persists it. */
export interface StoredSession {
  value: unknown
  context: SessionContext
  children: Record<string, { snapshot: { context: unknown } } | undefined>
}

function addKeys(keys: string[], value: StateValue = {}): string[] {
  if (typeof value === 'string') keys.push(value)
  else for (const key in value) addKeys((keys.push(key), keys), value[key])
  return keys
}

/** Tells whether a mode is among the states of a snapshot's `value`. */
export function activeModes(value: unknown): Session['is'] {
  const active = addKeys([], value as StateValue)
  return (mode) => active.includes(mode)
}

const shapes: Record<string, object> = {}

/**
 * V8 turns an object that grows key by key to the size of a context into a hash table, which is far slower to read and
 * copy, unless another with those keys in that order is alive.
 */
export function keepShape(name: string, like: object): void {
  shapes[name] ??= Object.fromEntries(Object.keys(like).map((key) => [key, null]))
}

/** A commit asks about one snapshot many times. */
let last: { snapshot: StoredSession; session: Session } | undefined

export function sessionOf(snapshot: StoredSession): Session {
  if (last?.snapshot === snapshot) return last.session
  const { value, context, children } = snapshot
  const session = Object.assign({}, context, {
    is: activeModes(value),
    hold: (children.hold?.snapshot.context as Hold | undefined) ?? null,
    probe: (children.probe?.snapshot.context as Probe | undefined) ?? null,
  })
  keepShape('session', session)
  last = { snapshot, session }
  return session
}

export function isCancelling(session: Session): boolean {
  return session.is('cancelling') || session.is('abandoning')
}

/** The one state that users see, of the several that are active: the first of these. `SessionView.state` is its name. */
const SHOWN: [mode: Mode, name: string, status: Status][] = [
  ['requestOpen', 'surfaced.blocked', 'surfaced'],
  ['stalled', 'surfaced.stalled', 'surfaced'],
  ['surfaced', 'surfaced.idle', 'surfaced'],
  ['queued', 'queued', 'queued'],
  ['preparing', 'preparing', 'running'],
  ['checking', 'checking', 'checking'],
  ['held', 'held', 'held'],
  ['extended', 'held', 'held'],
  ['probing', 'probing', 'probing'],
  ['running', 'running', 'running'],
  ['uncounted', 'nudged.uncounted', 'nudged'],
  ['first', 'nudged.first', 'nudged'],
  ['second', 'nudged.second', 'nudged'],
  ['third', 'nudged.third', 'nudged'],
  ['resting', 'resting', 'resting'],
  ['stopped', 'stopped', 'stopped'],
  ['archived', 'archived', 'archived'],
]

export function shownState(session: Session): { mode: Mode; state: string; status: Status } {
  // A session is not `stopped` until its processes are gone.
  if (session.is('stopping'))
    return { mode: 'stopping', state: 'stopping', status: session.item ? 'surfaced' : 'running' }
  const shown = SHOWN.find(([mode]) => session.is(mode))
  if (!shown) throw new Error('Its chart is in no known state.')
  const [mode, state, status] = shown
  const isWaiting = session.is('blocking') && (status === 'running' || status === 'nudged')
  return { mode: isWaiting ? 'blocking' : mode, state, status }
}

/** How many nudges the wait has had since the agent last worked. */
export function nudgesOf(session: Session): number {
  return (['nudgedOnce', 'nudgedTwice', 'nudgedThrice'] as const).findIndex((mode) => session.is(mode)) + 1
}

/** Whether it counts against `maxRunning`. One that only waits, on the user or on something elsewhere, does not. */
export function takesSlot(session: Session): boolean {
  const isInTurn = (session.is('working') || session.is('probing')) && !session.is('blocking')
  return (
    (isInTurn && !session.is('requestOpen')) ||
    session.is('preparing') ||
    session.is('checking') ||
    session.is('merging') ||
    session.hold?.kind === 'rate_limit' ||
    session.jobs.some(({ service }) => !service)
  )
}
