import { loseProcess } from './failure.js'
import { CANCEL_GRACE_MS } from './limits.js'
import { hasUnreadUserMessage, isWritten } from './mailbox.js'
import { writeNotice } from './record.js'
import type { Session } from './session.js'
import { closeTurn, restartStall } from './turn.js'

export function interrupt(session: Session): void {
  if (!session.turn) return
  restartStall(session)
  session.turn.cancelAt ??= session.now + CANCEL_GRACE_MS
  session.requests = []
  if (session.countdown?.dueAt === null) session.countdown = null
  session.out.effects.push({ type: 'engine.interrupt' })
}

/** The engine ignored the cancel, so its process is closed. The next message resumes it. */
export function forceInterrupt(session: Session): void {
  const opener = closeTurn(session)?.opener
  writeNotice(session, 'failure', 'The engine ignored the cancel, so Bide closed it. The next message resumes it.')
  loseProcess(session)
  session.mailbox = session.mailbox.filter((letter) => letter.id !== opener || isWritten(letter))
  for (const letter of session.mailbox) if (letter.id === opener) letter.state = 'draft'
  Object.assign(session, { probe: null, jobEndedAt: null })
  session.out.effects.push({ type: 'engine.close' })
  session.verdict = hasUnreadUserMessage(session)
    ? { rule: 'unread-message', outcome: 'deliver' }
    : { rule: 'interrupted', outcome: 'rest' }
}
