import { computed, signal } from '@preact/signals'
import type { SessionView } from 'bide/client'
import { bide, onEvent } from './daemon-link.js'
import { attempt } from './toast.js'

const PAGE = 500
/** A burst of commits sorts and draws the lists only this often. */
const PUBLISH_EVERY_MS = 50

const byId = new Map<string, SessionView>()
const version = signal(0)
/** The sessions heard of since the last snapshot. An event is newer than a page of the list that crossed it. */
let heard = new Set<string>()

/** How much has arrived: the first screen needs only `newest`, and an empty inbox is believed only from `inbox` on. */
export const loaded = signal<'nothing' | 'newest' | 'inbox' | 'all'>('nothing')

export const sessions = computed<ReadonlyMap<string, SessionView>>(() => {
  void version.value
  return new Map(byId)
})

export function followSessions(): void {
  onEvent((event) => {
    if (event.type === 'snapshot') {
      heard = new Set()
      add(event.sessions.items)
      if (loaded.peek() === 'nothing') loaded.value = 'newest'
      if (event.sessions.next === null) finish()
      else void attempt(() => loadRest(event.sessions.next ?? undefined))
    } else if (event.type === 'session') {
      heard.add(event.session.id)
      byId.set(event.session.id, event.session)
      publish()
    } else if (event.type === 'removed') {
      heard.add(event.id)
      byId.delete(event.id)
      publish()
    }
  })
}

/** An old session's question must not wait behind thousands that need nobody, so the inbox is fetched first. */
async function loadRest(cursor: string | undefined): Promise<void> {
  const mine = heard
  for (const query of [{ inbox: true }, { cursor }]) {
    let next: string | null | undefined = query.cursor
    while (next !== null) {
      const page = await bide().list({ ...query, cursor: next, limit: PAGE })
      if (heard !== mine) return
      add(page.items)
      next = page.next
    }
    loaded.value = 'inbox'
  }
  finish()
}

function add(page: SessionView[]): void {
  for (const session of page) {
    if (!heard.has(session.id)) byId.set(session.id, session)
    heard.add(session.id)
  }
  version.value++
}

function finish(): void {
  for (const id of byId.keys()) if (!heard.has(id)) byId.delete(id)
  version.value++
  loaded.value = 'all'
}

let publishedAt = 0
let timer: ReturnType<typeof setTimeout> | undefined

function publish(): void {
  clearTimeout(timer)
  const waitMs = publishedAt + PUBLISH_EVERY_MS - performance.now()
  if (waitMs > 0) timer = setTimeout(publish, waitMs)
  else {
    version.value++
    publishedAt = performance.now()
  }
}
