import { ALREADY_ANSWERED, LONE_KEY_MS, OUT_OF_VIEW, TypingGuard } from '../../src/ui-bridge/client/reading-guard.js'
import { note, toast } from '../state/toast.js'

const TYPED_INTO = 'textarea, select, input:not([type=radio], [type=checkbox], [type=range])'
const MAY_REPEAT = new Set(['J', 'K', '[', ']'])
const ANSWERS = new Set(['Shift+A', 'Shift+D', 'W', 'C', 'E'])
const FIELD_LEFT = 'The field that you were typing in has left the page. Press Esc to use the keys again.'
const STILL_TYPING = 'That looked like typing, so no shortcut ran. Pause or press Esc to use the keys.'

/** A key presses or focuses the control that declares it in `aria-keyshortcuts`, so a key can do only what the page shows. */
export function listenForKeys(): void {
  const typing = new TypingGuard(() => performance.now())
  /** An item can leave the inbox while its reply is typed. The rest of that sentence is typing, however slowly it comes. */
  let unfinished: HTMLElement | null = null
  let doubtful: { name: string; timer: ReturnType<typeof setTimeout> } | null = null
  const forget = (): void => {
    clearTimeout(doubtful?.timer)
    unfinished = doubtful = null
    if ([FIELD_LEFT, STILL_TYPING].includes(toast.peek()?.text ?? '')) toast.value = null
  }

  function inField(field: HTMLElement, { key, shiftKey, isComposing }: KeyboardEvent): void {
    if (field instanceof HTMLSelectElement) return
    typing.typed()
    unfinished = key === 'Enter' && !shiftKey && !isComposing ? null : field
  }

  function onPage(event: KeyboardEvent): void {
    const name = nameOf(event)
    const control = controlOf(name)
    const isKnown = control !== undefined || ANSWERS.has(name)
    const isRepeat = (event.repeat && !MAY_REPEAT.has(name)) || name === doubtful?.name
    if (isRepeat) return
    if (doubtful) typing.typed()
    forget()
    const reading = typing.read({ answers: ANSWERS.has(name) })
    if (reading === 'typing') note(STILL_TYPING)
    // A space or Enter is for the button that has the focus, and so is any other key that means nothing here.
    else if (!isKnown) return void (event.key.length === 1 && event.key !== ' ' && typing.typed())
    else if (reading === 'shortcut') press(name, control)
    else {
      const alone = (): void => (forget(), typing.commanded(), press(name, control))
      doubtful = { name, timer: setTimeout(alone, LONE_KEY_MS) }
    }
    event.preventDefault()
  }

  addEventListener('keydown', (event) => {
    const field = event.target instanceof HTMLElement && event.target.matches(TYPED_INTO) ? event.target : null
    const isInDialog = document.querySelector('dialog[open]') !== null
    if (event.key === 'Escape' || event.key === 'Tab') {
      forget()
      typing.commanded()
      if (event.key === 'Escape' && !isInDialog) field?.blur()
    } else if (field) inField(field, event)
    else if (event.ctrlKey || event.metaKey || event.altKey || isInDialog) return
    else if (event.key.length > 1 && event.key !== 'Enter') return
    else if (unfinished?.isConnected === false) {
      event.preventDefault()
      toast.value = { kind: 'error', text: FIELD_LEFT }
    } else onPage(event)
  })
  addEventListener('pointerdown', () => (forget(), typing.pointed()))
  addEventListener('hashchange', () => (unfinished = null))
}

function nameOf({ key, shiftKey }: KeyboardEvent): string {
  return /^[a-z]$/i.test(key) ? `${shiftKey ? 'Shift+' : ''}${key.toUpperCase()}` : key
}

function controlOf(name: string): HTMLElement | undefined {
  return [...document.querySelectorAll<HTMLElement>('[aria-keyshortcuts]')].find(
    (element) => element.getAttribute('aria-keyshortcuts') === name && element.checkVisibility(),
  )
}

/** `control` is the one that the key meant when it was pressed. An item that took its place since has its own. */
function press(name: string, control: HTMLElement | undefined): void {
  if (!control) {
    // The open item has been scrolled so far that it is no longer in the page.
    if (document.querySelector('.need') && !document.querySelector('.need.is-open')) note(OUT_OF_VIEW)
  } else if (!control.isConnected) note(ANSWERS.has(name) ? ALREADY_ANSWERED : 'The page changed, so nothing was done.')
  else if (control.matches(TYPED_INTO)) control.focus()
  else control.click()
  if (control?.isConnected && control instanceof HTMLSelectElement) control.showPicker?.()
}
