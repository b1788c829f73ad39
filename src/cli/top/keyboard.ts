import { decodeKittyPrintable, matchesKey, parseKey } from '@mariozechner/pi-tui'
import type { Choice } from '../../actors/contract/views.js'
import { shortcutOf, SNOOZE_MINUTES, warningOf } from '../../ui-bridge/client/choice-manners.js'
import { LONE_KEY_MS, TypingGuard } from '../../ui-bridge/client/reading-guard.js'
import type { Board, Menu, Place } from './board.js'
import type { Composer } from './composer.js'

/** A key that does something as the screen now stands. One with a label is drawn under the item. */
export interface Binding {
  key: string
  label?: string
  /** It approves, denies or dismisses. */
  answers?: boolean
  /** Why it would do nothing if it were pressed now. */
  refusal?: string | undefined
  run(): void
}

interface Outside {
  quit(): void
  repaint(): void
  create(prompt: string): Promise<{ id: string }>
}

/** A terminal does not say that a key is held down, but no finger presses one twice in this time. */
const REPEAT_MS = 100
const PAGE_LINES = 10

/** These have a key or a field of their own, or need a form or a terminal that the board has not. */
const NOT_IN_MENU: Choice['action'][] = ['send', 'answer', 'schedule', 'takeover']
/** Saying no, or not now, does not need the whole text to have been read. */
const GRANTS_NOTHING: Choice['action'][] = ['deny', 'dismiss', 'snooze', 'answer', 'keepWaiting', 'checkIn']

const STILL_TYPING = 'That looked like typing, so no key ran. Pause first, or press r to write.'
const MORE_BELOW = 'There is more of it below, so nothing was done. Read on with Space, then answer.'

/** What each key does on the board, and whether it was meant as a key at all. */
export class Keyboard {
  readonly #board: Board
  readonly #composer: Composer
  readonly #outside: Outside
  readonly #typing = new TypingGuard(() => performance.now())
  #last = { key: '', at: -Infinity }
  /** A key that runs only if it stands alone. One that is pressed `again` may be the first repeat of a held key. */
  #waiting: { key: string; again: boolean; timer: NodeJS.Timeout } | undefined

  constructor(board: Board, composer: Composer, outside: Outside) {
    this.#board = board
    this.#composer = composer
    this.#outside = outside
  }

  take(data: string): void {
    const key = nameOf(data)
    const board = this.#board
    if (key === 'ctrl+c') this.#outside.quit()
    else if (key === 'ctrl+l') this.#outside.repaint()
    else if (key === 'escape') this.#escape()
    else if (this.#composer.isOpen) {
      this.#typing.typed()
      this.#composer.type(data)
    } else if (board.showsHelp) board.showsHelp = false
    else if (board.menu) this.#inMenu(board.menu, key)
    else this.#onBoard(key)
  }

