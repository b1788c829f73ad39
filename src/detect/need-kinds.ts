import type { InboxReason } from './transcript-row.js'

/** How every client and notifier presents one kind of inbox item or card. */
interface NeedKind {
  /** A demand stands before news in the inbox, and its notification is urgent. */
  level: 'news' | 'demand'
  title: string
  /** It follows a session's name. */
  headline: string
  /** It is drawn in red. */
  isAlarm?: true
}

const ITEM_KINDS = {
  finished: { level: 'news', title: 'Finished', headline: 'has finished' },
  question: { level: 'demand', title: 'Question', headline: 'has a question' },
  permission: { level: 'demand', title: 'Permission', headline: 'needs permission' },
  error: { level: 'demand', title: 'Error', headline: 'has failed', isAlarm: true },
  wait_timeout: { level: 'news', title: 'Wait timed out', headline: 'is still waiting' },
} satisfies Record<InboxReason, NeedKind>

/** A new kind of card needs its name here, its row below, and the code that raises it. */
export type CardKind = 'session_update' | 'long_wait' | 'runaway' | 'approval' | 'needs_input' | 'loop'

export const CARD_KINDS: Record<CardKind, NeedKind> = {
  session_update: { level: 'news', title: 'Update', headline: 'has an update' },
  long_wait: { level: 'news', title: 'Long wait', headline: 'has waited a long time' },
  runaway: { level: 'news', title: 'Runaway command', headline: 'has a runaway command', isAlarm: true },
  needs_input: { level: 'demand', title: 'Waits for input', headline: 'has a command that waits for a person' },
  loop: { level: 'news', title: 'Loop', headline: 'repeats itself' },
  approval: { level: 'demand', title: 'Approval', headline: 'asks to change a setting' },
}

export const NEED_KINDS: Record<InboxReason | CardKind, NeedKind> = { ...ITEM_KINDS, ...CARD_KINDS }

/** A question that only offers more work is news. */
export function levelOf(about: InboxReason | CardKind, detail?: string | null): NeedKind['level'] {
  return detail === 'offer' ? 'news' : NEED_KINDS[about].level
}
