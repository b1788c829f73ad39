import { clearItem } from './inbox.js'
import { IDLE_LIMIT_MS, MAX_COUNTED_CHECK_INS } from './limits.js'
import { post, prompt } from './mailbox.js'
import { checkInPrompt, fromBide } from './prompts.js'
import { recordDecision } from './record.js'
import { scaled, type Session } from './session.js'
import { restartStall } from './turn.js'
import { currentWait } from './wait.js'

function mayCheckIn({ control, wait }: Session): boolean {
  return control === 'bide' && !wait?.handedBack
}

export function owesCheckIn(session: Session): boolean {
  const { hold, wait, now } = session
  if (!hold || !wait || !mayCheckIn(session)) return false
  if (hold.kind === 'hibernation' || hold.kind === 'scheduled') return !wait.missedWakeChecked
  const isIdle = wait.checkedInSinceWork && now - wait.idleSince >= scaled(session, IDLE_LIMIT_MS)
  return hold.kind === 'keep_alive' && !isIdle
}

export function mayNudge(session: Session): boolean {
  const { hold, wait, settings } = session
  const isCounted = hold?.kind === 'background' || hold?.kind === 'prose' || hold?.kind === 'quiet'
  return isCounted && settings.autoNudgeEnabled && mayCheckIn(session) && (wait?.nudges ?? 0) < MAX_COUNTED_CHECK_INS
}

function countCheckIn(session: Session, rule: string, summary: string): void {
  const wait = currentWait(session)
  wait.checkIns += 1
  wait.checkedInSinceWork = true
  recordDecision(session, { outcome: 'continue', rule, summary })
}

function checkInAutomatically(session: Session, rule: string, why: string, nudge?: number): void {
  countCheckIn(session, rule, `${why}, so Bide checks in${nudge ? ` (${nudge} of ${MAX_COUNTED_CHECK_INS})` : ''}.`)
  prompt(session, 'auto_check_in', checkInPrompt(session, 'bide'), nudge)
}

export function sendCheckIn(session: Session): void {
  if (session.hold?.kind === 'keep_alive') return checkInAutomatically(session, 'keep-alive-ended', 'The window ended')
  currentWait(session).missedWakeChecked = true
  checkInAutomatically(session, 'wake-missed', 'The wake did not come')
}

export function sendNudge(session: Session): void {
  checkInAutomatically(session, 'nudge', 'The window ended in silence', (currentWait(session).nudges += 1))
}

export function sendInboxCheckIn(session: Session): void {
  const count = (currentWait(session).inboxCheckIns += 1)
  checkInAutomatically(session, 'inbox-check-in', 'The time-out sat untouched', count)
}

export function sendUserCheckIn(session: Session): void {
  clearItem(session)
  if (session.wait) countCheckIn(session, 'user-check-in', 'The user asked for a check-in.')
  const text = checkInPrompt(session, 'user')
  if (!session.turn) return prompt(session, 'check_in', text)
  if (!session.mailbox.some(({ from }) => from === 'check_in')) post(session, { from: 'check_in', text, urgent: true })
  restartStall(session)
}

export function continueAfterRateLimit(session: Session): void {
  for (const letter of session.mailbox) letter.stuck = false
  recordDecision(session, { outcome: 'continue', rule: 'rate-limit-reset', summary: 'The rate limit has reset.' })
  prompt(session, 'continue', fromBide('The rate limit has reset. Continue where you left off.'))
}
