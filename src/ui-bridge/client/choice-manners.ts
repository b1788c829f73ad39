import type { Choice, SessionView } from '../../actors/contract/views.js'
import { spellOut } from '../../detect/unseen-characters.js'

// The daemon says what the user may do. These are the ways in which the console and `bide top` both ask it of them.

/** As in `aria-keyshortcuts`. */
const SHORTCUTS: Partial<Record<Choice['action'], string>> = {
  approve: 'Shift+A',
  answer: 'Shift+A',
  deny: 'Shift+D',
  keepWaiting: 'W',
  checkIn: 'C',
  dismiss: 'E',
}

/** Of several choices with one action, the first has the key. */
export function shortcutOf(choice: Choice, among: Choice[]): string | undefined {
  return among.find(({ action }) => action === choice.action) === choice ? SHORTCUTS[choice.action] : undefined
}

export const SNOOZE_MINUTES = { '15 minutes': 15, '1 hour': 60, '4 hours': 240, '1 day': 1440 }

const WARNINGS: Partial<Record<Choice['action'], string>> = {
  discard: 'It is stopped, and its worktree and branch are removed. A ref keeps its work for 30 days.',
  handoff: 'That agent goes on here, under its own settings. It gets a digest of the conversation, not all of it.',
  remove: 'Its transcript and history are deleted for good. Its rows in the audit stay.',
}

/** What the user must confirm first, if anything. */
export function warningOf({ action }: Choice, { status, state, jobs, requests }: SessionView): string | undefined {
  const isAtRest = jobs.length === 0 && (status === 'resting' || status === 'stopped' || state === 'surfaced.idle')
  if (action === 'archive' && !isAtRest)
    return 'It is still at work. Archiving also ends its turn, its wait and its jobs.'
  const asked = action === 'alwaysAllow' && requests[0]?.asksFor
  if (!asked) return WARNINGS[action]
  return spellOut(`From now on this allows ${'tool' in asked ? `every use of ${asked.tool}` : asked.command}`)
}
