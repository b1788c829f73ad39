import type { Editor } from '@mariozechner/pi-tui'
import { nanoid } from 'nanoid'
import type { Request } from '../../actors/contract/engine.js'
import type { Choice, SessionView } from '../../actors/contract/views.js'
import { NOTHING_SEEN } from '../../machines/session/model.js'
import { answersOf, answerTo, type FilledForm, tick } from '../../ui-bridge/client/answers-of.js'
import { plainText } from '../text/terminal-text.js'
import type { Board, Place } from './board.js'

interface Draft {
  name: string
  text: string
  /** The key of the item that was in view when it was begun. */
  begunWith: string
  /** The message that it was taken back from. The daemon keeps that as a draft until this one is sent. */
  takenFrom?: string
  /** The same text after a failure must not be delivered twice. */
  tried?: { text: string; clientId: string }
}

/** A line that is asked for, such as a filter or a new name. */
interface Prompt {
  label: string
  text?: string
  onChange?(text: string): void
  /** The field stays open unless it succeeds. */
  submit?(text: string): Promise<unknown>
}

/** Of a form's questions, the keys act on the one `at`. */
type Form = FilledForm & { request: string; at: number }

const choiceOf = ({ choices = [] }: SessionView, action: Choice['action']): Choice | undefined =>
  choices.find((choice) => choice.action === action)

const itemOf = ({ need }: Place): string => (need?.kind === 'item' ? need.item.key : NOTHING_SEEN)

/** The board's one field, with each session's draft and form. */
export class Composer {
  readonly editor: Editor
  prompt: Prompt | undefined
  readonly #board: Board
  readonly #drafts = new Map<string, Draft>()
  readonly #forms = new Map<string, Form>()

