import { cutEnd } from './cut-text.js'
import { cardAsksForAction } from './ladder.js'
import { readReply, type Reply } from './read-reply.js'
import type { TurnReading } from './turn-reading.js'
import { findAsks } from './wording/find-asks.js'
import { findDoubt } from './wording/find-doubt.js'
import { findWait } from './wording/find-wait.js'
import { isMereOffer } from './wording/is-mere-offer.js'
import { KEEP_ALIVE } from './wording/rules/waits.js'
import { type Finding, readProse } from './wording/scored-prose.js'
import { explain } from './wording/scorer.js'

const MAX_MATCHED_CHARS = 200

/** By far the commonest reply of a session that waits, so it needs neither patterns nor the scorer's table. */
const BARE_KEEP_ALIVE: TurnReading = {
  kind: 'keep_alive',
  patternId: 'keep-alive',
  category: 'explicit-hold',
  matched: KEEP_ALIVE.replace('—', '-'),
}

/**
 * Says who acts next, from the text of a turn's last message alone. Pure, and linear in its input.
 *
 * A request outranks any wait. `keep_alive` and `waiting` can hold a session on their text, so only a rule gives them,
 * and any doubt turns them into `maybe_waiting`, on which the agent is asked.
 */
export function classifyTurn(text: string): TurnReading {
  return classifyReply(readReply(text))
}

/** `classifyTurn` for a reply that is already taken apart. */
export function classifyReply(reply: Reply): TurnReading {
  const reading = reply.prose === KEEP_ALIVE ? { ...BARE_KEEP_ALIVE } : classifyProse(reply.prose)
  if (!reply.card || (reading.kind === 'question' && !reading.offer)) return reading
  const onCard = questionOnCard(reply)
  if (!onCard && !cardAsksForAction(reply)) return reading
  const { offer, ...withoutOffer } = onCard ?? reading
  return withoutOffer
}

/** A card that asks for an action calls the user anyway. Any other can be held, so no request may hide in it. */
function questionOnCard(reply: Reply): TurnReading | undefined {
  const readings = [reply.card?.summary ?? '', reply.card?.action ?? ''].map(classifyProse)
  const callsAnyway = cardAsksForAction(reply)
  return readings.find(({ kind, patternId }) => (callsAnyway ? patternId === 'closing-question' : kind === 'question'))
}

function classifyProse(text: string): TurnReading {
  const prose = readProse(text)
  const wait = findWait(prose)
  const asks = findAsks(prose, wait)
  const ask = asks.at(-1)
  if (ask) {
    const isOffer = !wait && isMereOffer(prose, asks)
    return { kind: 'question', ...(isOffer && { offer: true }), ...describe(ask) }
  }
  if (!wait) return { kind: 'finished' }

  const { kind, category, etaMinutes } = wait
  const doubt = kind === 'maybe_waiting' ? undefined : findDoubt(prose, wait)
  const { patternId, ...words } = describe(wait)
  return {
    kind: doubt ? 'maybe_waiting' : kind,
    patternId,
    category,
    ...words,
    ...(doubt && { evidence: `in doubt because of "${cutEnd(doubt.shown, MAX_MATCHED_CHARS)}"` }),
    ...(etaMinutes !== undefined && { etaMinutes }),
  }
}

function describe({ id, sentence, scored }: Finding): { patternId: string; matched: string; evidence?: string } {
  return {
    patternId: id,
    matched: cutEnd(sentence.shown, MAX_MATCHED_CHARS),
    ...(scored && { evidence: explain(sentence.words, scored) }),
  }
}
