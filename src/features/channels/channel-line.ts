import { setMaxListeners } from 'node:events'
import { messageOf } from '../../actors/contract/bide-error.js'
import type { ChannelView } from '../../actors/contract/phone.js'
import type { Notification, SessionView } from '../../actors/contract/views.js'
import type { Core } from '../../actors/extension.js'
import { printable } from '../../io/printable.js'
import { pause } from '../../io/system-clock.js'
import { type Channel, ChannelError, type Heard, pauseAfter, type Service } from './channel-port.js'
import { cutToFit, drawNeed, type Need, oneLine, type Progress, type Sheet } from './draw-need.js'
import type { ChannelRecord, PhoneFile } from './phone-file.js'
import { type Post, PostQueue } from './post-queue.js'

/** Twice what a service hands over at once, and so can hand over again. */
const REMEMBERED_IDS = 200
const GONE = 'This has been answered or replaced.'
const TEST = 'test'

interface Surroundings {
  core: Core
  file: PhoneFile
  linkTo(session: string): string | null
  log(text: string): void
  delayed(notification: Notification): void
}

/** One channel at work: what it shows of the sessions, and its connection for the way back. */
export class ChannelLine {
  readonly channel: Channel
  readonly posts: PostQueue
  /** The posts whose answer is under way. It is left to that to close them. */
  readonly answering = new Set<string>()
  readonly #closer = new AbortController()
  readonly closing: AbortSignal = this.#closer.signal
  readonly #at: Surroundings
  #deafness: string | null = null
  #reported: string | undefined

  constructor(
    readonly name: string,
    service: Service,
    surroundings: Surroundings,
  ) {
    const { core, delayed } = (this.#at = surroundings)
    const { closing } = this
    setMaxListeners(0, closing)
    const channel = (this.channel = service.open(this.record.account, closing))
    const report = (error: unknown): void => this.#report(error)
    this.posts = new PostQueue({ core, service: name, channel, closing, delayed, report, record: () => this.record })
  }

  get record(): ChannelRecord {
    const record = this.#at.file.now.channels[this.name]
    if (!record) throw new Error(`The ${this.name} channel has been removed.`)
    return record
  }

  /** It knows whom to send to. */
  get isPaired(): boolean {
    return this.record.code === null || this.record.user !== null
  }

  change(changed: Partial<ChannelRecord>): void {
    this.#at.file.change(({ channels }) => (channels[this.name] = { ...this.record, ...changed }))
  }

  async view(check = false): Promise<ChannelView> {
    const { account, user, testedAt } = this.record
    const state = !this.isPaired ? 'unpaired' : testedAt === null ? 'untested' : 'ready'
    const found = check ? await this.channel.check().then(() => null, messageOf) : null
    const problem = found ?? this.posts.problem ?? this.#deafness
    const server = new URL(account.server).host
    return { service: this.name, server, state, user: user?.name ?? null, testedAt, queued: this.posts.queued, problem }
  }

  draw(session: string, need: Need, progress: Progress = { answers: {}, ticked: [] }): Sheet {
    return drawNeed(need, progress, this.channel, this.#at.linkTo(session))
  }

  /** Posts a need, unless it has been. */
  async show(session: string, need: Need, more: Partial<Post> = {}): Promise<void> {
    const { subject, seen } = need
    if (!this.isPaired || this.posts.all.some((post) => post.subject === subject)) return
    await this.posts.add({ session, subject, seen, sheet: this.draw(session, need, more.progress), ...more })
  }

  /** Posts a need at the foot of the conversation, in place of its earlier post. */
  async showAgain(session: string, need: Need, more: Partial<Post> = {}): Promise<void> {
    const earlier = this.posts.all.filter(({ subject }) => subject === need.subject)
    const closed = earlier.map(({ id }) => this.posts.close(id, 'See below.', { subject: null, seen: undefined }))
    await Promise.all([...closed, this.show(session, need, more)])
  }

  /** Posts something that has no button. A reply to it goes to `session`. */
  note(title: string, text = '', session: string | null = null, more: Partial<Sheet> = {}): Promise<void> {
    const shown = { title: oneLine(title), text: cutToFit(printable(text).trim(), this.channel) }
    const sheet: Sheet = { ...shown, isVerbatim: false, footer: '', urgency: 'quiet', link: null, buttons: [], ...more }
    return this.posts.add({ session, subject: sheet.buttons.length > 0 ? TEST : null, sheet })
  }

  async test(): Promise<void> {
    for (const { id, subject } of this.posts.all)
      if (subject === TEST) await this.posts.close(id, 'See below.', { subject: null })
    const buttons: Sheet['buttons'] = [{ does: 'prove', label: 'It works', isMinor: false }]
    await this.note('Bide can reach you', 'Press the button to prove the way back.', null, { urgency: 'news', buttons })
  }

  /** Closes each post of a session whose need no longer stands. */
  review(session: SessionView['id'], standing: () => Need[]): void {
    const own = this.posts.all.filter((post) => post.session === session && post.subject !== null)
    const subjects = own.length > 0 ? standing().map(({ subject }) => subject) : []
    for (const { id, subject, sheet, seen } of own) {
      if (subjects.some((each) => each === subject) || this.answering.has(id)) continue
      // A late reply to a demand is refused, since it answers what is no longer asked. One to news is only a message.
      const over = { subject: null, seen: sheet.urgency === 'demand' ? seen : undefined }
      void this.posts.close(id, sheet.urgency === 'quiet' ? 'This is over.' : GONE, over)
    }
  }

  /** Hands `hear` all that comes, once each, and connects again after any failure. What it rejects comes again. */
  async listen(hear: (heard: Heard) => Promise<void>): Promise<void> {
    const { core } = this.#at
    const key = ['phone', this.name, 'heard']
    let ids = core.store.get(key)?.split(' ') ?? []
    let failures = 0
    const hearOnce = async (heard: Heard): Promise<void> => {
      if (ids.includes(heard.id)) return
      await hear(heard)
      this.closing.throwIfAborted()
      ids = [...ids.slice(1 - REMEMBERED_IDS), heard.id]
      await core.store.commit([{ key, value: ids.join(' ') }])
    }
    while (!this.closing.aborted) {
      let connectedAt = Infinity
      const connected = (): void => {
        if (this.#deafness !== null) this.posts.hurry()
        this.#deafness = null
        connectedAt = Math.min(connectedAt, core.clock.now())
      }
      try {
        await this.channel.listen({ last: ids.at(-1), hear: hearOnce, connected })
      } catch (error) {
        if (this.closing.aborted) return
        // Two pollers of one bot each connect before the other ends them, so only a connection that lasted counts.
        failures = core.clock.now() - connectedAt > pauseAfter(null, Infinity) ? 1 : failures + 1
        this.#deafness = messageOf(error)
        this.#report(error)
        await pause(core.clock, pauseAfter(error, failures), this.closing)
      }
    }
  }

  close(): void {
    this.#closer.abort()
  }

  /** A laptop loses its network every day, so only what needs the user is a problem. */
  #report(error: unknown): void {
    const text = `The ${this.name} channel: ${messageOf(error)}`
    if (error instanceof ChannelError && error.kind === 'lasting') this.#at.core.problem(text)
    else if (text !== this.#reported) this.#at.log(text)
    this.#reported = text
  }
}
