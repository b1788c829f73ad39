import { newSession, type Probe, type SessionContext, type Turn, type Wait } from '../../machines/session/context.js'
import type { Json } from '../contract/engine.js'
import type { Countdown, Hold } from '../contract/views.js'

/** A session of format 1, whose modes were fields. What this does not name is the same in format 2. */
interface Format1 {
  value: { status: string | Record<string, string>; waitTool: string }
  context: Omit<SessionContext, 'turn' | 'wait' | 'waitCall' | 'countdown' | 'parkAt' | 'enginePid'> & {
    control: 'bide' | 'attached' | 'takeover'
    process: { state: 'closed' | 'starting' | 'ready'; pid: number | null }
    turn: (Omit<Turn, 'stallAt'> & { nudge: number | null; stallAt: number | null }) | null
    hold: Hold | null
    probe: (Probe & { sent: boolean }) | null
    wait: (Wait & { nudges: number; overdue: boolean; handedBack: boolean }) | null
    waitCall: (NonNullable<SessionContext['waitCall']> & { detached: boolean }) | null
    countdown: Countdown | null
    stopping: 'stopped' | 'archived' | 'resting' | null
    parkAt: number | null
  }
}

const CONTROL = { bide: 'supervised', attached: 'attached', takeover: 'takenOver' }
const ENGINE = { closed: 'engineClosed', starting: 'engineStarting', ready: 'engineReady' }
const STOPPING = { stopped: 'toStopped', archived: 'toArchived', resting: 'toIdle' }
const NUDGES = ['unnudged', 'nudgedOnce', 'nudgedTwice', 'nudgedThrice']
const CHECK_INS = ['uncounted', 'first', 'second', 'third']
const FIXED_HOLDS = ['hibernation', 'scheduled', 'rate_limit']

/** An open request hid the status in format 1, so it is read from the fields, as that release did after the answer. */
function statusOf({ value: { status }, context }: Format1): Json {
  const { stopping, probe, turn, hold, item } = context
  if (stopping) return { stopping: STOPPING[stopping] }
  if (status === 'stopped' || status === 'archived') return { closed: status }
  if (probe) return { probing: !turn ? 'pausing' : turn.cancelAt ? 'abandoning' : 'answering' }
  if (!turn) return { idle: hold ? 'held' : item ? 'surfaced' : 'resting' }
  const isNudged = turn.openedBy === 'auto_check_in' && status !== 'running'
  const cause = isNudged ? { nudged: CHECK_INS[turn.nudge ?? 0] ?? 'third' } : 'running'
  const pace = hold ? 'extended' : turn.cancelAt ? 'cancelling' : turn.stallAt === null ? 'stalled' : 'open'
  return { working: { cause, turn: pace } }
}

function valueOf(old: Format1): Json {
  const { control, process, parkAt, wait, requests, waitCall, countdown } = old.context
  const limits = wait?.overdue ? 'overdue' : wait?.handedBack ? 'handedBack' : 'withinLimits'
  return {
    control: CONTROL[control],
    engine: ENGINE[process.state],
    parking: parkAt === null ? 'unparkable' : 'parkable',
    wait: wait ? { waiting: { nudges: NUDGES[wait.nudges] ?? 'nudgedThrice', limits } } : 'noWait',
    request: requests.length > 0 ? 'requestOpen' : 'noRequest',
    waitTool: waitCall ? old.value.waitTool : 'noCall',
    consent: 'notAsking',
    countdown: countdown?.phase === 'running' ? 'executing' : (countdown?.phase ?? 'noCountdown'),
    worktree: 'unmerged',
    status: statusOf(old),
  }
}

function without<Record extends object, Name extends keyof Record>(
  record: Record,
  ...names: Name[]
): Omit<Record, Name> {
  const kept = { ...record }
  for (const name of names) delete kept[name]
  return kept
}

interface Upgraded<Context> {
  status: 'active'
  value: Json
  context: Context
  historyValue: object
  children: Record<string, { src: string; snapshot: Upgraded<unknown> }>
}

function snapshotOf<Context>(value: Json, context: Context): Upgraded<Context> {
  return { status: 'active', value, context, historyValue: {}, children: {} }
}

/** The snapshot of a session of format 1, as format 2 has it. It throws if it is not one. */
export function upgradeSession(stored: unknown): Upgraded<SessionContext> {
  const old = stored as Format1
  const { control, stopping, process, turn, hold, probe, wait, waitCall, countdown, parkAt, ...same } = old.context
  const upgraded = snapshotOf<SessionContext>(valueOf(old), {
    // A field that format 1 did not have begins as in a new session.
    ...newSession(same, same.createdAt),
    ...same,
    enginePid: process.pid,
    finishedAt: !turn && same.item?.reason === 'finished' ? same.item.raisedAt : null,
    item: same.item && { ...same.item, key: 'item' },
    requests: same.requests.map((request, at) => ({ ...request, key: `request-${at}` })),
    cards: same.cards.map((card, at) => ({ ...card, key: `card-${at}` })),
    turn: turn && {
      ...without(turn, 'nudge'),
      stallAt: Math.max(turn.stallAt ?? same.updatedAt, (turn.cancelAt ?? 0) + 1),
    },
    wait: wait && without(wait, 'nudges', 'overdue', 'handedBack'),
    waitCall: waitCall && without(waitCall, 'detached'),
    countdown: countdown && without(countdown, 'phase'),
    parkAt: parkAt ?? same.updatedAt,
  })
  if (probe)
    upgraded.children.probe = {
      src: 'probe',
      snapshot: snapshotOf(probe.sent ? 'asking' : 'pausing', without(probe, 'sent')),
    }
  else if (hold)
    upgraded.children.hold = {
      src: 'hold',
      snapshot: snapshotOf(FIXED_HOLDS.includes(hold.kind) ? 'fixed' : 'sliding', hold),
    }
  return upgraded
}
