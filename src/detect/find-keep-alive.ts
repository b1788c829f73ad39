import type { Outline, Span } from './text/outline.js'
import { anyOf, CLAUSE_END, optional, phrase, upTo } from './wording/phrase.js'
import { has } from './wording/rule.js'
import { CONSENT, ENDS, I_WILL, ONCE, UP_TO_A_PERSON } from './wording/vocabulary.js'
import { WAITING_ON } from './wording/waits.js'

/** The sentence as every agent is told to write it. */
export const KEEP_ALIVE = "Waiting on a background process to finish — I'll continue once it completes."

const MAX_KEEP_ALIVE_CHARS = 500

const GO_ON = anyOf(
  'continue|resume|proceed|carry on|go on|keep going|move on|report(?: back)?|follow up|check back|be back',
  'pick (?:it |this |that |things )?(?:back )?up',
)
const BREAK = '[^.!?¶]{1,200}?(?:[.!…]{1,3}[\\s¶])?'
const ETA = '(?:eta|about|around|roughly|approx|expected|estimated|should take|~)[^.!?¶]{0,50}'
/** The standing sentence counts after any text, since a reply in another language may have no break before it. */
const OPENING = anyOf(WAITING_ON, 'waiting on(?= a background process to finish)')

const PARAPHRASE = new RegExp(
  phrase(
    `${OPENING}\\b${BREAK}\\b(?:${I_WILL}|will) ${optional('then|automatically')}${GO_ON}`,
    `${upTo(5)}${ONCE}`,
    `${upTo(6)}(?:${ENDS}|done|it does|they do)`,
  ).source + `(?: [a-z]+)?[^a-z\\d?]{0,8}(?:${ETA}[^a-z\\d?]{0,8})?$`,
  'g',
)
const NAMES_A_PERSON = phrase(anyOf('you', UP_TO_A_PERSON, `${CONSENT}(?:${CLAUSE_END}| (?:from|of|on|to))`))

/** Finds a closing keep-alive: the agent waits on named work, and will go on once that ends. Only an ETA may follow. */
export function findKeepAlive({ words, unclosedAt }: Outline): Span | undefined {
  if (unclosedAt < words.length) return undefined
  PARAPHRASE.lastIndex = Math.max(0, words.length - MAX_KEEP_ALIVE_CHARS)
  const match = PARAPHRASE.exec(words)
  if (!match || has(match[0], NAMES_A_PERSON)) return undefined
  return { start: match.index, end: words.length }
}
