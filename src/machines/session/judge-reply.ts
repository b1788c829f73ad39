import { cutEnd } from '../../detect/cut-text.js'
import { isBareAcknowledgement } from '../../detect/is-bare-acknowledgement.js'
import { climbLadder, type TurnFacts } from '../../detect/ladder.js'
import { readReply, type Reply } from '../../detect/read-reply.js'
import type { HoldKind } from '../../detect/transcript-row.js'
import type { TurnReading } from '../../detect/turn-reading.js'
import type { EndedTurn, Turn } from './context.js'
import { scaled, type StepScope } from './draft.js'
import type { Judged, Verdict } from './events.js'
import { questionStands } from './inbox.js'
import { liveJobs } from './jobs.js'
import { FARTHEST_WAKE_MS, MINUTE_MS, PROBE_BACKSTOP_MS, PROBE_PAUSE_MS, WAKE_GRACE_MS } from './limits.js'
import { hasUnreadUserMessage } from './mailbox.js'
import type { Hold } from './model.js'
import type { Session } from './modes.js'
import { readingOfReply } from './replies.js'
import { holdFor } from './wait.js'

/** Judging changes nothing, so the supervisor can do it too, ahead of the chart. */
type Judging = Session & Pick<StepScope, 'now' | 'settings'>

const NAMED_JOB_CHARS = 120

const clamp = (value: number, min: number, max: number): number => Math.min(Math.max(value, min), max)

/** The ETA with a cushion of a fifth: 5 gives 8, 30 gives 36, 60 gives 72. */
function windowMinutesFor(etaMinutes: number): number {
  return clamp(Math.ceil(etaMinutes + clamp(etaMinutes / 5, 3, 20)), 5, 240)
}

function readingOf({ opinion }: EndedTurn, reply: Reply): TurnReading {
  const reading = readingOfReply(reply)
  const isBeyondOpinion = reading.kind === 'question' || reading.kind === 'keep_alive'
  if (isBeyondOpinion || opinion === null || opinion === reading.kind) return reading
  return { ...reading, kind: opinion, patternId: 'second-opinion' }
}

export function judge(ended: EndedTurn): Judged {
  const reply = readReply(ended.text)
  return { ended, reply, reading: readingOf(ended, reply) }
}

/** A `wait` call that no turn blocks on is a wake-up too, and has no ceiling. */
function ownWakeAt({ waitCall, now }: Judging, turn: Turn | undefined): number | undefined {
  const wakeAt = turn?.wakeAt ?? now
  return waitCall?.dueAt ?? (wakeAt > now && wakeAt - now <= FARTHEST_WAKE_MS ? wakeAt : undefined)
}

function waitsOn(session: Judging, kind: HoldKind): string {
  const [job, ...others] = liveJobs(session)
  if (kind === 'hibernation') return 'its next scheduled wake'
  if (kind === 'scheduled') return session.waitCall ? `"${session.waitCall.reason}"` : 'its own wake-up'
  if (job)
    return `"${cutEnd(job.description, NAMED_JOB_CHARS)}"${others.length > 0 ? ` and ${others.length} more` : ''}`
  return kind === 'quiet' ? 'a next message (it had nothing to say)' : 'work that it said was under way'
}

export function holdOfKind(session: Judging, kind: HoldKind, judged?: Judged): Hold {
  const { now, schedule, settings } = session
  const on = waitsOn(session, kind)
  if (kind === 'hibernation' || kind === 'scheduled') {
    const wakeAt = kind === 'hibernation' ? schedule?.nextAt : ownWakeAt(session, judged?.ended.turn)
    return holdFor(session, kind, (wakeAt ?? now) - now + scaled(session, WAKE_GRACE_MS), on)
  }
  const eta = kind === 'keep_alive' ? judged?.reading.etaMinutes : undefined
  const minutes = eta === undefined ? settings.waitingPeriodMinutes : windowMinutesFor(eta)
  return holdFor(session, kind, scaled(session, minutes * MINUTE_MS), on)
}

export function factsOf(session: Judging, { ended, reply, reading }: Judged): TurnFacts {
  const { turn, cardAsked } = ended
  const { schedule, now, settings } = session
  return {
    userMessageUnread: hasUnreadUserMessage(session),
    failed: false,
    reply,
    kind: reading.kind,
    questionStands: questionStands(session),
    gateAdvances: false,
    canAsk: session.is('supervised'),
    cardAsked,
    probed: session.wait?.probed ?? false,
    scheduledWakeIsNear: schedule !== null && schedule.nextAt - now <= scaled(session, FARTHEST_WAKE_MS),
    ownWakeIsNear: ownWakeAt(session, turn) !== undefined,
    jobIsAwaited: liveJobs(session).some((job) => job.turn >= turn.number || !turn.byUser || job.kind === 'goal'),
    acknowledgesRelease: turn.released && !turn.byUser && isBareAcknowledgement(reply.prose),
    settings,
  }
}

/** Puts a reply to the ladder, and works out the window if it is held. */
export function judgeReply(session: Judging, ended: EndedTurn, gatePrompt?: string): Verdict {
  const judged = judge(ended)
  const verdict = climbLadder({ ...factsOf(session, judged), gateAdvances: gatePrompt !== undefined })
  const { rule } = verdict
  if (verdict.outcome === 'failure') throw new Error('A reply was judged as a failure.')
  if (verdict.outcome === 'gate') return { type: 'verdict.gate', rule, judged, prompt: gatePrompt ?? '' }
  if (verdict.outcome === 'probe' || verdict.outcome === 'askCard') {
    const [purpose, inMs] =
      verdict.outcome === 'probe'
        ? (['wait', scaled(session, PROBE_PAUSE_MS)] as const)
        : (['card', PROBE_BACKSTOP_MS] as const)
    return {
      type: `verdict.${verdict.outcome}`,
      rule,
      judged,
      probe: { purpose, original: ended, dueAt: session.now + inMs },
    }
  }
  if (verdict.outcome !== 'hold') return { type: `verdict.${verdict.outcome}`, rule, judged }
  const { openedBy, interruptedHold } = ended.turn
  const resumed = verdict.hold === 'quiet' && openedBy === 'agent' ? interruptedHold : null
  if (resumed) return { type: 'verdict.hold', rule: 'hold-resumed', judged, hold: resumed }
  // An agent that was told to end its turn for a long `wait` closes on the keep-alive, but its time is known.
  const kind = verdict.hold === 'keep_alive' && session.waitCall ? 'scheduled' : verdict.hold
  return { type: 'verdict.hold', rule, judged, hold: holdOfKind(session, kind, judged) }
}
