import { findKeepAlive } from './find-keep-alive.js'
import { findQuestion } from './find-question.js'
import { readEta } from './read-eta.js'
import { readReply } from './read-reply.js'
import { outline, sentenceAt, type Outline, type Span } from './text/outline.js'
import type { TurnKind, TurnReading, WaitCategory } from './turn-reading.js'
import { ASKS, INSTRUCTIONS, SOFT_ASKS } from './wording/asks.js'
import { anyOf, phrase } from './wording/phrase.js'
import { firstMatch, has } from './wording/rule.js'
import { CONSENT, PERSON } from './wording/vocabulary.js'
import { CLEAR_WAITS, POSSIBLE_WAITS } from './wording/waits.js'

const MAX_MATCHED_CHARS = 200

const MENTIONS_A_PERSON = phrase(anyOf('(?<!let )you|your', PERSON, CONSENT))

interface Wait extends Span {
  kind: Exclude<TurnKind, 'question' | 'finished'>
  id: string
  category: WaitCategory
}

/**
 * Says who acts next, from the text of a turn's last message alone. Pure, and linear in its input.
 *
 * A request outranks any wait. `keep_alive` and `waiting` can hold a session on their text, so any doubt turns them
 * into `maybe_waiting`, on which the agent is asked.
 */
export function classifyTurn(text: string): TurnReading {
  const reply = outline(readReply(text).prose)
  const wait = findWait(reply)
  const asks = (id: string, span: Span): TurnReading => ({
    kind: 'question',
    patternId: id,
    matched: quote(reply, span),
  })

  const question = findQuestion(reply, wait?.start ?? Infinity)
  if (question && question.id !== 'doubtful') return asks(question.id, question)
  const ask = firstMatch(ASKS, reply)
  if (ask) return asks(ask.rule.id, ask)

  // Before a hold, the whole reply is searched as its closing is.
  const whole = wait && wait.kind !== 'maybe_waiting' ? { ...reply, closingStart: 0 } : undefined
  const softAsk = firstMatch(SOFT_ASKS, whole ?? reply) ?? (whole && firstMatch(CLOSING_ASKS, whole))
  if (softAsk && (!wait || wait.kind === 'keep_alive')) return asks(softAsk.rule.id, softAsk)
  if (!wait) return { kind: 'finished' }

  const isInDoubt = whole && (question ?? softAsk ?? firstMatch(INSTRUCTIONS, whole))
  const etaMinutes = readEta(reply.words.slice(wait.start, wait.end + MAX_MATCHED_CHARS))
  return {
    kind: isInDoubt ? 'maybe_waiting' : wait.kind,
    patternId: wait.id,
    category: wait.category,
    matched: quote(reply, wait),
    ...(etaMinutes !== undefined && { etaMinutes }),
  }
}

const CLOSING_ASKS = ASKS.filter(({ where }) => where !== 'anywhere')

function findWait(reply: Outline): Wait | undefined {
  const keepAlive = findKeepAlive(reply)
  if (keepAlive) return { kind: 'keep_alive', id: 'keep-alive', category: 'explicit-hold', ...keepAlive }

  const ownWords = { ...reply, words: reply.words.slice(0, reply.unclosedAt) }
  const clear = firstMatch(CLEAR_WAITS, ownWords, lastSentencesStart(reply))
  const match = clear ?? firstMatch(POSSIBLE_WAITS, ownWords)
  if (!match) return undefined
  const isClear =
    clear && reply.blocks.at(-1)?.kind === 'paragraph' && !has(reply.words.slice(reply.closingStart), MENTIONS_A_PERSON)
  const { rule, start, end } = match
  return { kind: isClear ? 'waiting' : 'maybe_waiting', id: rule.id, category: rule.category, start, end }
}

/** Where the last two sentences of the last block begin. */
function lastSentencesStart(reply: Outline): number {
  const block = reply.blocks.at(-1)
  if (!block) return 0
  const last = sentenceAt(reply, Math.max(0, block.end - 1))
  return Math.max(block.start, sentenceAt(reply, Math.max(0, last.start - 2)).start)
}

function quote({ shown }: Outline, { start, end }: Span): string {
  const words = shown.slice(start, Math.min(end, start + MAX_MATCHED_CHARS))
  return words
    .replace(/[¶\n]/g, ' ')
    .replace(/[\uD800-\uDBFF]$/, '')
    .trim()
}