  constructor(board: Board, editor: Editor) {
    this.#board = board
    this.editor = editor
    editor.onSubmit = (text) => void (this.prompt ? this.#submit(this.prompt, text) : this.#send(text))
  }

  get isOpen(): boolean {
    return this.prompt !== undefined || this.#board.pinned !== undefined
  }

  draftOf({ id, name }: SessionView): Draft {
    const draft = this.#drafts.get(id) ?? { name, text: '', begunWith: NOTHING_SEEN }
    this.#drafts.set(id, draft)
    return draft
  }

  formOf({ id }: SessionView, request: Request): Form {
    const kept = this.#forms.get(id)
    const form =
      kept?.request === request.id ? kept : { request: request.id, at: 0, picked: new Map(), typed: new Map() }
    this.#forms.set(id, form)
    return form
  }

  unsent(): [name: string, text: string][] {
    return [...this.#drafts.values()].filter(({ text }) => text.trim()).map(({ name, text }) => [name, text])
  }

  /** Whether the draft was begun with the item that is now in view. If not, it neither answers nor denies that. */
  isForItem(place: Place): boolean {
    const { inbox, snoozed } = place.session
    const key = (inbox ?? snoozed)?.key ?? NOTHING_SEEN
    return itemOf(place) === key && this.draftOf(place.session).begunWith === key
  }

  ask(prompt: Prompt): void {
    this.prompt = prompt
    this.editor.setText(prompt.text ?? '')
  }

  write(place: Place): void {
    const draft = this.draftOf(place.session)
    if (draft.text === '')
      draft.begunWith = place.need && this.#board.isInView(place.need) ? itemOf(place) : NOTHING_SEEN
    this.#board.choose(place)
    this.#board.pinned = place.session.id
    this.editor.setText(draft.text)
  }

  close(): void {
    this.prompt = this.#board.pinned = undefined
  }

  type(data: string): void {
    const place = this.#addressee()
    const draft = place && this.draftOf(place.session)
    if (place?.need && draft?.text === '' && !this.#board.refusal(place.need)) draft.begunWith = itemOf(place)
    this.editor.handleInput(data)
    if (draft && this.#board.pinned) draft.text = this.editor.getExpandedText()
    this.prompt?.onChange?.(this.editor.getExpandedText())
  }

  /** The choice that takes back the user's last unread message. */
  unreadOf({ mailbox, choices = [] }: SessionView): Choice | undefined {
    const unread = mailbox.filter(({ from, state }) => from === 'user' && state !== 'draft')
    return choices.findLast(
      ({ action, params }) => action === 'unsend' && unread.some(({ id }) => id === params['message']),
    )
  }

  async takeBack(place: Place, { params }: Choice): Promise<void> {
    const { id, text } = await this.#board.bide.unsend({ session: place.session.id, message: `${params['message']}` })
    Object.assign(this.draftOf(place.session), { begunWith: NOTHING_SEEN, takenFrom: id })
    this.#putBack(place, plainText(text))
  }

  pick(session: SessionView, request: Request, label: string): void {
    const form = this.formOf(session, request)
    const question = request.questions?.[form.at]
    if (!question) return
    tick(form, question, label, !question.multiple || !form.picked.get(question.id)?.includes(label))
    if (!question.multiple) form.at = Math.min(form.at + 1, (request.questions?.length ?? 1) - 1)
  }

  /** Sends the form, with the draft as its note. */
  answer(place: Place): Promise<void> {
    return this.#deliver(place, this.isForItem(place) ? this.draftOf(place.session).text.trim() : '', true)
  }

  #addressee(): Place | undefined {
    const { current, pinned } = this.#board
    return !this.prompt && current?.session.id === pinned ? current : undefined
  }

  #putBack(place: Place, text: string): void {
    const draft = this.draftOf(place.session)
    draft.text = [text, draft.text].filter(Boolean).join('\n')
    if (!this.isOpen || this.#board.pinned === place.session.id) this.write(place)
  }

  async #submit(prompt: Prompt, text: string): Promise<void> {
    this.close()
    const { submit } = prompt
    if (submit && text && !(await this.#board.attempt(() => submit(text)))) this.ask({ ...prompt, text })
  }

  async #send(text: string): Promise<void> {
    const place = this.#addressee()
    if (!place) return (this.close(), this.#board.say('That session has gone, so nothing was sent.'))
    if (text === '') return
    if (!this.#board.opened) this.close()
    const [request] = place.session.requests
    const isForItem = this.isForItem(place)
    if (request && isForItem && this.#fillIn(place.session, request, text)) return
    return this.#deliver(place, text, isForItem)
  }

  /** In a form of several questions, a text is the answer to the one in view, unless that has one. */
  #fillIn(session: SessionView, request: Request, text: string): boolean {
    const { questions = [] } = request
    const form = this.formOf(session, request)
    const question = questions[form.at]
    if (!question || questions.length === 1 || form.picked.get(question.id)?.length) return false
    form.typed.set(question.id, text)
    form.at = Math.min(form.at + 1, questions.length - 1)
    this.draftOf(session).text = ''
    this.close()
    return true
  }

  async #deliver(place: Place, text: string, isForItem: boolean): Promise<void> {
    const board = this.#board
    const { session, need } = place
    const [draft, [request], answer] = [this.draftOf(session), session.requests, choiceOf(session, 'answer')]
    const post = (words: string, seen: string): Promise<unknown> => {
      const tried = (draft.tried = draft.tried?.text === words ? draft.tried : { text: words, clientId: nanoid() })
      return board.bide.send({ session: session.id, ...tried, seen })
    }
    if (text) draft.text = ''
    const isSent = await board.attempt(async () => {
      if (!request || !need || !isForItem) return post(text, isForItem ? itemOf(place) : NOTHING_SEEN)
      const refusal = request.kind !== 'question' && board.refusal(need)
      if (refusal) throw new Error(refusal)
      if (!answer) return post(text, itemOf(place))
      const form = this.formOf(session, request)
      const { answers, left } = answersOf(form, request, text)
      const open = request.questions?.filter((each) => !each.optional && !answerTo(form, each)).length ?? 0
      if (open > (text ? 1 : 0)) throw new Error('Each question needs an answer.')
      await board.take(answer, { answers })
      return left && post(left, NOTHING_SEEN)
    })
    if (!isSent && text) this.#putBack(place, text)
    if (!isSent || !text) return
    const message = draft.takenFrom
    draft.tried = draft.takenFrom = undefined
    // Another client may have discarded it already.
    if (message) await board.bide.unsend({ session: session.id, message }).catch(() => {})
  }
}
