import type { Ask } from './find-asks.js'
import { IS_OTHER_LANGUAGE } from './rules/doubts.js'
import {
  ASKS_TO_BEGIN,
  ASKS_TO_MAKE_THE_CHANGE,
  GOES_ON_ASKING,
  LEAVES_IT_OPTIONAL,
  OFFERS_AN_EXTRA,
  ONLY_IF_WANTED,
  PROPOSES_WORK,
  SAYS_WORK_IS_DONE,
  TAKES_THE_POINT,
} from './rules/offers.js'
import { fits } from './rules/rule.js'
import { OPENS_ON_A_WISH } from './rules/requests.js'
import { exceeds, scoresOf, type ScoredProse, type ScoredSentence, type Thresholds } from './scored-prose.js'

/** How much a question must score as an offer. One that names an extra needs less. */
const OFFER_FROM = { extra: 0.15, otherwise: 0.25, plainly: 0.6 }
const UNFINISHED_FROM: Thresholds = { closing: 0.75, opening: 0.75, body: 0.9, closingList: 0.9, list: 0.97 }
/** A reply says in its first sentences whether the work is done. */
const LEADING_SENTENCES = 3

/** Whether all that is asked is an offer. In doubt it is not: a block that passes for an offer ends a job half done. */
export function isMereOffer({ sentences, skipsASign }: ScoredProse, all: Ask[]): boolean {
  if (skipsASign) return false
  const asks = all.filter(({ sentence }, at) => at === 0 || !fits(GOES_ON_ASKING, sentence.words))
  if (asks.every(({ sentence }) => isPlainlyOptional(sentence)) && !fits(TAKES_THE_POINT, sentences[0]?.words ?? ''))
    return true
  return (
    asks.every(({ sentence }) => isOffer(sentence, sentences)) &&
    !sentences.some((each) => exceeds(each, UNFINISHED_FROM, ({ unfinished }) => unfinished))
  )
}

/** Such a question leaves nothing undone, even after advice or a list of ways. */
function isPlainlyOptional(ask: ScoredSentence): boolean {
  const { words } = ask
  return (
    (scoresOf(ask).offer > OFFER_FROM.plainly || fits(OPENS_ON_A_WISH, words)) &&
    fits(ONLY_IF_WANTED, words) &&
    !fits(ASKS_TO_MAKE_THE_CHANGE, words) &&
    !fits(ASKS_TO_BEGIN, words)
  )
}

function isOffer(ask: ScoredSentence, sentences: ScoredSentence[]): boolean {
  const { words } = ask
  const { offer } = scoresOf(ask)
  if (offer < OFFER_FROM.extra || fits(ASKS_TO_BEGIN, words)) return false
  if (fits(OFFERS_AN_EXTRA, words)) return true
  if (offer < OFFER_FROM.otherwise || fits(ASKS_TO_MAKE_THE_CHANGE, words)) return false

  const told = sentences.slice(0, sentences.indexOf(ask))
  const isDone = [...told.slice(0, LEADING_SENTENCES), ...told.slice(-1)].some((each) =>
    fits(SAYS_WORK_IS_DONE, each.words),
  )
  // English says "Want me to" of the fix that was asked for too. The other languages seldom do.
  const isOfferInItself = offer > OFFER_FROM.plainly && fits(IS_OTHER_LANGUAGE, words)
  return (
    (isDone || isOfferInItself || fits(LEAVES_IT_OPTIONAL, words) || fits(ONLY_IF_WANTED, words)) &&
    !told.some((each) => each.place !== 'body' && fits(PROPOSES_WORK, each.words))
  )
}
