import { findKeepAlive } from './find-keep-alive.js'
import { findQuestion } from './find-question.js'
import { readEta } from './read-eta.js'
import { readReply } from './read-reply.js'
import { outline, type Outline, type Span } from './text/outline.js'
import type { TurnKind, TurnReading, WaitCategory } from './turn-reading.js'
import { ASKS } from './wording/asks.js'
import { firstMatch, has, type Match, type WaitRule } from './wording/rule.js'
import { INSTRUCTIONS, MAY_NEED_A_PERSON, SOFT_ASKS } from './wording/soft-asks.js'
import { WAIT_HINTS } from './wording/wait-hints.js'
import { CLEAR_WAITS, POSSIBLE_WAITS } from './wording/waits.js'

const MAX_MATCHED_CHARS = 200
/** Further from the end than this, only question marks and the rules that count `anywhere` are searched for. */
const MAX_CLOSELY_READ_CHARS = 20_000

const ASKS_BEFORE_A_HOLD = [...ASKS.filter(({ where }) => where !== 'anywhere'), ...SOFT_ASKS, ...INSTRUCTIONS]

interface Wait extends Span {
  kind: Exclude<TurnKind, 'question' | 'finished'>
  rule: { id: string; category: WaitCategory }
}

/**
 * Says who acts next, from the text of a turn's last message alone. Pure, and linear in its input.
 *
 * A request outranks any wait. `keep_alive` and `waiting` can hold a session on their text, so any doubt turns them
 * into `maybe_waiting`, on which the agent is asked.
 */
export function classifyTurn(text: string): TurnReading {
  const { prose, card } = readReply(text)
  const reading = classifyProse(prose)
  if (!card || reading.kind === 'question') return reading
  // A card whose action asks for nothing is held, so a question must not hide in its summary.
  const summary = classifyProse(card.summary)
  return summary.patternId === 'closing-question' ? summary : reading
}

function classifyProse(prose: string): TurnReading {
  const reply = outline(prose)
  const wait = findWait(reply)

  const question = findQuestion(reply, wait?.start ?? Infinity)
  if (question && question.id !== 'doubtful') return asking(reply, { ...question, rule: question })
  const ask = firstMatch(ASKS, reply) ?? (wait ? undefined : firstMatch(SOFT_ASKS, reply))
  if (ask) return asking(reply, ask)

  if (!wait) {
    const hint = firstMatch(WAIT_HINTS, outsideCode(reply))
    return hint ? waiting(reply, { ...hint, kind: 'maybe_waiting' }) : { kind: 'finished' }
  }
  if (wait.kind === 'maybe_waiting') return waiting(reply, wait)

  // Before a hold, the whole reply is searched as its closing is. A probe would not help after a keep-alive: the agent
  // would repeat it. But a step in a list is as likely the agent's own plan.
  const whole = { ...reply, closingStart: Math.max(0, reply.words.length - MAX_CLOSELY_READ_CHARS) }
  const aside = firstMatch(ASKS_BEFORE_A_HOLD, whole)
  if (aside && wait.kind === 'keep_alive' && !isListedStep(reply, aside)) return asking(reply, aside)
  return waiting(reply, aside || question ? { ...wait, kind: 'maybe_waiting' } : wait)
}

function findWait(reply: Outline): Wait | undefined {
  const keepAlive = findKeepAlive(reply)
  if (keepAlive) return { kind: 'keep_alive', rule: { id: 'keep-alive', category: 'explicit-hold' }, ...keepAlive }

  const prose = outsideCode(reply)
  const clear = firstMatch(CLEAR_WAITS, prose)
  const match: Match<WaitRule> | undefined = clear ?? firstMatch(POSSIBLE_WAITS, prose)
  const isClear =
    clear && reply.blocks.at(-1)?.kind === 'paragraph' && !has(reply.words.slice(reply.closingStart), MAY_NEED_A_PERSON)
  return match && { ...match, kind: isClear ? 'waiting' : 'maybe_waiting' }
}

function outsideCode(reply: Outline): Outline {
  return { ...reply, words: reply.words.slice(0, reply.unclosedAt) }
}

function isListedStep({ blocks }: Outline, { rule, start }: Match): boolean {
  return INSTRUCTIONS.includes(rule) && blocks.findLast((block) => block.start <= start)?.kind !== 'paragraph'
}

function asking(reply: Outline, match: Span & { rule: { id: string } }): TurnReading {
  return { kind: 'question', patternId: match.rule.id, matched: quote(reply, match) }
}

function waiting(reply: Outline, wait: Wait): TurnReading {
  const etaMinutes = readEta(reply.words.slice(wait.start, wait.end + MAX_MATCHED_CHARS))
  return {
    kind: wait.kind,
    patternId: wait.rule.id,
    category: wait.rule.category,
    matched: quote(reply, wait),
    ...(etaMinutes !== undefined && { etaMinutes }),
  }
}

function quote({ shown }: Outline, { start, end }: Span): string {
  const words = shown.slice(start, Math.min(end, start + MAX_MATCHED_CHARS))
  return words
    .replace(/[¶\n]/g, ' ')
    .replace(/[\uD800-\uDBFF]$/, '')
    .trim()
}
