import type { Request } from '../../actors/contract/engine.js'
import { classifyTurn } from '../../detect/classify-turn.js'
import { type Commit, dueAtOf, type Memory, saw, showsQuestion } from './commit.js'

const ACTS_ON_ITEM = ['user.dismiss', 'user.checkIn', 'user.keepWaiting', 'user.typed', 'user.takeover']
const ACTS_ON_REQUEST = ['user.interrupt', 'user.abort', 'user.typed']
const VOIDS_A_PERMISSION = ['request.closed', 'process.exited', 'failed', 'countdown.cancelled', 'due.cancel']

function wasStopped({ events }: Commit): boolean {
  return events.some(({ type, to }) => type === 'user.stop' && to !== 'suspended')
}

function personActed(commit: Commit): boolean {
  const answersARequest = commit.before.requests.length > 0 && commit.events.length === 1
  return wasStopped(commit) || saw(commit, ...ACTS_ON_ITEM) || (saw(commit, 'user.send') && !answersARequest)
}

/** A question at a turn's end goes to the inbox, unless the agent has yet to read what the user wrote. */
function replyAsks({ after, rows }: Commit): boolean {
  if (after.mailbox.some(({ from, state }) => from === 'user' && state !== 'draft')) return false
  const lastWord = rows.findLastIndex((row) => row.kind === 'message' && row.from === 'user')
  return rows.slice(lastWord + 1).some((row) => row.kind === 'reply' && classifyTurn(row.text).kind === 'question')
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
export function* checkInbox(commit: Commit, memory: Memory): Iterable<string> {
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
