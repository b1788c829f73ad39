import { effect, signal } from '@preact/signals'
import type { BideEvent } from 'bide/client'
import { nanoid } from 'nanoid'
import { NEED_KINDS } from '../../src/detect/need-kinds.js'
import { needs } from './live-sessions.js'
import { previewOf } from '../widgets/phrases.js'
import { bide, connection, isDevice, onEvent } from './daemon-link.js'
import { hrefOf } from './route.js'

type Signal = Extract<BideEvent, { type: 'attention' }>['signal']

/** How long the daemon believes a report of focus. */
const FOCUS_LASTS_MS = 180_000
const REPORT_EVERY_MS = 30_000

const current = signal<Signal>(null)
let notifiedId: string | undefined
let shown: Notification | undefined

/** Tells the daemon when the user is here, and shows its signal in the tab's title and as a notification. */
export function followAttention(): void {
  reportFocus()
  onEvent((event) => {
    if (event.type !== 'attention') return
    if (event.signal?.id !== notifiedId) notify(event.signal)
    notifiedId = event.signal?.id
    current.value = event.signal
  })
  // The daemon repeats a signal that still stands to a client that comes back, but not a withdrawal.
  connection.subscribe((state) => state !== 'open' && (current.value = null))
  addEventListener('focus', () => shown?.close())
  effect(() => {
    const count = needs.value.length
    const signalled = current.value
    const mark = signalled?.level === 'demand' ? '●' : '○'
    const lead = signalled ? `${mark} ${NEED_KINDS[signalled.about].title}: ${signalled.sessionName} · ` : ''
    // A tab in the background that has lost the daemon must not look like one with nothing to tell.
    const away = connection.value === 'reconnecting' || connection.value === 'refused' ? 'Not connected · ' : ''
    document.title = `${count > 0 ? `(${count}) ` : ''}${away}${lead}Bide`
  })
}

/** Only input renews focus, so that a window left in front of an empty chair does not silence a question. */
function reportFocus(): void {
  const client = `console-${nanoid()}`
  let reportedAt = 0
  let inputAt = Date.now()
  const isInFront = (): boolean => document.hasFocus() && !document.hidden
  const report = (focused = isInFront()): void => {
    if (connection.peek() !== 'open' || isDevice.peek()) return
    reportedAt = focused ? Date.now() : 0
    bide()
      .focus({ client, focused })
      .catch(() => (reportedAt = 0))
  }
  for (const name of ['focus', 'blur', 'visibilitychange']) addEventListener(name, () => report())
  addEventListener('pagehide', () => report(false))
  const onInput = (): void => {
    inputAt = Date.now()
    if (inputAt - reportedAt > REPORT_EVERY_MS && isInFront()) report()
  }
  for (const name of ['keydown', 'pointerdown', 'pointermove', 'wheel'])
    addEventListener(name, onInput, { passive: true })
  // A restarted daemon has forgotten the focus, and one that was out of reach has missed its loss.
  connection.subscribe(() => report(isInFront() && Date.now() - inputAt < FOCUS_LASTS_MS))
}

function notify(signalled: Signal): void {
  shown?.close()
  if (!signalled || !('Notification' in window) || Notification.permission !== 'granted') return
  try {
    shown = new Notification(`${NEED_KINDS[signalled.about].title}: ${signalled.sessionName}`, {
      body: previewOf(signalled.about, signalled.text),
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
