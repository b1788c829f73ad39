import { toast } from '../state/toast.js'

const TYPED_INTO = 'textarea, select, input:not([type=radio], [type=checkbox], [type=range])'
const MAY_REPEAT = new Set(['J', 'K', '[', ']'])
const FIELD_LEFT = 'The field that you were typing in has left the page. Press Esc to use the keys again.'

/** A key presses or focuses the control that declares it in `aria-keyshortcuts`, so a key can do only what the page shows. */
export function listenForKeys(): void {
  const isStrayTyping = followTyping()
  addEventListener('keydown', (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector('dialog[open]')) return
    if (event.target instanceof HTMLElement && event.target.matches(TYPED_INTO)) {
      if (event.key === 'Escape') event.target.blur()
      return
    }
    if (isStrayTyping()) {
      event.preventDefault()
      toast.value = { kind: 'error', text: FIELD_LEFT }
    } else press(event)
  })
}

/**
 * An item can leave the inbox while its reply is typed. The rest of the sentence would then dismiss or approve the
 * next item, so it counts as typing until the user sends it, leaves the field or clicks.
 */
function followTyping(): () => boolean {
  let field: HTMLElement | null = null
  const end = (): void => {
    field = null
    if (toast.peek()?.text === FIELD_LEFT) toast.value = null
  }
  const onKey = ({ key, shiftKey, isComposing, target }: KeyboardEvent): void => {
    const isInField = target instanceof HTMLElement && target.matches(TYPED_INTO)
    const isSent = isInField && key === 'Enter' && !shiftKey && !isComposing
    if (isSent || key === 'Escape' || key === 'Tab') end()
    else if (isInField && !(target instanceof HTMLSelectElement)) field = target
  }
  addEventListener('keydown', onKey, { capture: true })
  addEventListener('pointerdown', end)
  addEventListener('hashchange', end)
  return () => field?.isConnected === false
}

function press(event: KeyboardEvent): void {
  const isLetter = /^[a-z]$/i.test(event.key)
  const name = isLetter ? `${event.shiftKey ? 'Shift+' : ''}${event.key.toUpperCase()}` : event.key
  if (event.repeat && !MAY_REPEAT.has(name)) return
  const control = [...document.querySelectorAll<HTMLElement>('[aria-keyshortcuts]')].find(
    (element) => element.getAttribute('aria-keyshortcuts') === name && element.checkVisibility(),
  )
  if (!control) return
  event.preventDefault()
  if (control.matches(TYPED_INTO)) control.focus()
  else control.click()
  if (control instanceof HTMLSelectElement) control.showPicker?.()
}
