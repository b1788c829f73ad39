import { HOLD_KINDS } from '../../detect/hold-kinds.js'
import { type ChartContext, type Draft, present, recordDecision, scaled } from './draft.js'
import { clearItem, surface } from './inbox.js'
import { IDLE_LIMIT_MS, MAX_COUNTED_CHECK_INS } from './limits.js'
import { post, prompt } from './mailbox.js'
import type { Hold } from './model.js'
import { nudgesOf } from './modes.js'
import { checkInPrompt, fromBide } from './prompts.js'
import { readsOnlyAfter, restartStall } from './turn.js'

/** Whether a hold that ends is owed a check-in that is not counted. */
export function isOwedCheckIn(session: ChartContext, { kind }: Hold): boolean {
  const { wait, now } = session
  if (!wait) return false
  const { owed } = HOLD_KINDS[kind]
  if (owed === 'oneCheckIn') return !wait.missedWakeChecked
  const isIdle = wait.checkedInSinceWork && now - wait.idleSince >= scaled(session, IDLE_LIMIT_MS)
  return owed === 'checkIn' && !isIdle
}

function countCheckIn(session: Draft, rule: string, summary: string): void {
  const wait = present(session.wait)
  wait.checkIns += 1
  wait.checkedInSinceWork = true
  recordDecision(session, { outcome: 'continue', rule, summary })
}

function checkInAutomatically(session: Draft, rule: string, why: string, nudge?: number): void {
  countCheckIn(session, rule, `${why}, so Bide checks in${nudge ? ` (${nudge} of ${MAX_COUNTED_CHECK_INS})` : ''}.`)
  prompt(session, 'auto_check_in', checkInPrompt(session, 'bide'), nudge)
}

export function sendCheckIn(session: Draft): void {
  if (session.hold?.kind === 'keep_alive') return checkInAutomatically(session, 'keep-alive-ended', 'The window ended')
  present(session.wait).missedWakeChecked = true
  checkInAutomatically(session, 'wake-missed', 'The wake did not come')
}

export function sendNudge(session: Draft): void {
  checkInAutomatically(session, 'nudge', 'The window ended in silence', nudgesOf(session) + 1)
  session.raise({ type: 'nudge.sent' })
}

export function sendInboxCheckIn(session: Draft): void {
  const count = (present(session.wait).inboxCheckIns += 1)
  checkInAutomatically(session, 'inbox-check-in', 'The time-out sat untouched', count)
}

export function sendUserCheckIn(session: Draft): void {
  clearItem(session)
  if (session.wait) countCheckIn(session, 'user-check-in', 'The user asked for a check-in.')
  const text = checkInPrompt(session, 'user')
  if (!session.turn) return prompt(session, 'check_in', text)
  if (!session.mailbox.some(({ from }) => from === 'check_in')) post(session, { from: 'check_in', text, urgent: true })
  restartStall(session)
}

/** The check-in waits in the mailbox, and the stall stays in the inbox to say so. */
export function queueUserCheckIn(session: Draft): void {
  sendUserCheckIn(session)
  const text = `The agent cannot read your check-in yet: not until ${readsOnlyAfter(session)}. Interrupt ends the turn now.`
  surface(session, {
    reason: 'wait_timeout',
    detail: 'stalled',
    text,
    rule: 'unread-check-in',
    summary: text,
    quietly: true,
  })
}

export function continueAfterRateLimit(session: Draft): void {
  for (const letter of session.mailbox) letter.stuck = false
  recordDecision(session, { outcome: 'continue', rule: 'rate-limit-reset', summary: 'The rate limit has reset.' })
  prompt(session, 'continue', fromBide('The rate limit has reset. Continue where you left off.'))
}
