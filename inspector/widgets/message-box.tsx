import { signal, type Signal } from '@preact/signals'
import type { SessionView } from 'bide/client'
import { nanoid } from 'nanoid'
import type { VNode } from 'preact'
import { useRef, useState } from 'preact/hooks'
import { bide } from '../state/daemon-link.js'
import { attempt } from '../state/toast.js'

const drafts = new Map<string, Signal<string>>()

/** What the user has typed to a session and not sent. It outlives the field, and is the same in every view. */
export function draftOf(sessionId: string): Signal<string> {
  const draft = drafts.get(sessionId) ?? signal('')
  drafts.set(sessionId, draft)
  return draft
}

/** The field for a message to a session. The text leaves it only once the daemon has it on disk. */
export function MessageBox({ session }: { session: SessionView }): VNode {
  const draft = draftOf(session.id)
  const [isSending, setSending] = useState(false)
  // Sending the same text again after a failure must not deliver it twice.
  const last = useRef({ text: '', clientId: '' })
  const send = async (event: Event): Promise<void> => {
    event.preventDefault()
    const text = draft.value
    if (isSending || text.trim() === '') return
    if (last.current.text !== text) last.current = { text, clientId: nanoid() }
    setSending(true)
    if (await attempt(() => bide().send({ session: session.id, ...last.current }))) {
      if (draft.value.startsWith(text)) draft.value = draft.value.slice(text.length)
      last.current.text = ''
    }
    setSending(false)
  }
  return (
    <form class="message-box" onSubmit={send}>
      <textarea
        rows={1}
        aria-label={`Message to ${session.name}`}
        aria-keyshortcuts="R"
        placeholder={promptFor(session)}
        value={draft.value}
        onInput={(event) => (draft.value = event.currentTarget.value)}
        onKeyDown={(event) => event.key === 'Enter' && !event.shiftKey && !event.isComposing && void send(event)}
      />
      <button class="primary" disabled={draft.value.trim() === ''} aria-busy={isSending}>
        Send
      </button>
    </form>
  )
}

function promptFor({ requests: [request], inbox, name }: SessionView): string {
  if (request?.kind === 'question') return 'Or answer in your own words…'
  if (request) return 'Deny, and say what to do instead…'
  return inbox ? 'Reply…' : `Message ${name}…`
}
