import type { Picture } from '../engine-event.js'
import type { Letter, SessionContext } from './context.js'
import { type Draft, nextId, present, refuse, writeRow } from './draft.js'
import type { Sent } from './events.js'
import { clearItem, questionStands } from './inbox.js'
import { noteKeptBackSeen } from './kept-back.js'
import { accept, isWritten, mayWithdraw } from './mailbox.js'
import { agentPrompt, fromBide } from './prompts.js'
import { answerRequest, removeRequests } from './requests.js'
import { stillStands, wasSeen, whyOutOfDate } from './seen.js'
import { openTurn, restartStall } from './turn.js'

/** A word from the user starts every bound on unattended work afresh. */
export function hearFromUser(session: Draft): void {
  noteKeptBackSeen(session)
  session.agentDeliveries = 0
  session.usage.unattendedUsd = 0
  session.blockNoted = false
  if (session.task?.check) session.task.check.failures = 0
  for (const letter of session.mailbox) letter.stuck = false
}

function hearMessage(session: Draft, { origin, permissions }: Sent<'user.send'>): void {
  hearFromUser(session)
  session.permissions = permissions ?? session.permissions
  session.origin = origin
}

/** The transcript and the mailbox show only text, so the text tells of the pictures. */
function withPictures(text: string, images: Picture[]): Pick<Letter, 'text' | 'images'> {
  return { text: `${text}\n\n[${images.length === 1 ? '1 picture' : `${images.length} pictures`} attached]`, images }
}

/** One that was written without the session's question or request in view leaves that open. */
export function takeUserMessage(session: Draft, event: Sent<'user.send'>): void {
  const { id, text, origin, images, seen } = event
  if (seen !== undefined && !stillStands(session, seen))
    return refuse(session, whyOutOfDate(session, seen), 'not_found')
  hearMessage(session, event)
  if (wasSeen(session, seen) || seen === session.item?.key || !questionStands(session)) clearItem(session)
  accept(session, { id, from: 'user', origin, ...(images ? withPictures(text, images) : { text }) })
}

/** A message answers a question, and denies a permission or a plan with its text. */
export function answerWithMessage(session: Draft, event: Sent<'user.send'>): void {
  const { id, kind } = present(session.requests[0])
  hearMessage(session, event)
  if (session.turn) session.turn.byUser = true
  answerRequest(session, id, { allowed: kind === 'question', text: event.text })
  // No engine takes a picture in an answer.
  if (event.images) accept(session, { from: 'user', ...withPictures('This goes with my answer.', event.images) })
}

export function noteTyped(session: Draft, { text }: Sent<'user.typed'>): void {
  hearFromUser(session)
  clearItem(session)
  removeRequests(session, session.requests)
  const turn = session.turn ?? openTurn(session, 'user')
  turn.byUser = true
  restartStall(session)
  writeRow(session, { kind: 'message', id: nextId(session), from: 'user', text, hidden: false })
}

export function takeAgentMessage(
  session: Draft,
  { id, text, sender, senderId, ...given }: Sent<'agent.message'>,
): void {
  const release = given.release === true
  if (release && session.reportsTo !== senderId) {
    return refuse(
      session,
      `${session.name} does not report to ${sender}, so it cannot be released; send the message without release.`,
    )
  }
  accept(session, { id, from: 'agent', text: agentPrompt(sender, text, release), sender, origin: 'remote', release })
}

export function takeNotice(session: Draft, { id, text, when }: Sent<'agent.tell'>): void {
  accept(session, { id, from: 'notice', text: fromBide(text), urgent: when === 'now' })
}

/** The message that `unsend` means: the one named, or else the user's newest that can be taken back. */
export function letterToTakeBack(session: SessionContext, id: string | undefined): Letter | undefined {
  const isUnread = (held: Letter): boolean => held.state === 'pending' || mayWithdraw(session, held)
  return session.mailbox.findLast((held) =>
    id === undefined ? held.from === 'user' && isUnread(held) : isWritten(held) && held.id === id,
  )
}

export function takeBack(session: Draft, { id }: Sent<'user.unsend'>): void {
  const letter = letterToTakeBack(session, id)
  if (letter && mayWithdraw(session, letter))
    return void session.out.effects.push({ type: 'engine.withdraw', id: letter.id })
  if (!letter || letter.state === 'handed') {
    const which = id === undefined ? 'no pending message' : `no pending message or draft "${id}"`
    return refuse(session, `${session.name} has ${which}. If the agent has it already, send a correction instead.`)
  }
  if (letter.state === 'draft') session.mailbox = session.mailbox.filter((other) => other !== letter)
  letter.state = 'draft'
}

export function noteWithdrawn({ mailbox }: Draft, { id }: Sent<'message.withdrawn'>): void {
  for (const letter of mailbox) if (letter.id === id) letter.state = 'draft'
}
