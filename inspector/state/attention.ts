import { effect, signal } from '@preact/signals'
import { nanoid } from 'nanoid'
import { needs } from '../inbox/needs.js'
import { ABOUT } from '../parts/words.js'
import type { BideEvent } from 'bide/client'
import { bide, connection, onEvent } from './connection.js'
import { hrefOf } from './route.js'

type Signal = Extract<BideEvent, { type: 'attention' }>['signal']

/** The daemon believes a report of focus for 3 minutes. */
const REPORT_EVERY_MS = 30_000
const NOTIFICATION_CHARS = 200

const current = signal<Signal>(null)
let shown: Notification | undefined

/** Tells the daemon when the user is here, and shows its signal in the tab's title and as a notification. */
export function followAttention(): void {
  reportFocus()
  onEvent((event) => {
    if (event.type !== 'attention') return
    if (event.signal?.id !== current.peek()?.id) notify(event.signal)
    current.value = event.signal
  })
  effect(() => {
    const count = needs.value.length
    const signalled = current.value
    const mark = signalled?.level === 'demand' ? '●' : '○'
    const lead = signalled ? `${mark} ${ABOUT[signalled.about]}: ${signalled.sessionName} · ` : ''
    document.title = `${count > 0 ? `(${count}) ` : ''}${lead}Bide`
  })
}

/** Only input renews focus, so that a window left in front of an empty chair does not silence a question. */
function reportFocus(): void {
  const client = `console-${nanoid()}`
  let reportedAt = 0
  const report = (focused = document.hasFocus() && !document.hidden): void => {
    if (connection.peek() !== 'open') return
    reportedAt = Date.now()
    bide()
      .focus({ client, focused })
      .catch(() => (reportedAt = 0))
  }
  for (const name of ['focus', 'blur', 'visibilitychange']) addEventListener(name, () => report())
  addEventListener('pagehide', () => report(false))
  for (const name of ['keydown', 'pointerdown', 'pointermove', 'wheel']) {
    addEventListener(name, () => Date.now() - reportedAt > REPORT_EVERY_MS && report(), { passive: true })
  }
  effect(() => void (connection.value === 'open' && reportedAt === 0 && report()))
}

function notify(signalled: Signal): void {
  shown?.close()
  if (!signalled || !('Notification' in window) || Notification.permission !== 'granted') return
  try {
    shown = new Notification(`${ABOUT[signalled.about]}: ${signalled.sessionName}`, {
      body: signalled.text.slice(-NOTIFICATION_CHARS),
      // Several open tabs then show one notification.
      tag: signalled.id,
      requireInteraction: signalled.level === 'demand',
    })
    shown.addEventListener('click', () => {
      location.hash = hrefOf('session', signalled.sessionId)
      focus()
    })
  } catch {
    // Chrome on Android allows notifications only from a service worker. The title still shows the signal.
  }
}
