import { BideError, messageOf } from '../../actors/contract/bide-error.js'
import { MAX_PAGE, type Params } from '../../actors/contract/params.js'
import type { ChannelInvitation, Front, Phone, PhoneView } from '../../actors/contract/phone.js'
import type { BideEvent, Notification, SessionView } from '../../actors/contract/views.js'
import type { Core, Extension } from '../../actors/extension.js'
import { NEED_KINDS } from '../../detect/need-kinds.js'
import { digestOf } from '../../io/digest.js'
import { waitAtMost } from '../../io/system-clock.js'
import { ChannelLine } from './channel-line.js'
import { ChannelError, type Service } from './channel-port.js'
import { type Need, needsOf } from './draw-need.js'
import { UserOnChannel } from './hear-user.js'
import { ntfy } from './ntfy.js'
import { PairedDevices } from './paired-devices.js'
import { CODE_LASTS_MS, newSecret, PhoneFile } from './phone-file.js'
import { RefusalLog } from './refusal-log.js'
import { telegram } from './telegram.js'

const SERVICES = new Map<string, Service>(Object.entries({ telegram, ntfy }))

/** What a message in flight is given when Bide closes. Cut short, it might be sent twice. */
const GRACE_MS = 3000
/** A shorter `wait` is over before anybody has read its card. */
const SHORTEST_SHOWN_WAIT_MS = 60_000

/** The user's phone: the chat channels, the paired browsers, and whether the user is away. */
class Channels implements Phone {
  readonly #lines = new Map<string, ChannelLine>()
  readonly #closer = new AbortController()
  readonly #file: PhoneFile
  readonly #refusals: RefusalLog
  readonly #devices: PairedDevices
  #attention: Parameters<Phone['listen']>[0] | undefined
  #front: Front | undefined
  #stopFollowing: (() => void) | undefined

  constructor(private readonly core: Core) {
    this.#file = new PhoneFile(core)
    this.#refusals = new RefusalLog(core, (text) => this.#front?.log?.(text))
    this.#devices = new PairedDevices(core, this.#file, this.#refusals)
  }

  isSet(): boolean {
    return [...this.#lines.values()].some(({ isPaired }) => isPaired)
  }

  isAway(): boolean {
    return this.#file.now.awaySince !== null
  }

  listen(listener: Parameters<Phone['listen']>[0]): void {
    this.#attention = listener
  }

  async add(notification: Notification): Promise<void> {
    const { sessionId, sessionName, about, level, text } = notification
    const view = this.isSet() ? this.core.view(sessionId) : undefined
    if (!view) return
    const needs = needsOf(view, this.core.clock.now()).filter((need) => need.about === about)
    const posted = [...this.#lines.values()].flatMap((line) => {
      if (needs.length > 0) return needs.map((need) => line.show(sessionId, need, { notification }))
      // The session has gone on already. A demand is then answered, but news is still news.
      const title = `${sessionName} ${NEED_KINDS[about].headline}`
      return level === 'news' && line.isPaired ? [line.note(title, text, sessionId, { urgency: 'news' })] : []
    })
    await Promise.all(posted)
  }

