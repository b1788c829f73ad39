import type { Signal } from '@preact/signals'
import type { Choice, Request, SessionView } from 'bide/client'
import { nanoid } from 'nanoid'
import type { VNode } from 'preact'
import { useRef, useState } from 'preact/hooks'
import { answersOf } from '../../src/ui-bridge/client/answers-of.js'
import { clearForm, filledIn } from '../inbox/form-answers.js'
import { assertRead } from '../inbox/readable.js'
import {
  attachPictures,
  base64Of,
  dropPictures,
  PictureButton,
  picturesOf,
  PictureTray,
} from '../phone/picture-tray.js'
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
  const { answers, left } = answersOf(filledIn(session, request), request, note.trim())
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
  const last = useRef({ content: '', clientId: '' })
  const [request] = session.requests
  const pictures = picturesOf(session.id)
  const isEmpty = draft.value.trim() === '' && pictures.length === 0
  const deliver = async (text: string): Promise<void> => {
    const answer = isForItem(session) && choiceOf(session, 'answer')
    if (!answer || !request) return post(text, isForItem(session))
    await answerForm(session, answer, request)
    if (pictures.length > 0) await post('', false)
  }
  const post = async (text: string, answersItem: boolean): Promise<void> => {
    if (request && request.kind !== 'question' && answersItem) assertRead(session)
    const images = pictures.length > 0 ? await Promise.all(pictures.map(base64Of)) : undefined
    const content = [text, ...(images ?? [])].join()
    if (last.current.content !== content) last.current = { content, clientId: nanoid() }
    const message = { text: text.trim() ? text : 'See the picture.', images, clientId: last.current.clientId }
    await bide().send({ session: session.id, ...message, seen: answersItem ? inView(session) : NOTHING })
    markSent(session.id, text)
    dropPictures(pictures)
    last.current.content = ''
  }
  const send = async (event: Event): Promise<void> => {
    event.preventDefault()
    if (isSending || isEmpty) return
    field.current?.focus()
    setSending(true)
    await attempt(() => deliver(draft.value))
    setSending(false)
  }
  const begin = (): void => void (begunWith(session.id).value = inView(session) ?? NOTHING)
  const attach = (files: File[]): void => {
    // A picture alone neither answers nor denies a request.
    if (draft.value.trim() === '') begunWith(session.id).value = (!request && inView(session)) || NOTHING
    attachPictures(session.id, files)
  }
  const takeFiles = (event: Event, carried: DataTransfer | null): void => {
    if (!carried?.files.length) return
    event.preventDefault()
    attach([...carried.files])
  }
  const asks = request ?? /question|permission/.test((session.inbox ?? session.snoozed)?.reason ?? '')
  return (
    <form
      class="message-box"
      onSubmit={send}
      onPaste={(event) => takeFiles(event, event.clipboardData)}
      onDrop={(event) => takeFiles(event, event.dataTransfer)}
      onDragOver={(event) => event.dataTransfer?.types.includes('Files') && event.preventDefault()}
    >
      <PictureTray session={session.id} />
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
      {session.capabilities.images && <PictureButton take={attach} />}
      <button class="primary" disabled={isEmpty} aria-busy={isSending}>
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
