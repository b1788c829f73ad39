import { effect, signal, type Signal } from '@preact/signals'
import { loaded, sessions } from './live-sessions.js'
import { remembered } from './remembered.js'

const PREFIX = 'draft.'
const drafts = new Map<string, Signal<unknown>>()

function stored(name: string): unknown {
  try {
    return JSON.parse(remembered.get(name) ?? 'null')
  } catch {
    return null
  }
}

/**
 * Something that the user has entered and not sent. It outlives its field and a reload, and is the same in every view.
 * `owner` is a session's id, or empty for a session yet to be made.
 */
export function kept<Value extends string | object>(owner: string, what: string, empty: Value): Signal<Value> {
  const name = `${PREFIX}${what}.${owner}`
  const known = drafts.get(name)
  if (known) return known as Signal<Value>
  const found = stored(name)
  const draft = signal(found !== null && typeof found === typeof empty ? (found as Value) : empty)
  draft.subscribe((value) => remembered.set(name, value === empty ? null : JSON.stringify(value)))
  drafts.set(name, draft)
  return draft
}

/** The text of a message to a session. */
export const draftOf = (sessionId: string): Signal<string> => kept<string>(sessionId, 'message', '')

/** A deleted session takes its drafts with it. */
export function forgetOldDrafts(): void {
  effect(() => {
    if (loaded.value !== 'all') return
    const all = sessions.value
    for (const name of remembered.names().filter((each) => each.startsWith(PREFIX))) {
      const owner = name.split('.').slice(2).join('.')
      if (owner !== '' && !all.has(owner)) remembered.set(name, null)
    }
  })
}
