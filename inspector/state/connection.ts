import { signal } from '@preact/signals'
import { BideError, connect, type BideEvent, type Client } from 'bide/client'
import { remembered } from './remembered.js'

const RETRY_MS = 2000

export const connection = signal<'connecting' | 'open' | 'reconnecting' | 'refused'>('connecting')
/** Why the daemon turned this tab away. */
export const refusal = signal<BideError | null>(null)

const listeners = new Set<(event: BideEvent) => void>()
let client: Client | undefined

export function bide(): Client {
  if (!client) throw new BideError('unreachable', 'The page has not reached Bide yet; try again in a moment.')
  return client
}

/** Every part of the page shares one subscription. Returns its cancel. */
export function onEvent(listener: (event: BideEvent) => void): () => void {
  listeners.add(listener)
  return () => void listeners.delete(listener)
}

export function openConnection(token: string | null): void {
  if (!token) return refuse()
  connect({ url: location.origin + location.pathname, token }).then(
    (opened) => follow(opened, token),
    (error: unknown) => {
      if (error instanceof BideError && ['unauthorized', 'version_mismatch'].includes(error.code)) return refuse(error)
      // The client reconnects by itself only once it has been connected.
      connection.value = 'reconnecting'
      setTimeout(() => openConnection(token), RETRY_MS)
    },
  )
}

function follow(opened: Client, token: string): void {
  // Only now, so that a stale link does not sign this browser out.
  remembered.set('token', token)
  client = opened
  opened.onConnection((state, error) => (state === 'closed' ? refuse(error) : (connection.value = state)))
  opened.subscribe((event) => listeners.forEach((listener) => listener(event)))
  connection.value = 'open'
}

function refuse(error?: BideError): void {
  refusal.value = error ?? null
  connection.value = 'refused'
}
