import { readSentences, type Sentence } from '../text/read-sentences.js'
import { score, type Label, type Scores } from './scorer.js'

export type ScoredSentence = Sentence & { scores: Scores }

export interface ScoredProse {
  sentences: ScoredSentence[]
  /** The reply is so long that a part with a sign of a request went unread. */
  skipsASign: boolean
}

/** A sentence that bears on the verdict. */
export interface Finding {
  /** The rule's name, or the scorer's. */
  id: string
  sentence: Pick<Sentence, 'shown' | 'words'>
  /** The label that the scorer gave it, if no rule found it. */
  scored?: Label
}

/** Far up in a very long reply, only the lines that have one of these are read. */
const SIGN_OF_A_REQUEST =
  /[?？؟](?!\w)|\b(?:please|let me know|tell me|want me|you|your|i need|bitte|por favor|veuillez)\b|[请請你您]|ください|주세요|пожалуйста/gi

/** Splits the prose of a reply into sentences, and scores each. */
export function scoreProse(text: string): ScoredProse {
  const { sentences, skipsASign } = readSentences(text, SIGN_OF_A_REQUEST)
  return {
    sentences: sentences.map((sentence) => Object.assign(sentence, { scores: score(sentence.words) })),
    skipsASign,
  }
}

/** The score from which a sentence counts, by where it stands. A list is mostly a summary or a plan. */
export type Thresholds = Record<Sentence['place'] | 'closingList' | 'list', number>

export function thresholdFor({ place, block }: Sentence, thresholds: Thresholds): number {
  if (block === 'paragraph') return thresholds[place]
  return place === 'closing' ? thresholds.closingList : thresholds.list
}
