import { cutEnd } from '../../detect/cut-text.js'
import { replyText } from '../../machines/session/end-turn.js'
import type { SessionEvent, TurnEndAdvice } from '../../machines/session/events.js'
import { judgeReply } from '../../machines/session/judge-reply.js'
import { messageOf } from '../contract/bide-error.js'
import type { SecondOpinion } from '../contract/ports.js'
import type { Host } from './host.js'
import type { SessionChange } from './session-change.js'
import { within } from './work.js'

const ADVICE_MS = 10_000
const MAX_CAUSE_CHARS = 300
const SHARED_RESET_MS = 60_000
/** The rows of the ladder that stand above the gate. */
const DECIDED_EARLIER = new Set(['verdict.deliver', 'verdict.question', 'verdict.standing'])

/** Finds out what the pure chart cannot: the rule for a request, and for a turn's end the gate and the second opinion. */
export class Adviser {
  readonly #resets = new Map<number, Set<string>>()

  constructor(private readonly host: Host) {}

  /** The event with its advice. It is a promise only when somebody has to be asked. */
  advise(change: SessionChange, event: SessionEvent): SessionEvent | Promise<SessionEvent> {
    if (event.type === 'request.opened') {
      const rule = this.host.extensions.find(({ ruleFor }) => ruleFor)?.ruleFor?.(change.context, event.request)
      return { ...event, rule }
    }
    if ('failure' in event && event.failure?.kind === 'rate_limit')
      return { ...event, advice: this.#onRateLimit(change, event.failure.resetAt) }
    if (event.type !== 'turn.ended' && event.type !== 'due.droppedSignal') return event
    if (!this.host.ports.gate && !change.settings.secondOpinionEnabled) return event
    return this.#ask(change, 'text' in event ? event.text : undefined).then(
      (advice) => ({ ...event, advice }),
      // Whatever threw here throws again in the chart, where it is dealt with.
      () => event,
    )
  }

  #onRateLimit({ context: { id, engine } }: SessionChange, resetAt: number | undefined): TurnEndAdvice {
    const { env = {} } = this.host.launches.read(id) ?? {}
    const others = this.host.ports.engines.filter(
      (other) => other.name !== engine && (other.isInstalled?.(env) ?? true),
    )
    const otherEngines = others.map(({ name }) => name)
    return { otherEngines, ...(resetAt !== undefined && { resetSlot: this.#slot(resetAt, id) }) }
  }

  async #ask({ context, settings }: SessionChange, given: string | undefined): Promise<TurnEndAdvice> {
    const { clock, ports } = this.host
    const { turn, id } = context
    if (!turn || !context.is('working') || context.is('cancelling')) return {}
    const ended = { turn, text: replyText(turn, given), replySeq: null, cardAsked: false, opinion: null }
    const { type, judged } = judgeReply({ ...context, now: clock.now(), settings }, ended)
    if (!judged || DECIDED_EARLIER.has(type)) return {}

    const { gate } = ports
    const gated =
      gate && context.is('supervised') ? await this.#inTime(() => gate({ sessionId: id, text: ended.text })) : undefined
    if (gated && 'why' in gated)
      return { gateFailure: `The host's gate failed (${gated.why}), so this reply was judged without it.` }
    if (typeof gated?.answer === 'string' && gated.answer !== '') return { gatePrompt: gated.answer }

    const { reading, reply } = judged
    if (!settings.secondOpinionEnabled || reading.kind === 'keep_alive' || reply.prose === '') return {}
    const opinion = await this.#opinion(ports.secondOpinion(settings), { text: reply.prose, reading })
    // It may veto a match or find a wait that the rules missed. Agreement leaves their verdict as it is.
    if (opinion === 'finished' || (opinion === 'waiting' && reading.kind === 'finished')) return { opinion }
    return {}
  }

  /** A failure changes no verdict, so without a problem nobody would learn that the model is never heard. */
  async #opinion(ask: SecondOpinion, reply: Parameters<SecondOpinion>[0]): Promise<string | undefined> {
    const asked = await this.#inTime((signal) => ask(reply, signal))
    if ('answer' in asked) return asked.answer
    this.host.problem(
      `The second opinion failed (${asked.why}), so the rules decided alone; check the secondOpinion settings.`,
    )
    return undefined
  }

  async #inTime<Answer>(
    ask: (signal: AbortSignal) => Answer | Promise<Answer>,
  ): Promise<{ answer: Answer } | { why: string }> {
    const asked = await within(this.host.clock, ADVICE_MS, async (signal) => {
      try {
        return { answer: await ask(signal) }
      } catch (error) {
        return { why: cutEnd(messageOf(error), MAX_CAUSE_CHARS) }
      }
    })
    return asked ?? { why: `no answer in ${ADVICE_MS / 1000} s` }
  }

  #slot(resetAt: number, id: string): number {
    const reset = Math.round(resetAt / SHARED_RESET_MS)
    const current = Math.floor(this.host.clock.now() / SHARED_RESET_MS)
    for (const past of this.#resets.keys()) if (past < current) this.#resets.delete(past)
    const sharing = (this.#resets.get(reset) ?? new Set()).add(id)
    this.#resets.set(reset, sharing)
    return [...sharing].indexOf(id)
  }
}
