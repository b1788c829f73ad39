import { signal, type Signal } from '@preact/signals'

const drafts = new Map<string, Signal<string>>()

/** What the user has typed to a session and not sent. It outlives the field, and is the same in every view. */
export function draftOf(sessionId: string): Signal<string> {
  const draft = drafts.get(sessionId) ?? signal('')
  drafts.set(sessionId, draft)
  return draft
}
