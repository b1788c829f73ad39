import type { Request } from '../../actors/contract/engine.js'
import type { DeadlineKind, Decision, Row, Status } from '../../actors/contract/views.js'
import { classifyTurn } from '../../detect/classify-turn.js'
import { readProbeAnswer } from '../../detect/read-probe-answer.js'
import { readReply } from '../../detect/read-reply.js'
import { checkLimits } from './check-limits.js'
import { checkSeen } from './check-seen.js'
import { checkTask } from './check-task.js'
import { type BrokenPromise, type Commit, dueAtOf, type Memory, type Rule, saw, showsQuestion } from './commit.js'

/** A schedule or a parking timer does not count: neither brings a silent session to the user. */
const ENDS_SILENCE: Partial<Record<Status, DeadlineKind[]>> = {
  held: ['hold'],
  probing: ['probe'],
  checking: ['check'],
  running: ['stall', 'waitTool', 'check'],
  nudged: ['stall', 'waitTool'],
}

/** P2: nothing is silent for ever. */
function* checkDeadlines({ after, rows }: Commit): Iterable<string> {
  const { status, state, next, inbox, snoozedUntil } = after
  const kinds = ENDS_SILENCE[status]
  // A stop is bounded by the grace that its processes get, which is no stored deadline.
  if (kinds && state !== 'stopping' && !next.some(({ kind }) => kinds.includes(kind)))
    yield `The session is ${state} with no deadline.`
  const hasItem = inbox !== null || snoozedUntil !== null
  if (status === 'surfaced' && !hasItem) yield `The session is ${state} with nothing in the inbox.`
  if (status === 'resting' && hasItem) yield 'The session rests although it has an item.'
  const last = rows.findLast(({ kind }) => kind === 'decision')
  const isHandedOver =
    after.mailbox.some((held) => held.state === 'handed') || rows.some(({ kind }) => kind === 'message')
  if (last?.kind === 'decision' && last.rule === 'unread-message' && state !== 'stopping' && !isHandedOver)
    yield 'The run goes on for a message of the user, which the agent was not given.'
  const isAsking = after.requests.some(({ id }) => id === after.waitCall?.callId)
  if (after.waitCall && !isAsking && state !== 'stopping' && !next.some(({ kind }) => kind === 'waitTool'))
    yield 'A call of the wait tool has no deadline.'
}

/** P4, for messages: an accepted one is in the mailbox or in the transcript, and there once. */
function* checkMessages(commit: Commit, { messages }: Memory): Iterable<string> {
  const { before, after, rows, events } = commit
  for (const row of rows) {
    if (row.kind !== 'message') continue
    if ((messages.get(row.id) ?? row.seq) !== row.seq) yield `The message ${row.id} is in the transcript twice.`
    messages.set(row.id, row.seq)
  }
  const isAnswer = rows.some((row) => row.kind === 'answer')
  const accepted = events.flatMap(({ type, id }) =>
    type === 'agent.message' || type === 'event.arrived' || (type === 'user.send' && !isAnswer) ? [String(id)] : [],
  )
  const waiting = after.mailbox.map(({ id }) => id)
  const isDiscarded = (id: string): boolean =>
    saw(commit, 'user.unsend') &&
    (events.length > 1 || before.mailbox.some((held) => held.id === id && held.state === 'draft'))
  for (const id of [...before.mailbox.map((held) => held.id), ...accepted]) {
    if (!waiting.includes(id) && !messages.has(id) && !isDiscarded(id))
      yield `The accepted message ${id} is neither in the mailbox nor in the transcript.`
  }
  for (const [index, id] of waiting.entries())
    if (messages.has(id) || waiting.indexOf(id) !== index) yield `The message ${id} is held twice.`
}

const NO_ACTIVITY =
  /^(user|due|agent|event|watch|card|machine|report)\.|^(usage|ready|notice|unknown|process\.\w+|job\.\w+)$/

function* checkHold(commit: Commit, decisions: Decision[]): Iterable<string> {
  const { before, after, events } = commit
  const { hold } = after
  if (!hold) return
  if (hold.dueAt !== dueAtOf(after, 'hold')) yield 'The hold shows a deadline that the timer does not have.'
  // A request covers a hold, which then comes back as it was.
  if (before.requests.length > 0 && !before.hold) return
  const decided = decisions.findLast(({ outcome }) => outcome === 'hold')
  const was = decided ? { kind: decided.hold, dueAt: decided.dueAt } : before.hold
  if (was?.kind !== hold.kind) return yield `No decision records the ${hold.kind} hold.`
  const wasActive = events.some(({ type }) => !NO_ACTIVITY.test(type))
  const hasSlid = wasActive && hold.dueAt > (was.dueAt ?? 0) && hold.dueAt <= after.updatedAt + hold.windowMs
  const hasSlept = saw(commit, 'machine.slept') && hold.dueAt > (was.dueAt ?? 0)
  if (hold.dueAt !== was.dueAt && !hasSlid && !hasSlept)
    yield 'The deadline of a hold moved with no activity and no decision.'
}

