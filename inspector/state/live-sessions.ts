import { computed, effect, signal } from '@preact/signals'
import { createStore, type SessionView } from 'bide/client'
import { bide, connection, onEvent } from './daemon-link.js'
import { attempt, toast } from './toast.js'

/** A burst of commits sorts and draws the lists only this often. */
const DRAW_EVERY_MS = 50

/** It exists before the connection does, and shares the page's one subscription. */
export const store = createStore({
  subscribe: onEvent,
  list: (params) => bide().list(params),
  transcript: (params) => bide().transcript(params),
  onConnection: (listener) => connection.subscribe((state) => listener(state === 'open' ? state : 'reconnecting')),
})

const snapshot = signal(store.getSnapshot())
const list = computed(() => snapshot.value.sessions)
const error = computed(() => snapshot.value.error)

export const loaded = computed(() => snapshot.value.loaded)
export const needs = computed(() => snapshot.value.inbox)
export const transcripts = computed(() => snapshot.value.transcripts)
export const sessions = computed<ReadonlyMap<string, SessionView>>(
  () => new Map(list.value.map((session) => [session.id, session])),
)

/** The rows are drawn by the time that it resolves, so that the caller can scroll to one. */
export async function loadEarlier(session: string, options?: { all: boolean }): Promise<void> {
  await attempt(() => store.loadEarlier(session, options))
  snapshot.value = store.getSnapshot()
}

export function followSessions(): void {
  let [isPausing, isDue] = [false, false]
  store.subscribe(function draw() {
    isDue = isPausing
    if (isPausing) return
    isPausing = true
    setTimeout(() => {
      isPausing = false
      if (isDue) draw()
    }, DRAW_EVERY_MS)
    snapshot.value = store.getSnapshot()
  })
  effect(() => {
    if (error.value && connection.peek() === 'open') toast.value = { kind: 'error', text: error.value }
  })
}
