import type { Bide, Results } from '../../actors/contract/api.js'
import { BideError, messageOf } from '../../actors/contract/bide-error.js'
import { MAX_PICTURE_BYTES } from '../../actors/contract/params.js'
import { NOTHING_SEEN } from '../../actors/contract/phone.js'
import type { Choice, SessionView } from '../../actors/contract/views.js'
import type { Core } from '../../actors/extension.js'
import { digestOf } from '../../io/digest.js'
import type { ChannelLine } from './channel-line.js'
import type { Heard } from './channel-port.js'
import { deviceScope } from './device-scope.js'
import { type Button, currentPart, nameOf, type Need, needsOf, SNOOZE_MS } from './draw-need.js'
import { faultOf } from './phone-file.js'
import type { Post } from './post-queue.js'
import type { RefusalLog } from './refusal-log.js'
import { transcribe } from './transcribe.js'

type Of<Kind> = Extract<Heard, { kind: Kind }>

/** A longer inbox would bury the conversation. */
const MAX_LISTED = 15
const LOOKED_AT = 200

const HELP = [
  'Reply to a message to write to its session, with text, a picture or a voice note.',
  '/inbox shows what needs you, and what each session waits for.',
].join('\n')

const RECEIPTS: Partial<Record<Results['send']['delivery'], string>> = {
  next_turn: ', which reads it when its turn ends',
  after_request: ', which reads it once you have answered its request',
  answer: ', as the answer to its request',
}

/** What the service must hand over again, because Bide could not keep it. */
const isRetried = (error: unknown): boolean =>
  error instanceof BideError && (error.code === 'store_failed' || error.code === 'closed')

/** Turns what comes from one channel into the choices that it names. */
export class UserOnChannel {
  readonly #bide: Bide

  constructor(
    private readonly core: Core,
    private readonly line: ChannelLine,
    private readonly refusals: RefusalLog,
    bide: Bide,
  ) {
    // A refusal is recorded below, whoever made it.
    this.#bide = deviceScope(bide, core.clock, () => {})
  }

  /** Resolves once what it led to is on disk. */
  async hear(heard: Heard): Promise<void> {
    const { line } = this
    if (heard.from?.id !== line.record.user?.id) return this.#meetStranger(heard)
    // Whoever has blocked a bot must unblock it to write.
    line.posts.hurry()
    try {
      if (heard.kind === 'press') await this.#press(heard)
      else if (heard.kind === 'message') await this.#reply(heard)
      else if (heard.name === 'inbox') await this.#listInbox()
      else if (heard.name === 'start' && heard.argument) throw new BideError('refused', 'You are paired already.')
      else await line.note('Bide', HELP)
    } catch (error) {
      if (isRetried(error) || line.closing.aborted) throw error
      this.#record(heard, messageOf(error))
      if (heard.kind === 'press' && heard.tell) await heard.tell(messageOf(error)).catch(() => {})
      else await line.note('That was not done', messageOf(error))
    }
  }

