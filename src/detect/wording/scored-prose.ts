import { readSentences, type Sentence } from '../text/read-sentences.js'
import { score, type Label, type Scores } from './scorer.js'

/** Most lines of a report are items that no score could make count, so each is scored when `scoresOf` first asks. */
export type ScoredSentence = Sentence & { scores?: Scores }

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

export function readProse(text: string): ScoredProse {
  return readSentences(text, SIGN_OF_A_REQUEST)
}

export function scoresOf(sentence: ScoredSentence): Scores {
  return (sentence.scores ??= score(sentence.words))
}

/** The score from which a sentence counts, by where it stands. A list is mostly a summary or a plan. */
export type Thresholds = Record<Sentence['place'] | 'closingList' | 'list', number>

/** Whether `measure` of the sentence's scores is above the threshold for its place. Nothing is above 1. */
export function exceeds(
  sentence: ScoredSentence,
  thresholds: Thresholds,
  measure: (scores: Scores) => number,
): boolean {
  const threshold = thresholdFor(sentence, thresholds)
  return threshold < 1 && measure(scoresOf(sentence)) > threshold
}

export function thresholdFor({ place, block }: Sentence, thresholds: Thresholds): number {
  if (block === 'paragraph') return thresholds[place]
  return place === 'closing' ? thresholds.closingList : thresholds.list
}
