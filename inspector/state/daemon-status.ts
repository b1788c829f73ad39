import { effect, signal } from '@preact/signals'
import type { Results, Settings } from 'bide/client'
import { bide, connection, onEvent } from './daemon-link.js'

const HEALTH_EVERY_MS = 15_000
const TICK_MS = 1000

export const health = signal<Results['status'] | null>(null)
export const settings = signal<Settings | null>(null)

const skewMs = signal(0)

/** The daemon's time, so that a countdown is right on a phone whose own clock is not. */
export const daemonTime = (): number => Date.now() + skewMs.value

/** Changes once a second. Read it in the smallest part that shows a time. */
export const tick = signal(0)

export function followDaemon(): void {
  setInterval(() => tick.value++, TICK_MS)
  onEvent((event) => event.type === 'settings' && (settings.value = event.settings))
  effect(() => {
    if (connection.value !== 'open') return undefined
    // These fail only with the connection, which the banner reports, and are asked again when it is back.
    const refresh = (): void => void readHealth().catch(() => {})
    readSettings().catch(() => {})
    refresh()
    const timer = setInterval(refresh, HEALTH_EVERY_MS)
    return () => clearInterval(timer)
  })
}

async function readSettings(): Promise<void> {
  settings.value = (await bide().settings()).values
}

export async function readHealth(): Promise<void> {
  const status = await bide().status()
  const measuredMs = status.now - Date.now()
  // Less than a tick is only the time that the answer took, and following it would make countdowns stutter.
  if (Math.abs(measuredMs - skewMs.peek()) > TICK_MS) skewMs.value = measuredMs
  health.value = status
}
