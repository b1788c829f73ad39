import { createHmac, timingSafeEqual } from 'node:crypto'
import { messageOf } from '../../actors/contract/bide-error.js'
import type { Notification } from '../../actors/contract/views.js'
import type { Core } from '../../actors/extension.js'
import { type Channel, ChannelError, type Message, pauseAfter } from './channel-port.js'
import { oneLine, type Progress, type Sheet } from './draw-need.js'
import { type ChannelRecord, newSecret } from './phone-file.js'

/** Of the posts that are over. A reply to an older one no longer finds its session. */
const KEPT_POSTS = 500
/** Past this, only a demand is queued. A session has few of those at once. */
const MAX_QUEUED = 1000

/** One message to the user, as it should now read. */
export interface Post {
  id: string
  order: number
  session: string | null
  /** Its need, for as long as that stands. */
  subject: string | null
  /** The inbox item that a reply to it was written for. */
  seen?: string | undefined
  sheet: Sheet
  progress: Progress
  /** Counts its changes. A button is good for one round. */
  round: number
  /** Its buttons have gone, and its footer says why. */
  isClosed: boolean
  /** The service's name for it, once that has it. */
  ref: string | null
  /** The service does not have this round yet. */
  isOwed: boolean
  /** What attention is told of, if the first attempt fails. */
  notification?: Notification | undefined
}

interface Surroundings {
  core: Core
  service: string
  channel: Channel
  record(): ChannelRecord
  closing: AbortSignal
  report(error: unknown): void
  delayed(notification: Notification): void
}

/** A channel's messages, on disk. It brings the service up to date with them, one at a time, for as long as that takes. */
export class PostQueue {
  /** Why the last attempt failed. */
  problem: string | null = null
  /** Oldest first. */
  readonly #posts = new Map<string, Post>()
  readonly #at: Surroundings
  #order = 0
  #failures = 0
  #attempt: Promise<void> | undefined
  #pause: { cancel(): void; isAsked: boolean } | undefined

