import { messageOf } from '../../actors/contract/bide-error.js'
import type { Choice, SessionView } from '../../actors/contract/views.js'
import type { AllowRule } from '../../detect/allow-rule.js'
import type { FoldOptions } from '../../detect/transcript-entry.js'
import type { Client } from '../../ui-bridge/client/client-of.js'
import { createStore, type StoreSnapshot, type UiStore } from '../../ui-bridge/client/create-store.js'
import { keyOf, type Need, needsOf } from '../../ui-bridge/client/needs-of.js'
import { ReadingGuard } from '../../ui-bridge/client/reading-guard.js'
import { listed } from '../../ui-bridge/client/standing.js'
import { describeRule } from '../text/rule-text.js'

/** A row of the board. One of the inbox is its need, and a session's has that session's first. */
export interface Place {
  key: string
  session: SessionView
  need: Need | undefined
  isInInbox: boolean
}

export interface Menu {
  title: string
  options: { label: string; run(): void }[]
  /** At first none is chosen, so that a stray Enter does nothing. */
  at: number
}

/** The transcript that is open. While it is scrolled `back` by some lines, rows after `lastSeq` do not move it. */
interface Opened {
  session: string
  back: number
  lastSeq: number
  isWhole: boolean
  folding?: FoldOptions
  close(): void
}

const AWAY = 'Bide is not connected, so nothing was done. Try again once it is back.'
const NOTE_MS = 6000

const nameOf = (need: Need): string => `${need.session.id} ${keyOf(need)}`

/** What `bide top` has chosen, opened and shown. */
export class Board {
  readonly store: UiStore
  readonly bide: Client
  readonly redraw: () => void
  filter = ''
  menu: Menu | undefined
  opened: Opened | undefined
  showsHelp = false
  /** The session that is being written to, which the cursor does not leave. */
  pinned: string | undefined
  /** The text of the need in view: its first line on screen, how many fit, and whether its last has been there. */
  reading = { name: '', top: 0, room: 0, reachedEnd: false }
  readonly #guard = new ReadingGuard(() => performance.now())
  #cursor = { key: '', at: 0 }
  #note = { text: '', until: 0 }
  #listed: { sessions: unknown; filter: string; places: Place[] } | undefined

  constructor(bide: Client, redraw: () => void) {
    this.bide = bide
    this.redraw = redraw
    this.store = createStore(bide)
    this.store.subscribe(redraw)
  }

  get snapshot(): StoreSnapshot {
    return this.store.getSnapshot()
  }

  /** The inbox, which no filter hides, and then the sessions. */
  get places(): Place[] {
    const { sessions, inbox } = this.snapshot
    if (this.#listed?.sessions !== sessions || this.#listed.filter !== this.filter) {
      const needs = inbox.map((need) => ({ key: need.key, session: need.session, need, isInInbox: true }))
      this.#listed = {
        sessions,
        filter: this.filter,
        places: [...needs, ...listed(sessions, this.filter).map(placeOf)],
      }
    }
    return this.#listed.places
  }

  /** It stays whatever arrives. When an item leaves, the one that takes its place is chosen. */
  get current(): Place | undefined {
    const { places, snapshot } = this
    const chosen = this.opened ? undefined : places.find(({ key }) => key === this.#cursor.key)
    const kept = snapshot.sessions.find(({ id }) => id === (this.opened?.session ?? this.pinned))
    if (kept && chosen?.session !== kept) return places.find(({ key }) => key === kept.id) ?? placeOf(kept)
    if (this.opened) this.leaveTranscript()
    const place = chosen ?? (this.#cursor.at < snapshot.inbox.length ? places[this.#cursor.at] : places[0])
    // With an empty inbox the cursor only rests on a session, so that the next item to arrive opens.
    const isFixed = chosen ?? (place?.isInInbox && snapshot.loaded !== 'newest')
    this.#cursor = place && isFixed ? { key: place.key, at: places.indexOf(place) } : { key: '', at: 0 }
    return place
  }

  /** With no place, the cursor goes back to the head of the inbox. */
  choose(place?: Place): void {
    this.#cursor = { key: place?.key ?? '', at: place ? Math.max(0, this.places.indexOf(place)) : 0 }
  }

  move(by: number): void {
    const places = this.opened ? this.places.filter(({ isInInbox }) => !isInInbox) : this.places
    const { current } = this
    const next = places[places.findIndex((place) => place === current) + by]
    if (!next) return
    this.choose(next)
    if (this.opened) this.openTranscript(next.session.id)
  }

  openTranscript(session: string): void {
    this.leaveTranscript()
    const close = this.store.openTranscript(session)
    const opened: Opened = (this.opened = { session, back: 0, lastSeq: Infinity, isWhole: false, close })
    void this.attempt(async () => (opened.folding = (await this.bide.settings({ session })).values))
  }

  leaveTranscript(): void {
    this.opened?.close()
    this.opened = undefined
  }

  scrollTranscript(linesBack: number): void {
    const { opened } = this
    if (!opened) return
    if (opened.back === 0) opened.lastSeq = this.snapshot.transcripts[opened.session]?.at(-1)?.seq ?? Infinity
    opened.back = Math.max(0, opened.back + linesBack)
  }

  /** Each drawing says which need it has put in view, if any, and `where`, which changes if that has moved. */
  shows(need: Need | undefined, where?: string): void {
    const name = need ? nameOf(need) : ''
    const before = this.reading.name
    if (name !== before) {
      this.#guard.hide(before, { isGone: before !== '' && !this.snapshot.inbox.some((it) => nameOf(it) === before) })
      // A question stands at the end of its reply.
      const isReply = need?.kind === 'item' && need.item.detail !== 'plan' && need.session.requests.length === 0
      const top = isReply && need.item.reason === 'question' ? Infinity : 0
      this.reading = { name, top, room: 0, reachedEnd: false }
    }
    if (need) this.#guard.show(name, where)
  }

  isInView(need: Need): boolean {
    return this.reading.name === nameOf(need)
  }

  /** Why the need takes no answer at this instant. */
  refusal(need: Need): string | undefined {
    return this.#guard.refusal(nameOf(need))
  }

  get note(): string {
    return performance.now() < this.#note.until ? this.#note.text : ''
  }

  say(text: string): void {
    this.#note = { text, until: performance.now() + NOTE_MS }
    this.redraw()
  }

  /** Says why, if it fails. While the daemon is away it is refused: the client would keep it until nobody means it. */
  async attempt(act: () => Promise<unknown>): Promise<boolean> {
    try {
      if (this.bide.connection !== 'open') throw new Error(AWAY)
      await act()
      return true
    } catch (error) {
      this.say(messageOf(error))
      return false
    } finally {
      this.redraw()
    }
  }

  /** A choice's params name the very item, so it cannot act on one that came later. */
  async take({ action, params }: Choice, needed: object = {}): Promise<void> {
    const call = this.bide[action] as (params: object) => Promise<{ text?: string } | null>
    const result = await call({ ...params, ...needed })
    if (action === 'alwaysAllow') this.say(`Always allowed ${describeRule(result as AllowRule)}`)
    else if (result?.text) this.say(result.text)
  }
}

/** A snoozed item is out of the inbox, and can still be answered at its session. */
function placeOf(session: SessionView): Place {
  const [need] = needsOf([{ ...session, inbox: session.inbox ?? session.snoozed }])
  return { key: session.id, session, need, isInInbox: false }
}
