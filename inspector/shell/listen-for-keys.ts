const TYPED_INTO = 'textarea, select, input:not([type=radio], [type=checkbox], [type=range])'
const MAY_REPEAT = new Set(['J', 'K', '[', ']'])

/** A key presses or focuses the control that declares it in `aria-keyshortcuts`, so a key can do only what the page shows. */
export function listenForKeys(): void {
  addEventListener('keydown', (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector('dialog[open]')) return
    if (event.target instanceof HTMLElement && event.target.matches(TYPED_INTO)) {
      if (event.key === 'Escape') event.target.blur()
      return
    }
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
  })
}