  /** The keys for the item and the session in view. */
  bindingsOf(place: Place): Binding[] {
    const { session, need } = place
    const { choices = [] } = session
    const own = need?.choices ?? choices.filter(({ action }) => action === 'checkIn')
    const keyed = own.flatMap((choice) => {
      const shortcut = withCapital(shortcutOf(choice, own)?.toLowerCase() ?? '')
      const key = choice.needs === 'until' ? 'z' : choice.action === 'abort' ? 'X' : shortcut
      const refusal = this.#refusal(place, choice)
      const run = (): void => this.#choose(place, choice)
      return key ? [{ choice, key, label: choice.label, answers: shortcut !== '', refusal, run }] : []
    })
    const rest = [...own, ...choices.filter((choice) => isOnSession(choice, place) && !own.includes(choice))].filter(
      (choice) => !NOT_IN_MENU.includes(choice.action) && !keyed.some((binding) => binding.choice === choice),
    )
    const options = rest.map((choice) => ({ label: choice.label, run: () => this.#chooseIfRead(place, choice) }))
    const named = new Set(
      rest.filter((it) => own.includes(it)).map((it) => (it.action === 'alwaysAllow' ? 'Always allow' : it.label)),
    )
    const write = { key: 'r', label: need ? 'Reply' : 'Write', run: () => this.#composer.write(place) }
    const open = { key: 'o', label: 'Open', run: () => this.#board.openTranscript(session.id) }
    return [
      ...keyed,
      ...this.#formBindings(place),
      ...(choices.some(({ action }) => action === 'send') ? [write] : []),
      ...(this.#board.opened ? [] : [open, { key: 'enter', run: open.run }]),
      { key: '.', label: `${[...named, 'More'].join(', ')}…`, run: () => this.#offer(session.name, options) },
    ]
  }

  #formBindings({ session, need }: Place): Binding[] {
    const [request] = session.requests
    if (need?.kind !== 'item' || !request?.questions?.length) return []
    const { questions } = request
    const form = this.#composer.formOf(session, request)
    const step = (by: number) => () => void (form.at = (form.at + by + questions.length) % questions.length)
    const picks = (questions[form.at]?.choices ?? []).map(({ label }, at) => ({
      key: `${at + 1}`,
      run: () => this.#composer.pick(session, request, label),
    }))
    const steps = [
      { key: 'tab', label: 'Next question', run: step(1) },
      { key: 'shift+tab', run: step(-1) },
    ]
    return questions.length > 1 ? [...picks, ...steps] : picks
  }

  #anywhere(): Record<string, () => void> {
    const [board, composer] = [this.#board, this.#composer]
    const { opened, reading } = board
    const page = (by: number) => () => void (reading.top += by * Math.max(1, reading.room - 1))
    const scroll = (lines: number) => () => board.scrollTranscript(lines)
    const move = (by: number) => () => board.move(by)
    const toSessions = (): void => board.choose(board.places.find(({ isInInbox }) => !isInInbox))
    const create = async (prompt: string): Promise<void> =>
      board.openTranscript((await this.#outside.create(prompt)).id)
    const filter = (text: string): void => ((board.filter = text), toSessions())
    return {
      j: move(1),
      k: move(-1),
      down: opened ? scroll(-1) : move(1),
      up: opened ? scroll(1) : move(-1),
      space: page(1),
      b: page(-1),
      pageDown: opened ? scroll(-PAGE_LINES) : page(1),
      pageUp: opened ? scroll(PAGE_LINES) : page(-1),
      end: scroll(-Infinity),
      f: () => void (opened && (opened.isWhole = !opened.isWhole)),
      i: () => (board.leaveTranscript(), board.choose()),
      s: () => (board.leaveTranscript(), toSessions()),
      n: () => composer.ask({ label: `New session in ${process.cwd()}`, submit: create }),
      '/': () => (board.leaveTranscript(), composer.ask({ label: 'Filter', text: board.filter, onChange: filter })),
      '?': () => void (board.showsHelp = true),
      q: () => this.#outside.quit(),
    }
  }

  /** The key is bound to the item that was in view when it was pressed, however late it runs. */
  #onBoard(key: string): void {
    const board = this.#board
    const { current } = board
    const anywhere = this.#anywhere()[key]
    const binding: Binding | undefined =
      (current && this.bindingsOf(current).find((each) => each.key === key)) ?? (anywhere && { key, run: anywhere })
    const answers = binding?.answers === true
    const again = answers && key === this.#last.key
    const isHeld = again && performance.now() - this.#last.at < REPEAT_MS
    this.#last = { key, at: performance.now() }
    if (isHeld && this.#waiting?.again) this.#forget()
    if (isHeld || (answers && key === this.#waiting?.key)) return
    const isCharacter = key.length <= 1 || key === 'space' || key === 'enter'
    if (this.#waiting && isCharacter) this.#typing.typed()
    this.#forget()
    const reading = isCharacter ? this.#typing.read({ answers }) : 'shortcut'
    if (reading === 'typing') return board.say(STILL_TYPING)
    if (!binding) return void (isCharacter && this.#typing.typed())
    const press = (): void => {
      this.#forget()
      if (isCharacter) this.#typing.commanded()
      board.say(binding.refusal ?? '')
      if (!binding.refusal) binding.run()
    }
    if (reading === 'shortcut' && !again) press()
    else this.#waiting = { key, again, timer: setTimeout(press, reading === 'doubtful' ? LONE_KEY_MS : REPEAT_MS) }
  }

  #forget(): void {
    clearTimeout(this.#waiting?.timer)
    this.#waiting = undefined
  }

  /** Undoes the innermost thing. An empty field does not stand between it and the message that was just sent. */
  #escape(): void {
    const [board, composer] = [this.#board, this.#composer]
    const { current } = board
    const unread = current && composer.unreadOf(current.session)
    this.#forget()
    this.#typing.commanded()
    board.say('')
    if (board.showsHelp) board.showsHelp = false
    else if (board.menu) board.menu = undefined
    else if (composer.prompt || (composer.isOpen && (!unread || composer.editor.getText() !== ''))) composer.close()
    else if (unread) void board.attempt(() => composer.takeBack(current, unread))
    else if (board.opened) board.leaveTranscript()
    else board.filter = ''
  }

  #offer(title: string, options: Menu['options']): void {
    this.#board.menu = { title, options, at: -1 }
  }

  #inMenu(menu: Menu, key: string): void {
    const to = { j: menu.at + 1, down: menu.at + 1, k: menu.at - 1, up: menu.at - 1 }[key] ?? Number.parseInt(key) - 1
    if (menu.options[to]) menu.at = to
    if (!Number.isNaN(to)) return
    this.#board.menu = undefined
    if (key === 'enter') menu.options[menu.at]?.run()
    else this.#typing.typed()
  }

  #refusal({ need }: Place, choice: Choice): string | undefined {
    if (!need?.choices.includes(choice) || choice.action === 'abort') return undefined
    const isUnread = !this.#board.reading.reachedEnd && !GRANTS_NOTHING.includes(choice.action)
    return this.#board.refusal(need) ?? (isUnread ? MORE_BELOW : undefined)
  }

  #chooseIfRead(place: Place, choice: Choice): void {
    const refusal = this.#refusal(place, choice)
    if (refusal) this.#board.say(refusal)
    else this.#choose(place, choice)
  }

  /** Asks for what the choice needs, and takes it. */
  #choose(place: Place, choice: Choice): void {
    const board = this.#board
    const { label, needs } = choice
    const title = `${place.session.name}: ${label}`
    const warning = warningOf(choice, place.session)
    const take = (needed?: object): void => void board.attempt(() => board.take(choice, needed))
    const snoozes = Object.entries(SNOOZE_MINUTES).map(([span, minutes]) => ({
      label: span,
      run: () => take({ until: Date.now() + minutes * 60_000 }),
    }))
    if (needs === 'answers') void this.#composer.answer(place)
    else if (needs === 'until') this.#offer(title, snoozes)
    else if (needs)
      this.#composer.ask({ label: `${title} (${needs})`, submit: (it) => board.take(choice, { [needs]: it }) })
    else if (warning) this.#offer(`${title}? ${warning}`, [{ label, run: take }])
    else take()
  }
}

const withCapital = (key: string): string => key.replace(/^shift\+(.)$/, (_, it: string) => it.toUpperCase())

/** A character as it is typed, or a name such as `enter`. Empty for a paste. */
function nameOf(data: string): string {
  // `parseKey` does not know the End of tmux and screen.
  if (matchesKey(data, 'end')) return 'end'
  return withCapital(decodeKittyPrintable(data)?.trim() || (parseKey(data) ?? ''))
}

/** A choice that names an item or a card is offered only with that in view. */
function isOnSession({ action, params }: Choice, { session, need }: Place): boolean {
  if (action === 'unsnooze') return true
  if ('card' in params || 'id' in params || session.cards.some(({ id }) => id === params['request'])) return false
  return !('seen' in params) || need?.kind === 'item' || !(session.inbox ?? session.snoozed)
}
