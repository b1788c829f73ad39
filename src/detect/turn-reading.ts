export type TurnKind = 'question' | 'keep_alive' | 'waiting' | 'maybe_waiting' | 'finished'

export type WaitCategory = 'explicit-hold' | 'future-resume' | 'state-marker' | 'temporal-anchor' | 'proxy-notification'

/** What the text of a reply says about who acts next. */
export interface TurnReading {
  kind: TurnKind
  /** On a `question`: the work is done, and the agent only offers more. Absent in doubt. */
  offer?: true
  /** The name of the rule that matched. */
  patternId?: string
  category?: WaitCategory
  /** The words that matched, 200 characters at most. */
  matched?: string
  /** Why the scorer counted those words, or which sentence put a hold in doubt. */
  evidence?: string
  etaMinutes?: number
}
