import type { Bide } from '../../actors/contract/api.js'
import { messageOf } from '../../actors/contract/bide-error.js'
import type { Row, SessionView } from '../../actors/contract/views.js'
import type { ConnectionState } from './channel.js'
import type { Client } from './client-of.js'
import { LiveSessionList } from './live-session-list.js'
import { LiveTranscript } from './live-transcript.js'
import { type Need, needsOf } from './needs-of.js'

/** It is never changed, and each of its parts stays the same object until that part changes. */
export interface StoreSnapshot {
  /** Newest first. */
  sessions: readonly SessionView[]
  /** Items, cards and countdowns, the most urgent first. */
  inbox: readonly Need[]
  /** The newest rows of each open transcript, from its first page on. Earlier ones remain if the first `seq` is above 1. */
  transcripts: Readonly<Record<string, readonly Row[]>>
  /** How much of `sessions` has arrived. A first screen needs only `newest`; an empty inbox can be believed from `inbox` on. */
  loaded: 'nothing' | 'newest' | 'inbox' | 'all'
  /** Unless it is `open`, all the rest may be out of date. */
  connection: ConnectionState
  /** Why the last fetch failed. It is made again when the connection returns. */
  error: string | null
}

/** No method needs a `this`, so they can be handed to `useSyncExternalStore` as they are. */
export interface UiStore {
  /** Calls the listener after each change. Returns its cancel. */
  subscribe(this: void, listener: () => void): () => void
  getSnapshot(this: void): StoreSnapshot
  /** Keeps a session's rows in `transcripts`, until everyone who opened it has called what this returns. */
  openTranscript(this: void, session: string): () => void
  /** Adds the page before an open transcript's first row, or with `all` every row back to its start. */
  loadEarlier(this: void, session: string, options?: { all?: boolean }): Promise<void>
  /** Stops following. The supervisor or client stays open. */
  close(this: void): void
}

/** Keeps the sessions, the inbox and open transcripts of a supervisor or a client current, for a UI to draw. */
export function createStore(
  bide: Pick<Bide, 'subscribe' | 'list' | 'transcript'> & Partial<Pick<Client, 'connection' | 'onConnection'>>,
): UiStore {
  const listeners = new Set<() => void>()
  const open = new Map<string, { transcript: LiveTranscript; readers: Set<object> }>()
  const sessions = new LiveSessionList(bide, () => change({}))
  let snapshot: StoreSnapshot = {
    sessions: sessions.all,
    inbox: [],
    transcripts: {},
    loaded: sessions.loaded,
    connection: bide.connection ?? 'open',
    error: null,
  }

  function change(part: Partial<StoreSnapshot>): void {
    snapshot = { ...snapshot, ...part }
    for (const listener of listeners) listener()
  }

  /** The lists are made only when they are asked for, so a UI that draws 20 times a second sorts no more often. */
  function getSnapshot(): StoreSnapshot {
    if (snapshot.sessions !== sessions.all)
      snapshot = { ...snapshot, sessions: sessions.all, inbox: needsOf(sessions.all), loaded: sessions.loaded }
    return snapshot
  }

  function showTranscripts(): void {
    const shown = [...open].flatMap(([session, { transcript }]) =>
      transcript.rows ? [[session, transcript.rows]] : [],
    )
    change({ transcripts: Object.fromEntries(shown) })
  }

  const parts = (): (LiveSessionList | LiveTranscript)[] => [
    sessions,
    ...[...open.values()].map((one) => one.transcript),
  ]
  const load = (part: LiveSessionList | LiveTranscript): void =>
    void part.load().catch((error: unknown) => parts().includes(part) && change({ error: messageOf(error) }))

  const cancels = [
    bide.subscribe((event) => {
      for (const part of parts()) part.take(event)
      if (event.type === 'snapshot') parts().forEach(load)
    }),
    bide.onConnection?.((connection) => {
      change({ connection, error: null })
      if (connection === 'open') parts().forEach(load)
    }),
  ]

  return {
    getSnapshot,
    subscribe(listener) {
      const own = (): void => listener()
      listeners.add(own)
      return () => void listeners.delete(own)
    },
    openTranscript(session) {
      const entry = open.get(session) ?? {
        transcript: new LiveTranscript(bide, session, showTranscripts),
        readers: new Set(),
      }
      const reader = {}
      open.set(session, entry)
      entry.readers.add(reader)
      load(entry.transcript)
      return () => {
        if (!entry.readers.delete(reader) || entry.readers.size > 0) return
        open.delete(session)
        showTranscripts()
      }
    },
    loadEarlier: async (session, { all = false } = {}) => open.get(session)?.transcript.loadEarlier(all),
    close() {
      for (const cancel of cancels) cancel?.()
      change({ connection: 'closed' })
      listeners.clear()
    },
  }
}
