import type { Json, Step } from 'bide/client'
import { asList, asObject, asText } from '../widgets/json-values.js'

/** One step of a scenario, such as `{ send: 'Go on' }`. */
export type Move = Record<string, Json>

type Fields = Record<string, Json>

const USER: Record<string, string | undefined> = {
  'user.keepWaiting': 'keep_waiting',
  'user.checkIn': 'check_in',
  'user.dismiss': 'dismiss',
  'user.interrupt': 'interrupt',
}

const UNSAYABLE: Record<string, string | undefined> = {
  'user.snooze': 'a snooze',
  'user.unsend': 'a message that was taken back',
  'user.takeover': "a takeover in the engine's terminal",
  'user.handoff': 'a handoff to another engine',
  'request.closed': 'a request that the engine withdrew',
  'wait.called': 'the wait tool',
  'countdown.called': 'a countdown',
  'agent.tell': 'a notice to the agent',
  'card.raised': 'a card from outside the session',
  'report.bounced': "a crew member's report",
  'machine.slept': "the machine's sleep",
  'session.broke': 'an error inside Bide',
}

export const contextOf = (step: Step | undefined): Fields => asObject(step?.actors[0]?.context)

export const secondsOf = (ms: number): string => `${Math.max(0, Math.round(ms)) / 1000}s`

/** The move that causes a step; or in words what no move can cause; or nothing, if the replay causes it by itself. */
export function moveOf(
  steps: readonly Step[],
  at: number,
  texts: ReadonlyMap<number, string>,
): Move | string | undefined {
  const step = steps[at]
  if (!step) return undefined
  const { event } = step
  const [before, after] = [contextOf(steps[at - 1]), contextOf(step)]
  const user = USER[event.type]
  if (user) return { user }
  const isOwnTurn = ['turn.started', 'text'].includes(event.type) && !before.turn && after.turn
  if (isOwnTurn) return { engine: 'wake' }
  switch (event.type) {
    case 'user.configure':
      return 'reportsTo' in event ? 'a change of its lead' : undefined
    case 'user.send':
    case 'user.typed':
      if (asList(after.requests).length > 0 && asList(after.mailbox).some((held) => asObject(held).id === event.id))
        return 'a message that waited behind a request'
      // The simulator's engine would make a turn of a message that this one read within its turn.
      return before.turn && isReadInTurn(steps.slice(at + 1), event.id)
        ? { engine: 'activity' }
        : { send: asText(event.text) }
    case 'user.answer':
      return { user: asObject(event.answer).allowed ? 'approve' : 'deny' }
    case 'user.stop':
      return event.to === 'suspended' ? 'a suspension' : { user: event.to === 'archived' ? 'archive' : 'stop' }
    case 'user.schedule':
      return scheduleOf(asObject(event.schedule))
    case 'agent.message':
      return { agent: asText(event.text) }
    case 'text':
      return textOf(step, steps.slice(at + 1), texts)
    case 'turn.ended':
      return event.interrupted || !before.turn ? undefined : replyOf(event, before, after, texts)
    default:
      return engineMoveOf(step, steps[at - 1]) ?? UNSAYABLE[event.type]
  }
}

function engineMoveOf(step: Step, previous: Step | undefined): Move | undefined {
  const { event, at } = step
  const [before, after] = [contextOf(previous), contextOf(step)]
  const wasHeld = previous?.actors.some(({ machine }) => machine === 'hold')
  const growth = (count: (context: Fields) => number): number => count(after) - count(before)
  const openTools = (context: Fields): number =>
    asList(context.openTools).filter((tool) => !asObject(tool).aside).length
  const liveJobs = (context: Fields): number => asList(context.jobs).filter((job) => !asObject(job).service).length
  switch (event.type) {
    case 'activity':
      return { engine: 'activity' }
    case 'tool.started':
      return { tool: growth(openTools) > 0 ? 'open' : 'call' }
    case 'tool.ended':
      return growth(openTools) < 0 ? { tool: 'close' } : { engine: 'activity' }
    case 'job.started':
    case 'job.ended':
      // A job can also leave the count by proving to be a service.
      if (growth(liveJobs) !== 0) return { job: growth(liveJobs) > 0 ? 'start' : 'end' }
      return growth(({ jobs }) => asList(jobs).length) > 0 ? { job: 'service' } : undefined
    case 'wake.scheduled':
      return { wakeIn: secondsOf(Number(event.at) - at) }
    case 'request.opened':
      return growth(({ requests }) => asList(requests).length) > 0 ? { engine: 'permission' } : undefined
    case 'failed':
    case 'process.exited':
      return event.type === 'failed' || before.turn || wasHeld ? failureOf(asObject(event.failure), at) : undefined
    default:
      return undefined
  }
}

function isReadInTurn(later: readonly Step[], id: Json | undefined): boolean {
  const next = later.find(
    ({ event }) => event.type === 'turn.ended' || (event.type === 'message.read' && event.id === id),
  )
  return next?.event.type === 'message.read'
}

function scheduleOf({ everyMs, cron }: Fields): Move | string {
  if (cron) return 'a cron schedule'
  return { schedule: typeof everyMs === 'number' ? secondsOf(everyMs) : 'none' }
}

/** A message is the reply only if the turn then ends on it, and a turn's end brings its own reply. */
function textOf(step: Step, later: readonly Step[], texts: ReadonlyMap<number, string>): Move | undefined {
  const next = later.find(({ event }) => /^(text|tool\.started|turn\.ended|due\.droppedSignal)$/.test(event.type))
  const isUnended = next ? next.event.type === 'due.droppedSignal' : step.event.final === true
  if (isUnended) return { reply: saidIn(contextOf(step), texts), dropEnd: true }
  return next?.event.type === 'turn.ended' && next.at === step.at ? undefined : { engine: 'activity' }
}

function replyOf(event: Step['event'], before: Fields, after: Fields, texts: ReadonlyMap<number, string>): Move {
  const shown = after.lastReplySeq !== before.lastReplySeq ? texts.get(Number(after.lastReplySeq)) : undefined
  const reply = shown ?? (typeof event.text === 'string' ? event.text : saidIn(before, texts))
  return { reply, ...(asObject(event.advice).gatePrompt !== undefined && { gate: 'ready' }) }
}

function saidIn({ turn }: Fields, texts: ReadonlyMap<number, string>): string {
  const said = asObject(asObject(turn).said)
  return texts.get(Number(said.seq)) ?? asText(said.text)
}

function failureOf({ kind = 'connection', resetAt }: Fields, now: number): Move {
  if (kind === 'rate_limit')
    return { fail: kind, ...(typeof resetAt === 'number' && { resetIn: secondsOf(resetAt - now) }) }
  // Every other kind surfaces at once, as a failed login does.
  return { fail: kind === 'connection' ? kind : 'auth' }
}