  #record({ from }: Heard, why: string): void {
    this.refusals.record(from ? `${from.name} (${from.id}) on ${this.line.name}` : this.line.name, why)
  }

  /** A stranger gets no answer, so the bot tells nobody that it is in use. */
  async #meetStranger(heard: Heard): Promise<void> {
    const { code } = this.line.record
    if (!code || heard.kind !== 'command' || heard.name !== 'start' || !heard.argument) {
      return this.#record(heard, 'Only the paired user is heard.')
    }
    const isRight = digestOf(heard.argument.trim()) === code.digest
    const fault = faultOf(isRight ? code : null, this.core.clock.now())
    if (fault) return this.#record(heard, `${fault}.`)
    this.line.change({ user: heard.from, code: { ...code, isUsed: true } })
    await this.line.test()
  }

  async #press(heard: Of<'press'>): Promise<void> {
    const found = this.line.posts.readKey(heard.key)
    // Whoever guesses must not be able to make the phone ring.
    if (!found) return this.#record(heard, 'That is the key of no button.')
    const { post, button } = found
    if (!post || !button) {
      throw new BideError('refused', 'That button has been used, or its item has gone, so it did nothing.')
    }
    const outcome = await this.#answering(post, () => this.#take(post, button))
    await heard.tell?.(outcome).catch(() => {})
  }

  async #take(post: Post, button: Button): Promise<string> {
    const { line, core } = this
    if (button.does === 'prove') {
      line.change({ testedAt: core.clock.now() })
      return this.#settle(post, '✓ The way back works.', { subject: null })
    }
    const need = await this.#needOf(post)
    if (!need) throw new BideError('refused', 'Its item has been answered or replaced, so that button did nothing.')
    if (button.does === 'choose') {
      const { choice, label } = button
      const result = await this.#choose(choice, choice.needs ? { until: Math.round(core.clock.now() + SNOOZE_MS) } : {})
      return this.#settle(
        post,
        choice.action === 'stopCommand' ? (result as Results['stopCommand']).text : `✓ ${label}`,
      )
    }
    const { value } = button
    const { answers, ticked } = post.progress
    const toggled = ticked.includes(value) ? ticked.filter((each) => each !== value) : [...ticked, value]
    const progress = button.does === 'tick' ? { answers, ticked: toggled } : await this.#answerPart(post, need, value)
    if (!progress) return this.#settle(post, `✓ ${[...Object.values(answers), value].join('; ')}`)
    await line.posts.redraw(post.id, line.draw(post.session ?? '', need, progress), { progress })
    return button.label
  }

  /** Answers the question if this was its last part, and otherwise resolves with how far it has come. */
  async #answerPart(post: Post, need: Need, value: string): Promise<Post['progress'] | undefined> {
    const answers = { ...post.progress.answers, [currentPart(need, post.progress)?.id ?? '']: value }
    const progress = { answers, ticked: [] }
    if (currentPart(need, progress)) return progress
    const choice = need.choices.find(({ needs }) => needs === 'answers')
    if (!choice) throw new BideError('refused', 'That question takes no answer from here.')
    await this.#choose(choice, { answers })
    return undefined
  }

  async #reply({ id, text: typed, replyTo, attachment }: Of<'message'>): Promise<void> {
    const { line, core } = this
    // The user may be quicker than the service's word on the message that they reply to.
    await line.posts.idle()
    const post = replyTo === undefined ? this.#soleAddressee() : line.posts.all.find(({ ref }) => ref === replyTo)
    if (!post?.session) {
      throw new BideError('refused', 'Reply to a message of the session that you mean; /inbox shows them again.')
    }
    const { session } = post
    const isVoice = attachment?.kind === 'voice'
    const heard = isVoice ? await transcribe(core, attachment, line.closing) : ''
    const images = attachment?.kind === 'picture' && [(await attachment.download(MAX_PICTURE_BYTES)).toString('base64')]
    const text = [typed, heard].filter(Boolean).join('\n') || (images ? 'See the picture.' : '')
    if (!text) throw new BideError('unsupported', 'Bide takes text, a picture or a voice note.')
    const need = await this.#needOf(post)
    await this.#answering(post, async () => {
      if (need && !images && (need.questions?.length ?? 0) > 1) {
        const progress = await this.#answerPart(post, need, text)
        await line.note('Noted', heard, session)
        return progress ? line.showAgain(session, need, { progress }) : void (await this.#settle(post, '✓ Answered'))
      }
      // Only a reply shows that a permission or a plan was in view, and so may deny it.
      const isSeen = replyTo !== undefined || !need?.choices.some(({ action }) => action === 'deny')
      const seen = (isSeen && post.seen) || NOTHING_SEEN
      // With its own id, what is handed over again after a crash is the same message.
      const clientId = `${line.name}-${digestOf(`${line.record.secret} ${id}`).slice(0, 12)}`
      const receipt = await this.#bide.send({ session, text, seen, clientId, ...(images && { images }) })
      if (need && seen !== NOTHING_SEEN) await this.#settle(post, '✓ Answered')
      await line.note(`Sent to ${nameOf(receipt.session)}${RECEIPTS[receipt.delivery] ?? ''}`, heard, session)
    })
  }

  /** What a message that is no reply must mean: the one session that has something open, or else the last one heard of. */
  #soleAddressee(): Post | undefined {
    const shown = this.line.posts.all.filter(({ session, ref }) => session !== null && ref !== null)
    const open = shown.filter(({ subject, isClosed }) => subject !== null && !isClosed)
    const last = shown.at(-1)
    if (open.some(({ session }) => session !== last?.session)) return undefined
    return open.findLast(({ seen }) => seen !== undefined) ?? last
  }

  async #listInbox(): Promise<void> {
    const queries = [{ inbox: true }, { status: 'running' }, { status: 'held' }] as const
    const pages = await Promise.all(queries.map((query) => this.#bide.list({ ...query, limit: LOOKED_AT })))
    const views = new Map(pages.flatMap(({ items }) => items).map((view) => [view.id, view]))
    const all = [...views.values()].flatMap((view) => this.#needsOf(view).map((need) => ({ session: view.id, need })))
    const ranked = (['demand', 'news', 'quiet'] as const).flatMap((urgency) =>
      all.filter(({ need }) => need.urgency === urgency),
    )
    for (const { session, need } of ranked.slice(0, MAX_LISTED)) await this.line.showAgain(session, need)
    if (all.length === 0) await this.line.note('Nothing needs you')
    if (all.length > MAX_LISTED) await this.line.note('There is more', 'Deal with these, and ask for /inbox again.')
  }

  /** Closes a post that the user has dealt with. A later reply to it is a message like any other. */
  async #settle({ id }: Post, outcome: string, more: Partial<Post> = {}): Promise<string> {
    await this.line.posts.close(id, outcome, { ...more, seen: undefined })
    return outcome
  }

  #needsOf(view: SessionView): Need[] {
    return needsOf(view, this.core.clock.now())
  }

  async #needOf({ session, subject }: Post): Promise<Need | undefined> {
    if (session === null || subject === null) return undefined
    return this.#needsOf(await this.#bide.get({ session })).find((need) => need.subject === subject)
  }

  #choose({ action, params }: Choice, needed: object): Promise<unknown> {
    return this.#bide[action]({ ...params, ...needed } as never)
  }

  /** Lets `work` say what became of a post, before that is closed as merely gone. */
  async #answering<Result>({ id, session }: Post, work: () => Promise<Result>): Promise<Result> {
    const { line } = this
    line.answering.add(id)
    try {
      return await work()
    } finally {
      const view = session === null ? undefined : await this.#bide.get({ session }).catch(() => undefined)
      line.answering.delete(id)
      if (view) line.review(view.id, () => this.#needsOf(view))
    }
  }
}