  constructor(surroundings: Surroundings) {
    this.#at = surroundings
    const { core, service, closing } = surroundings
    const stored = [...core.store.scan({ prefix: ['phone', service, 'post'] })].flatMap(({ key, value }): Post[] => {
      try {
        return [JSON.parse(value)]
      } catch {
        core.problem(`The stored message ${key.join('/')} cannot be read, and was dropped.`)
        void this.#write(String(key.at(-1)), null)
        return []
      }
    })
    for (const post of stored.sort((first, second) => first.order - second.order)) this.#posts.set(post.id, post)
    this.#order = stored.at(-1)?.order ?? 0
    closing.addEventListener('abort', () => this.#pause?.cancel())
  }

  get all(): Post[] {
    return [...this.#posts.values()]
  }

  get queued(): number {
    return this.all.filter(({ isOwed }) => isOwed).length || Number(this.#attempt !== undefined)
  }

  /** Resolves when the attempt under way, if any, has ended. */
  async idle(): Promise<void> {
    await this.#attempt
  }

  /** Resolves once it is on disk. */
  async add(given: Pick<Post, 'session' | 'subject' | 'sheet'> & Partial<Post>): Promise<void> {
    if (given.sheet.urgency !== 'demand' && this.queued >= MAX_QUEUED) return
    const over = this.all.filter(({ subject, isOwed }) => subject === null && !isOwed)
    const dropped = over.slice(0, -KEPT_POSTS).map(({ id }) => this.#write(id, null))
    const fresh = { progress: { answers: {}, ticked: [] }, round: 0, isClosed: false, ref: null, isOwed: true }
    const post = { ...fresh, id: newSecret().slice(0, 12), order: ++this.#order, ...given }
    await Promise.all([...dropped, this.#write(post.id, post)])
    this.deliver()
  }

  /** Its old buttons are void from here on. */
  async redraw(id: string, sheet: Sheet, more: Partial<Post>): Promise<void> {
    const post = this.#posts.get(id)
    if (!post) return
    await this.#write(id, { ...post, ...more, sheet, round: post.round + 1, isOwed: true })
    this.deliver()
  }

  /** Takes its buttons away, and says why. One that is closed already keeps its footer. */
  async close(id: string, outcome: string, more: Partial<Post> = {}): Promise<void> {
    const post = this.#posts.get(id)
    if (!post) return
    if (post.isClosed) return this.#write(id, { ...post, ...more })
    const sheet: Sheet = { ...post.sheet, buttons: [], link: null, footer: oneLine(outcome), urgency: 'quiet' }
    return this.redraw(id, sheet, { ...more, isClosed: true })
  }

  /** Leaves none of a deleted session's words. Its posts stay, so that a reply to one reaches no other session. */
  blank(session: string): void {
    const words = { title: 'A deleted session', text: '', footer: '', isVerbatim: false }
    const sheet: Sheet = { ...words, urgency: 'quiet', link: null, buttons: [] }
    const blanked = {
      sheet,
      progress: { answers: {}, ticked: [] },
      subject: null,
      isClosed: true,
      notification: undefined,
    }
    for (const post of this.all) {
      if (post.session !== session) continue
      const isOwed = post.isOwed || (!post.isClosed && post.sheet.buttons.length > 0)
      void this.#write(post.id, { ...post, ...blanked, isOwed, round: post.round + Number(isOwed) })
    }
    this.deliver()
  }

  /** Nothing for a key that Bide did not make. Of one that it made, `button` is there only while it is good. */
  readKey(key: string): { post?: Post | undefined; button?: Sheet['buttons'][number] | undefined } | undefined {
    const [, id = '', round = '', index = ''] = /^(\w{12})\.(\d{1,6})\.(\d\d?)\.[\w-]{22}$/.exec(key) ?? []
    if (!id || !timingSafeEqual(Buffer.from(key), Buffer.from(this.#keyOf(id, round, index)))) return undefined
    const post = this.#posts.get(id)
    return { post, button: post?.round === Number(round) ? post.sheet.buttons[Number(index)] : undefined }
  }

  /** The service is there again, so a pause that it did not ask for is over. */
  hurry(): void {
    if (this.#pause?.isAsked) return
    this.#pause?.cancel()
    this.#pause = undefined
    this.deliver()
  }

  deliver(): void {
    if (this.#attempt || this.#pause || this.#at.closing.aborted) return
    const owed = this.all.filter(({ isOwed }) => isOwed)
    const post = owed.find(({ sheet }) => sheet.urgency === 'demand') ?? owed[0]
    if (!post) return
    const attempt = this.#send(post).then(() => {
      this.#attempt = undefined
      this.deliver()
    })
    this.#attempt = this.#at.core.track(attempt)
  }

  async #send(post: Post): Promise<void> {
    const { channel, closing } = this.#at
    let { ref } = post
    try {
      // What was settled before it went out is never sent.
      if (ref !== null) await channel.edit(ref, this.#messageOf(post))
      else if (!post.isClosed) ref = await channel.send(this.#messageOf(post))
      this.#failures = 0
      this.problem = null
    } catch (error) {
      if (closing.aborted) return
      if (!(error instanceof ChannelError && error.kind === 'rejected')) return this.#putOff(error)
      // An edit is rejected when the user has deleted the message, or it reads so already.
      if (ref === null) {
        this.#at.report(new ChannelError(`"${post.sheet.title}" was not delivered: ${error.message}`, 'lasting'))
        if (post.notification) this.#at.delayed(post.notification)
      }
    }
    const now = this.#posts.get(post.id)
    if (now) await this.#write(post.id, { ...now, ref, isOwed: now.round !== post.round, notification: undefined })
  }

  #putOff(error: unknown): void {
    const { core, report, delayed } = this.#at
    const isAsked = error instanceof ChannelError && error.retryAfterMs !== undefined
    this.problem = messageOf(error)
    report(error)
    for (const { notification, ...post } of this.all) {
      if (!notification || isAsked) continue
      delayed(notification)
      void this.#write(post.id, post)
    }
    const cancel = core.clock.at(core.clock.now() + pauseAfter(error, ++this.#failures), () => {
      this.#pause = undefined
      this.deliver()
    })
    this.#pause = { cancel, isAsked }
  }

  #messageOf({ id, round, sheet }: Post): Message {
    const buttons = sheet.buttons.map(({ label, isMinor }, at) => ({ label, isMinor, key: this.#keyOf(id, round, at) }))
    return { ...sheet, id, to: this.#at.record().user?.id ?? null, buttons }
  }

  #keyOf(...parts: (string | number)[]): string {
    const name = parts.join('.')
    return `${name}.${createHmac('sha256', this.#at.record().secret).update(name).digest('base64url').slice(0, 22)}`
  }

  /** It never rejects: a failing store must not silence a question. */
  async #write(id: string, post: Post | null): Promise<void> {
    const { core, service, closing } = this.#at
    if (closing.aborted) return
    if (post) this.#posts.set(id, post)
    else this.#posts.delete(id)
    try {
      await core.track(
        core.store.commit([{ key: ['phone', service, 'post', id], value: post && JSON.stringify(post) }]),
      )
    } catch (error) {
      core.problem(
        `A message for ${service} could not be stored, so a restart may lose or repeat it: ${messageOf(error)}`,
      )
    }
  }
}