  extension(): Extension {
    const { core } = this
    const thenView =
      <Given>(act: (given: Given) => unknown) =>
      async (given: Given): Promise<PhoneView> => {
        await act(given)
        return this.#view()
      }
    let stopListening = (): void => {}
    return {
      actions: {
        phone: ({ check }) => this.#view(check),
        addChannel: (given) => this.#addChannel(given),
        testChannel: thenView(({ service }) => this.#test(service)),
        removeChannel: thenView(({ service }) => this.#remove(this.#line(service))),
        pair: (given) => this.#devices.invite(given, this.#front),
        revokeDevice: thenView(({ device }) => this.#devices.revoke(device)),
        away: thenView(({ on }) => this.#setAway(on)),
      },
      start: () => {
        this.#file.load()
        this.#refusals.load()
        for (const name of Object.keys(this.#file.now.channels)) this.#open(name)
        stopListening = core.onCommit((committed) => this.#lines.size > 0 && this.#follow(committed.view))
      },
      serve: (front) => {
        this.#front = front
        for (const line of this.#lines.values()) this.#hear(line)
      },
      erasing: (id) => {
        for (const { posts } of this.#lines.values()) posts.blank(id)
        return []
      },
      admit: (credential) => this.#devices.admit(credential, this.#front),
      secrets: () => Object.values(this.#file.now.channels).flatMap(({ account }) => account.token ?? []),
      close: async () => {
        stopListening()
        this.#stopFollowing?.()
        this.#closer.abort()
        const lines = [...this.#lines.values()]
        if (lines.length > 0) await waitAtMost(GRACE_MS, Promise.all(lines.map(({ posts }) => posts.idle())))
        for (const line of lines) line.close()
      },
    }
  }

  async #view(check?: boolean): Promise<PhoneView> {
    const channels = await Promise.all([...this.#lines.values()].map((line) => line.view(check)))
    return { away: this.isAway(), channels, devices: this.#devices.list(), refused: this.#refusals.latest }
  }

  #line(name: string): ChannelLine {
    const line = this.#lines.get(name)
    if (line) return line
    throw new BideError('not_found', `There is no ${name} channel; \`bide channel\` lists those that are set up.`)
  }

  async #addChannel({ service: name, token, server }: Params<'addChannel'>): Promise<ChannelInvitation> {
    const service = SERVICES.get(name)
    if (!service) {
      throw new BideError(
        'invalid_argument',
        `Bide knows no service "${name}"; choose ${[...SERVICES.keys()].join(' or ')}.`,
      )
    }
    // One whose set-up was left halfway is started afresh.
    if (this.#lines.get(name)?.record.testedAt) {
      throw new BideError(
        'refused',
        `The ${name} channel is set up; to start afresh, run \`bide channel remove ${name}\`.`,
      )
    }
    const { origin, pathname, username, password } = new URL(server ?? service.usualServer)
    if (username || password)
      throw new BideError('invalid_argument', "The server's address has a login in it; give a token instead.")
    const code = newSecret()
    const given = { server: `${origin}${pathname}`.replace(/\/+$/, ''), token: token?.trim(), code }
    const { account, link, steps } = await service.setUp(given, this.#closer.signal).catch((error: unknown) => {
      if (!(error instanceof ChannelError)) throw error
      throw new BideError(error.kind === 'passing' ? 'unreachable' : 'refused', error.message)
    })
    const earlier = this.#lines.get(name)
    if (earlier) await this.#remove(earlier)
    const addedAt = this.core.clock.now()
    const pairing = service.hasUsers
      ? { digest: digestOf(code), expiresAt: addedAt + CODE_LASTS_MS, isUsed: false }
      : null
    this.#file.change(({ channels }) => {
      channels[name] = { account, secret: newSecret(), addedAt, code: pairing, user: null, testedAt: null }
    })
    this.#open(name)
    const line = this.#line(name)
    this.#hear(line)
    if (line.isPaired) await line.test()
    return { link, steps: [...steps, 'Press the button of the test message.'], expiresAt: pairing?.expiresAt ?? null }
  }

  async #test(name: string): Promise<void> {
    const line = this.#line(name)
    if (!line.isPaired)
      throw new BideError('refused', `Nobody has paired with ${name}; run \`bide channel add ${name}\`.`)
    await line.test()
  }

  async #remove(line: ChannelLine): Promise<void> {
    const { store } = this.core
    this.#file.change(({ channels }) => delete channels[line.name])
    this.#lines.delete(line.name)
    line.close()
    // A scan sees only what is committed, and commits end in order.
    await store.commit([{ key: ['phone', line.name, 'heard'], value: null }])
    await store.commit([...store.scan({ prefix: ['phone', line.name] })].map(({ key }) => ({ key, value: null })))
  }

  async #setAway(on: boolean): Promise<void> {
    if (on === this.isAway()) return
    this.#file.change((draft) => (draft.awaySince = on ? this.core.clock.now() : null))
    if (!on) return
    this.#attention?.left()
    await this.#catchUp()
  }

  #open(name: string): void {
    const { core } = this
    const service = SERVICES.get(name)
    if (!service) return core.problem(`This version of Bide knows no ${name} channel, so nothing is sent there.`)
    const line = new ChannelLine(name, service, {
      core,
      file: this.#file,
      log: (text) => this.#front?.log?.(text),
      delayed: (notification) => this.#attention?.delayed(notification),
      linkTo: (session) => {
        const base = this.#file.now.consoleUrl ?? (this.#front?.url && `${this.#front.url}/`)
        return base ? `${base}#/session/${session}` : null
      },
    })
    this.#lines.set(name, line)
    for (const session of this.#shownSessions()) {
      const view = core.view(session)
      if (view) line.review(session, () => needsOf(view, core.clock.now()))
    }
    line.posts.deliver()
  }

  /** A supervisor that is only there for one command sends, but does not listen: an answer would start work that nobody watches. */
  #hear(line: ChannelLine): void {
    const bide = this.#front?.bide
    if (!bide) return
    const user = new UserOnChannel(this.core, line, this.#refusals, bide)
    void line.listen((heard) => user.hear(heard))
    this.#stopFollowing ??= bide.subscribe((event) => this.#take(event))
  }

  /** This host's own commits have been followed already. The rest are of the fleet. */
  #take(event: BideEvent): void {
    if (event.type === 'session' && !this.core.context(event.session.id)) this.#follow(event.session)
    if (event.type === 'removed') for (const line of this.#lines.values()) line.review(event.id, () => [])
    if (event.type !== 'snapshot') return
    this.core.track(this.#catchUp()).catch((error: unknown) => {
      if (!this.#closer.signal.aborted) this.core.problem(`The phone may lack some of the inbox: ${messageOf(error)}`)
    })
  }

  #shownSessions(): Set<string> {
    const posts = [...this.#lines.values()].flatMap((line) => line.posts.all)
    return new Set(posts.flatMap(({ session, subject }) => (session !== null && subject !== null ? session : [])))
  }

  /** Looks at all that may have changed unseen. */
  async #catchUp(): Promise<void> {
    const bide = this.#front?.bide
    if (!bide || !this.isSet()) return
    for (const session of this.#shownSessions()) {
      const view = await bide.get({ session }).catch((error: unknown) => {
        if (!(error instanceof BideError && error.code === 'unknown_session')) throw error
      })
      if (view) this.#follow(view)
      else for (const line of this.#lines.values()) line.review(session, () => [])
    }
    for (let cursor: string | null | undefined; cursor !== null;) {
      const page: Awaited<ReturnType<typeof bide.list>> = await bide.list({ inbox: true, cursor, limit: MAX_PAGE })
      for (const view of page.items) this.#follow(view)
      cursor = page.next
    }
  }

  #follow(view: SessionView): void {
    const needs = needsOf(view, this.core.clock.now())
    for (const line of this.#lines.values()) {
      line.review(view.id, () => needs)
      for (const need of needs) if (this.#goesOut(view, need, line)) void line.show(view.id, need)
    }
  }

  /** Whether a need goes out with no word from attention, which knows only this host's items and cards, and only new ones. */
  #goesOut(view: SessionView, { about, urgency, raisedAt }: Need, line: ChannelLine): boolean {
    const { awaySince } = this.#file.now
    const isRemote = awaySince !== null || view.origin === 'remote'
    if (about === 'hold') return false
    if (about === 'countdown') return isRemote
    if (about === 'wait') {
      const { dueAt = 0, startedAt = 0 } = view.waitCall ?? {}
      return isRemote && line.channel.takesReplies && dueAt - startedAt >= SHORTEST_SHOWN_WAIT_MS
    }
    if (this.core.context(view.id)) return urgency === 'demand' && awaySince !== null
    const since = Math.max(line.record.addedAt, view.origin === 'remote' ? 0 : (awaySince ?? Infinity))
    return urgency === 'demand' || raisedAt >= since
  }
}

/** The extension, and what attention needs of it. */
export function channels(core: Core): Extension & { phone: Phone } {
  const phone = new Channels(core)
  return { ...phone.extension(), phone }
}
