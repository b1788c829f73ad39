import { findKeepAlive, KEEP_ALIVE } from './find-keep-alive.js'
import { findQuestion } from './find-question.js'
import { cardAsksForAction } from './ladder.js'
import { readReply, type Reply } from './read-reply.js'
import { outline, type Outline, type Span } from './text/outline.js'
import type { TurnKind, TurnReading, WaitCategory } from './turn-reading.js'
import { ASKS } from './wording/asks.js'
import { HAND_OVERS } from './wording/hand-overs.js'
import { NEEDS } from './wording/needs.js'
import { firstMatch, has, type Match, type WaitRule } from './wording/rule.js'
import { INSTRUCTIONS, MAY_NEED_A_PERSON, OBSTACLE, SOFT_ASKS } from './wording/soft-asks.js'
import { WAIT_HINTS } from './wording/wait-hints.js'
import { CLEAR_WAITS, POSSIBLE_WAITS } from './wording/waits.js'

const NUMBER = '\\d{1,6}(?:[·,]\\d{1,2})?'
const UNIT = '(?:d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)(?![a-z])'
const AMOUNT = new RegExp(`(${NUMBER}|\\bhalf an|\\ban?(?=\\s)|\\bone|\\btwo|\\bfive|\\bten)[\\s-]?(${UNIT})`, 'g')
const ESTIMATE = /(?:\b(?:eta|about|around|roughly|approx|expected|estimated|should take)\b|~)[^.!?¶]{1,40}/g

const MINUTES_IN: Record<string, number> = { d: 1440, h: 60, m: 1, s: 1 / 60 }
const SPELLED: Record<string, number> = { 'half an': 0.5, a: 1, an: 1, one: 1, two: 2, five: 5, ten: 10 }

/** Reads the last estimate in `words` as whole minutes: "eta 5 minutes", "eta 1h 30m". A range gives its upper end. */
function readEta(words: string): number | undefined {
  const estimates = words.match(ESTIMATE) ?? []
  const estimate = estimates.findLast((text) => text.startsWith('eta')) ?? estimates.at(-1) ?? ''
  let minutes = 0
  let lastUnit = Infinity
  for (const [, amount = '', name = ''] of estimate.matchAll(AMOUNT)) {
    const unit = MINUTES_IN[name.charAt(0)] ?? 1
    const value = (SPELLED[amount] ?? Number(amount.replace(/[·,]/, '.'))) * unit
    // A smaller unit adds to the amount before it; any other is the far end of a range.
    minutes = unit < lastUnit ? minutes + value : Math.max(minutes, value)
    lastUnit = unit
  }
  return minutes > 0 ? Math.ceil(minutes) : undefined
}

const MAX_MATCHED_CHARS = 200
/** Further from the end than this, only question marks and the rules that count `anywhere` are searched for. */
const MAX_CLOSELY_READ_CHARS = 20_000

const OFFERS_MORE = /\. Want me to [^.?]*\b(?:too|as well)\?$/i

const REQUESTS = [...ASKS, ...HAND_OVERS, ...NEEDS]
const ASKS_BEFORE_A_HOLD = [...REQUESTS.filter(({ where }) => where !== 'anywhere'), ...SOFT_ASKS]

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
  return classifyReply(readReply(text))
}

/** `classifyTurn` for a reply that is already taken apart. */
export function classifyReply(reply: Reply): TurnReading {
  const reading = reply.prose === KEEP_ALIVE ? readBareKeepAlive() : classifyProse(reply.prose)
  if (reading.kind !== 'question') return questionOnCard(reply) ?? reading
  const isOffer = !reply.card && OFFERS_MORE.test(reply.prose.slice(-MAX_MATCHED_CHARS))
  return isOffer && classifyProse(reply.prose.replace(/[^.]*$/, '')).kind === 'finished'
    ? { ...reading, offer: true }
    : reading
}

let bareKeepAlive: TurnReading | undefined

/** By far the commonest reply of a session that waits, so the rules read it only once. */
function readBareKeepAlive(): TurnReading {
  return { ...(bareKeepAlive ??= classifyProse(KEEP_ALIVE)) }
}

/** A card that asks for an action calls the user anyway. Any other can be held, so no request may hide in it. */
function questionOnCard(reply: Reply): TurnReading | undefined {
  if (!reply.card) return undefined
  const readings = [reply.card.summary, reply.card.action].map(classifyProse)
  const callsAnyway = cardAsksForAction(reply)
  return readings.find(({ kind, patternId }) => (callsAnyway ? patternId === 'closing-question' : kind === 'question'))
}

function classifyProse(prose: string): TurnReading {
  const reply = outline(prose)
  const wait = findWait(reply)

  const question = findQuestion(reply, wait?.start ?? Infinity)
  if (question && question.id !== 'doubtful') return asking(reply, { ...question, rule: question })
  const ask = firstMatch(REQUESTS, reply) ?? (wait ? findStepForReader(reply) : firstMatch(SOFT_ASKS, reply))
  if (ask) return asking(reply, ask)

  if (!wait) {
    const hint = firstMatch(WAIT_HINTS, outsideCode(reply))
    return hint ? waiting(reply, { ...hint, kind: 'maybe_waiting' }) : { kind: 'finished' }
  }
  if (wait.kind === 'maybe_waiting') return waiting(reply, wait)

  // Before a hold, the whole reply is searched as its closing is. A probe would not help after a keep-alive: the agent
  // would repeat it.
  const whole = { ...reply, closingStart: Math.max(0, reply.words.length - MAX_CLOSELY_READ_CHARS) }
  const aside = firstMatch(ASKS_BEFORE_A_HOLD, whole) ?? findStepForReader(whole)
  if (aside && wait.kind === 'keep_alive') return asking(reply, aside)
  const isInDoubt =
    aside ||
    question ||
    has(reply.words.slice(whole.closingStart), OBSTACLE) ||
    firstMatch(INSTRUCTIONS, { ...reply, closingStart: 0 })
  return waiting(reply, isInDoubt ? { ...wait, kind: 'maybe_waiting' } : wait)
}

/** An instruction in a paragraph. One in a list, or in a chain of arrows, is as likely the agent's own plan. */
function findStepForReader(reply: Outline): Match | undefined {
  const step = firstMatch(INSTRUCTIONS, reply)
  if (!step || reply.words.slice(Math.max(0, step.start - 2), step.end).includes('→')) return undefined
  return reply.blocks.findLast(({ start }) => start <= step.start)?.kind === 'paragraph' ? step : undefined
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
