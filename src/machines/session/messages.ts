import type { Letter, SessionContext } from './context.js'
import type { Sent } from './events.js'
import { clearItem } from './inbox.js'
import { accept, isWritten } from './mailbox.js'
import { agentPrompt, fromBide } from './prompts.js'
import { writeRow } from './record.js'
import { answerRequest } from './requests.js'
import { nextId, refuse, type Session } from './session.js'
import { openTurn, restartStall } from './turn.js'
import { endWait } from './wait.js'

/** A word from the user ends the wait, and starts every bound on unattended work afresh. */
function hearFromUser(session: Session): void {
  endWait(session)
  session.agentDeliveries = 0
  session.usage.unattendedUsd = 0
  session.blockNoted = false
  for (const letter of session.mailbox) letter.stuck = false
}

export function takeUserMessage(session: Session, { id, text, origin, permissions }: Sent<'user.send'>): void {
  hearFromUser(session)
  session.permissions = permissions ?? session.permissions
  session.origin = origin
  const [request] = session.requests
  if (request) {
    if (session.turn) session.turn.byUser = true
    return answerRequest(session, request.id, { allowed: request.kind === 'question', text })
  }
  clearItem(session)
  if (session.probe?.sent === false) session.probe = null
  if (session.turn?.stallAt === null) restartStall(session)
  accept(session, { id, from: 'user', text, origin })
}

export function noteTyped(session: Session, { text }: Sent<'user.typed'>): void {
  hearFromUser(session)
  clearItem(session)
  session.requests = []
  session.probe = null
  const turn = session.turn ?? openTurn(session, 'user')
  turn.byUser = true
  restartStall(session)
  writeRow(session, { kind: 'message', id: nextId(session), from: 'user', text, hidden: false })
}

export function takeAgentMessage(
  session: Session,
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

export function takeNotice(session: Session, { id, text, when }: Sent<'agent.tell'>): void {
  accept(session, { id, from: 'notice', text: fromBide(text), urgent: when === 'now' })
}

/** The message that `unsend` means: the one named, or else the user's newest that is still pending. */
export function letterToTakeBack({ mailbox }: SessionContext, id: string | undefined): Letter | undefined {
  return mailbox.findLast((held) =>
    id === undefined ? held.from === 'user' && held.state === 'pending' : isWritten(held) && held.id === id,
  )
}

export function takeBack(session: Session, { id }: Sent<'user.unsend'>): void {
  const letter = letterToTakeBack(session, id)
  if (!letter || letter.state === 'handed') {
    const which = id === undefined ? 'no pending message' : `no pending message or draft "${id}"`
    return refuse(session, `${session.name} has ${which}. If the agent has it already, send a correction instead.`)
  }
  if (letter.state === 'draft') session.mailbox = session.mailbox.filter((other) => other !== letter)
  letter.state = 'draft'
}
