export type RunawayShape =
  'wide-root' | 'unlimited-listing' | 'history-search' | 'ignore-blind' | 'endless-loop' | 'follow'

/** What one program of a command line does, seen alone. */
export interface ProgramVerdict {
  readonly role: 'walker' | 'filter' | 'glue' | 'other'
  readonly mayWrite: boolean
  /** Some option would make it write, so words that it is handed at run time matter. */
  readonly hasWritingOptions?: boolean
  readonly shapes?: readonly RunawayShape[]
  /** It prints names as it finds them, so a `head` after it ends it at once. */
  readonly streamsListing?: boolean
}

export const UNKNOWN_PROGRAM: ProgramVerdict = { role: 'other', mayWrite: true }
