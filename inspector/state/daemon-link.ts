import { signal } from '@preact/signals'
import { BideError, type BideEvent, type Client, connect } from 'bide/client'
import { remembered } from './remembered.js'

const tokenInAddress = (): string | null => new URLSearchParams(location.hash.slice(1)).get('token')

/** Moves the token out of the address bar and the tab's history, where a screenshot or a copied link would carry it. */
export function takeToken(): string | null {
  // A signed-in address pasted into an open tab changes only the hash, which loads nothing by itself.
  addEventListener('hashchange', () => tokenInAddress() !== null && location.reload())
  const token = tokenInAddress()
  if (token === null) return remembered.get('token')
  history.replaceState(null, '', location.pathname)
  return token
}

const RETRY_MS = 2000

export const connection = signal<'connecting' | 'open' | 'reconnecting' | 'refused'>('connecting')
/** Why the daemon turned this tab away. */
export const refusal = signal<BideError | null>(null)

/** This browser is a paired device, which the daemon lets do less. What it would refuse is not drawn. */
export const isDevice = signal(false)

const listeners = new Set<(event: BideEvent) => void>()
let client: Client | undefined

const AWAY = 'Bide is not connected, so nothing was done. Try again once it is back.'

/** While the daemon is away every action is refused. The client would keep it for later, when nobody means it any more. */
export function bide(): Client {
  if (client && connection.peek() === 'open') return client
  const refuseAction = (): Promise<never> => Promise.reject(new BideError('unreachable', AWAY))
  return new Proxy({} as Client, { get: (_, name) => (name === 'watchSteps' ? client?.watchSteps : refuseAction) })
}

/** Every part of the page shares one subscription. Returns its cancel. */
export function onEvent(listener: (event: BideEvent) => void): () => void {
  listeners.add(listener)
  return () => void listeners.delete(listener)
}

export function openConnection(token: string | null): void {
  if (!token) return refuse()
  isDevice.value = /^(?:pair|device)-/.test(token)
  connect({ url: location.origin + location.pathname, token }).then(
    (opened) => follow(opened, opened.credential ?? token),
    (error: unknown) => {
      // A pairing link that is opened a second time is spent, and the browser that it paired is still signed in.
      const earlier = token.startsWith('pair-') && remembered.get('token')
      if (earlier && error instanceof BideError && error.code === 'unauthorized') return openConnection(earlier)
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