/** P6: every decision is recorded with its rule, and the number shown is the one that the timer uses. */
function* checkDecisions(commit: Commit): Iterable<string> {
  const { before, after, rows, events } = commit
  const decisions = rows.filter((row) => row.kind === 'decision')
  const decided = (outcome: Decision['outcome']): boolean => decisions.some((one) => one.outcome === outcome)
  if (decisions.some(({ rule, summary }) => !rule || !summary)) yield 'A decision names no rule, or gives no reason.'
  if ((decisions.at(-1) ?? before.decision)?.rule !== after.decision?.rule)
    yield 'The decision that is shown is not the last one in the transcript.'
  if (rows.some((row) => row.kind === 'reply' && !row.hidden) && decisions.length === 0)
    yield 'A turn ended with no decision.'

  const wasCovered = before.requests.length > 0 || before.snoozedUntil !== null
  const isNewItem =
    after.inbox && (after.inbox.raisedAt !== before.inbox?.raisedAt || after.inbox.reason !== before.inbox.reason)
  if (isNewItem && !wasCovered && !decided('surface')) yield `No decision records the ${after.inbox?.reason} item.`
  if (after.status === 'probing' && before.status !== 'probing' && !wasCovered && !decided('probe'))
    yield 'No decision records the probe.'
  yield* checkHold(commit, decisions)

  const [first] = events
  if (!first?.type.startsWith('due.') || saw(commit, 'machine.slept')) return
  const dueAt = dueAtOf(before, first.type.slice('due.'.length))
  if (dueAt === undefined || dueAt > after.updatedAt)
    yield `The timer fired ${first.type} before the time that was shown.`
}

const ACTS_ON_ITEM = ['user.dismiss', 'user.checkIn', 'user.keepWaiting', 'user.typed', 'user.takeover', 'user.handoff']
const ACTS_ON_REQUEST = ['user.interrupt', 'user.abort', 'user.typed']
const VOIDS_A_PERMISSION = [
  'request.closed',
  'process.exited',
  'failed',
  'countdown.cancelled',
  'wait.cancelled',
  'due.cancel',
]

function wasStopped({ events }: Commit): boolean {
  return events.some(({ type, to }) => type === 'user.stop' && to !== 'suspended')
}

function personActed(commit: Commit): boolean {
  if (commit.before.inbox?.detail === 'offer' && saw(commit, 'merge.failed')) return true
  const answersARequest = commit.before.requests.length > 0 && commit.events.length === 1
  return wasStopped(commit) || saw(commit, ...ACTS_ON_ITEM) || (saw(commit, 'user.send') && !answersARequest)
}

/** A question at a turn's end goes to the inbox, unless the agent has yet to read what the user wrote. */
function replyAsks({ after, rows }: Commit): boolean {
  if (after.mailbox.some(({ from, state }) => from === 'user' && state !== 'draft')) return false
  const lastWord = rows.findLastIndex((row) => row.kind === 'message' && row.from === 'user')
  // An offer is raised only once the check has passed.
  const asks = ({ kind, offer }: ReturnType<typeof classifyTurn>): boolean =>
    kind === 'question' && !(offer && after.task?.check)
  return rows.slice(lastWord + 1).some((row) => row.kind === 'reply' && asks(classifyTurn(row.text)))
}

/** The requests that are no longer open although nobody answered them. */
function unanswered({ before, after, rows }: Commit): Pick<Request, 'id' | 'kind'>[] {
  const opened = rows.flatMap((row) => (row.kind === 'request' ? [{ id: row.id, kind: row.request }] : []))
  return [...before.requests, ...opened].filter(
    ({ id }) =>
      !after.requests.some((open) => open.id === id) && !rows.some((row) => row.kind === 'answer' && row.id === id),
  )
}

/** P1: a question, plan or permission is in the inbox until a person acts on it. */
function* checkInbox(commit: Commit, memory: Memory): Iterable<string> {
  const { before, after } = commit
  const isSnoozed = after.snoozedUntil !== null
  const isReleased = wasStopped(commit) || saw(commit, ...ACTS_ON_REQUEST) || after.control === 'attached'
  const dropped = isReleased ? [] : unanswered(commit)
  const asks = replyAsks(commit) || dropped.some(({ kind }) => kind !== 'permission')
  memory.owesQuestion = !personActed(commit) && (memory.owesQuestion || asks)

  if ((memory.owesQuestion || after.requests.length > 0) && !showsQuestion(after) && !isSnoozed) {
    yield `A question or request that nobody has acted on is not in the inbox (the session is ${after.state}).`
    memory.owesQuestion = false
  }
  if (dropped.length > 0 && !saw(commit, ...VOIDS_A_PERMISSION) && !showsQuestion(after) && !isSnoozed)
    yield 'A request was closed although the engine still waits for its answer.'
  if (after.requests.length > 0 && after.status !== 'surfaced')
    yield `A request is open, but the session is ${after.status}.`
  if (isSnoozed && after.state !== 'stopping' && dueAtOf(after, 'snooze') !== after.snoozedUntil)
    yield 'A snoozed item has no deadline that brings it back.'
  if (isSnoozed && before.snoozedUntil === null && before.requests.length === 0 && !saw(commit, 'user.snooze'))
    yield 'An item was snoozed, and not by the user.'

  memory.owesQuestion ||= after.requests.length === 0 && showsQuestion(after)
}

