import type { Signal } from '@preact/signals'
import type { Choice, Request, SessionView } from 'bide/client'
import { nanoid } from 'nanoid'
import type { VNode } from 'preact'
import { useRef, useState } from 'preact/hooks'
import { answersOf, clearForm } from '../inbox/form-answers.js'
import { assertRead } from '../inbox/readable.js'
import { bide } from '../state/daemon-link.js'
import { draftOf, kept } from '../state/drafts.js'
import { attempt } from '../state/toast.js'
import { choiceOf, take } from './choice-buttons.js'

const NOTHING = 'nothing'

/** The key of the item that was in view when a session's draft was begun. */
const begunWith = (sessionId: string): Signal<string> => kept<string>(sessionId, 'seen', NOTHING)

/** That of the item in view now. A host of the first release names none. */
const inView = (session: SessionView): string | undefined => choiceOf(session, 'send')?.params['seen']?.toString()

function isForItem(session: SessionView): boolean {
  return (inView(session) ?? begunWith(session.id).value) === begunWith(session.id).value
}

/** The draft, if it was written with the session's request in view. */
export function noteFor(session: SessionView): string {
  return isForItem(session) ? draftOf(session.id).value : ''
}

function markSent(sessionId: string, text: string): void {
  const draft = draftOf(sessionId)
  if (draft.value.startsWith(text)) draft.value = draft.value.slice(text.length)
  if (text !== '') begunWith(sessionId).value = NOTHING
}

/** Sends the ticks of a question's form, and with them the note in the message field. */
export async function answerForm(session: SessionView, answer: Choice, request: Request): Promise<void> {
  const note = noteFor(session)
  const { answers, left } = answersOf(session, request, note.trim())
  await take(answer, { answers })
  clearForm(session)
  if (left) await bide().send({ session: session.id, text: left, seen: inView(session) && NOTHING })
  markSent(session.id, note)
}

/** Puts a text that was written earlier into a session's field, and the focus with it. */
export function putBack(sessionId: string, text: string): void {
  const draft = draftOf(sessionId)
  draft.value = draft.value ? `${text}\n${draft.value}` : text
  begunWith(sessionId).value = NOTHING
  document.querySelector<HTMLElement>('.message-box textarea')?.focus()
}

/** The field for a message to a session. The text leaves it only once the daemon has it on disk. */
export function MessageBox({ session }: { session: SessionView }): VNode {
  const draft = draftOf(session.id)
  const field = useRef<HTMLTextAreaElement>(null)
  const [isSending, setSending] = useState(false)
  // Sending the same text again after a failure must not deliver it twice.
  const last = useRef({ text: '', clientId: '' })
  const [request] = session.requests
  const deliver = async (text: string): Promise<void> => {
    const answer = isForItem(session) && choiceOf(session, 'answer')
    if (answer && request) return answerForm(session, answer, request)
    if (request && request.kind !== 'question' && isForItem(session)) assertRead(session)
    if (last.current.text !== text) last.current = { text, clientId: nanoid() }
    await bide().send({ session: session.id, ...last.current, seen: isForItem(session) ? inView(session) : NOTHING })
    markSent(session.id, text)
    last.current.text = ''
  }
  const send = async (event: Event): Promise<void> => {
    event.preventDefault()
    if (isSending || draft.value.trim() === '') return
    field.current?.focus()
    setSending(true)
    await attempt(() => deliver(draft.value))
    setSending(false)
  }
  const begin = (): void => void (begunWith(session.id).value = inView(session) ?? NOTHING)
  const asks = request ?? /question|permission/.test((session.inbox ?? session.snoozed)?.reason ?? '')
  return (
    <form class="message-box" onSubmit={send}>
      <textarea
        ref={field}
        rows={1}
        aria-label={`Message to ${session.name}`}
        aria-keyshortcuts="R"
        placeholder={promptFor(session)}
        value={draft.value}
        onBeforeInput={({ currentTarget: it }) => it.selectionEnd - it.selectionStart === it.value.length && begin()}
        onInput={(event) => (draft.value.trim() === '' && begin(), (draft.value = event.currentTarget.value))}
        onKeyDown={(event) => event.key === 'Enter' && !event.shiftKey && !event.isComposing && void send(event)}
      />
      <button class="primary" disabled={draft.value.trim() === ''} aria-busy={isSending}>
        Send
      </button>
      {asks && draft.value.trim() !== '' && !isForItem(session) && (
        <p class="faint" role="status">
          You began this before that arrived, so it{' '}
          {request ? 'will wait until you have answered' : 'leaves the question open'}.{' '}
          <button type="button" class="link" onClick={() => (begin(), field.current?.focus())}>
            {request && request.kind !== 'question' ? 'Use it to deny' : 'Use it as the answer'}
          </button>
        </p>
      )}
    </form>
  )
}

function promptFor({ requests: [request], inbox, name }: SessionView): string {
  if (request?.questions?.length) return 'Add a note, or answer in your own words…'
  if (request?.kind === 'question') return 'Answer…'
  if (request) return 'Deny, and say what to do instead…'
  return inbox ? 'Reply…' : `Message ${name}…`
}