/** P1: an event, or the end of a watch, is not the user. It settles nothing, and starts nothing behind a question. */
function* checkOutside({ before, after, rows, events }: Commit): Iterable<string> {
  if (events.length === 0 || !events.every(({ type }) => type === 'event.arrived' || type === 'watch.ended')) return
  if (rows.some(({ kind }) => kind === 'answer') || after.requests.length < before.requests.length)
    yield 'An event settled a request.'
  if (before.inbox && !after.inbox && before.inbox.detail !== 'stalled') yield 'An event cleared an inbox item.'
  const isClosed = before.status === 'stopped' || before.status === 'archived'
  if (isClosed && after.status !== before.status) yield 'An event revived a session.'
  const handed = ({ mailbox }: Commit['after']): number => mailbox.filter(({ state }) => state === 'handed').length
  if (showsQuestion(before) && handed(after) > handed(before)) yield 'An event went past an open question.'
}

/** A step cuts a longer text, so it cannot be compared. */
const WHOLE_TEXT_CHARS = 3000

function isShortAnswer(text: string): boolean {
  return readReply(text).prose === '' || ['keep_alive', 'card', 'ignore'].includes(readProbeAnswer(text).kind)
}

/** A tool's row is written again when it ends, and a text when it proves to be the reply. */
function mayReplace(old: Row, row: Row): boolean {
  if (old.kind === 'tool') return row.kind === 'tool' && row.id === old.id
  if (old.kind === 'text' && row.kind === 'reply') return row.text.trim() === old.text.trim()
  return JSON.stringify(old) === JSON.stringify(row)
}

function* checkHiding(row: Row, memory: Memory): Iterable<string> {
  if (row.kind === 'decision' && row.outcome === 'probe') memory.askedInSecret = true
  if (row.kind === 'message') {
    const isSecret = row.from === 'probe' || row.from === 'card_request'
    if (row.hidden !== isSecret) yield `A message from ${row.from} is ${row.hidden ? 'hidden' : 'not marked hidden'}.`
    if (isSecret || row.from === 'user') memory.askedInSecret = isSecret
  }
  if ((row.kind !== 'text' && row.kind !== 'reply') || !row.hidden) return
  if (!isShortAnswer(row.text)) yield `A real answer is hidden (row ${row.seq}).`
  else if (!memory.askedInSecret) yield `A reply that answers no hidden question is hidden (row ${row.seq}).`
}

/** P5: nothing hidden is lost, and a real answer is never hidden. */
function* checkTranscript({ before, after, rows, events }: Commit, memory: Memory): Iterable<string> {
  for (const row of rows) {
    const old = memory.rows.get(row.seq)
    if (old && !mayReplace(old, row)) yield `Row ${row.seq} was overwritten.`
    if (!old || row.kind === 'reply') yield* checkHiding(row, memory)
    memory.rows.set(row.seq, row)
  }
  if (after.rowCount < before.rowCount) yield 'The transcript has shrunk.'
  for (let seq = before.rowCount + 1; seq <= after.rowCount; seq += 1)
    if (!memory.rows.has(seq)) yield `Row ${seq} was counted but never written.`

  // What an engine writes after the user's Stop is past the end of the run.
  if (before.state === 'stopping' || events.some(({ type }) => type === 'user.stop')) return
  for (const { type, text } of events) {
    if (type !== 'text' || typeof text !== 'string' || text.trim() === '' || text.length > WHOLE_TEXT_CHARS) continue
    if (!rows.some((row) => (row.kind === 'text' || row.kind === 'reply') && row.text.trim() === text.trim()))
      yield 'Something that the agent wrote is not in the transcript.'
  }
}

/** These rules are a second reading of the promises, so none of them may import from the charts. */
const RULES: [BrokenPromise['promise'], Rule][] = [
  ['P1', checkInbox],
  ['P1', checkOutside],
  ['P2', checkDeadlines],
  ['P3', checkLimits],
  ['P4', checkMessages],
  ['P5', checkTranscript],
  ['P6', checkDecisions],
  ['P7', checkSeen],
  ['P9', checkTask],
]

/** Checks the commit that follows `memory`, and brings `memory` up to date. */
export function checkCommit(memory: Memory, seen: Omit<Commit, 'before'>): BrokenPromise[] {
  const commit = { ...seen, before: memory.view }
  const broken: BrokenPromise[] = []
  for (const [promise, rule] of RULES)
    for (const text of rule(commit, memory)) broken.push({ promise, sessionId: seen.after.id, text })
  memory.view = seen.after
  return broken
}
