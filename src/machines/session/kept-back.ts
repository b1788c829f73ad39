import { cutEnd, cutMiddle } from '../../detect/cut-text.js'
import { isBareAcknowledgement } from '../../detect/is-bare-acknowledgement.js'
import { readReply } from '../../detect/read-reply.js'
import type { SessionContext } from './context.js'
import type { Draft } from './draft.js'
import type { Judged } from './events.js'
import { MAX_ITEM_CHARS, MAX_KEPT_REPLIES } from './limits.js'
import type { Hold, InboxItem } from './model.js'

// A job or a wake-up holds a session whatever its reply says. If that reply was a report, the user is still owed it.

export function keepBack(session: Draft, { kind }: Hold, judged: Judged | undefined): void {
  if (!judged || (kind !== 'background' && kind !== 'scheduled')) return
  const { ended, reply, reading } = judged
  if (reply.prose === '' || (reading.kind !== 'finished' && reading.kind !== 'maybe_waiting')) return
  const kept = [...session.keptBack, { ...ended, text: cutMiddle(ended.text, MAX_ITEM_CHARS) }]
  // The first is the answer to what the user asked.
  session.keptBack = kept.length > MAX_KEPT_REPLIES ? kept.toSpliced(1, 1) : kept
}

function keptText({ keptBack }: SessionContext): string {
  return cutEnd(keptBack.map(({ text }) => readReply(text).prose).join('\n\n'), MAX_ITEM_CHARS / 2)
}

/** A text with the kept replies before it, which are then owed no more. */
export function afterKeptBack(session: Draft, text: string): string {
  const kept = keptText(session)
  session.keptBack = []
  return [kept, text].filter(Boolean).join('\n\n')
}

/** What an item says once the kept replies are in it. Beside a new reply with words of its own, they stand apart. */
export function withKeptBack(
  session: Draft,
  { reason, text, judged }: Pick<InboxItem, 'reason' | 'text'> & { judged?: Judged },
): Pick<InboxItem, 'text' | 'earlier'> {
  if (session.keptBack.length === 0) return { text }
  // Bide may take these out of the inbox unread, so the replies stay owed.
  if (reason === 'wait_timeout' || reason === 'error')
    return { text: `${text}\n\nBefore that, the agent said:\n${keptText(session)}` }
  const prose = judged?.reply.prose ?? text
  if (reason === 'finished' && (prose === '' || isBareAcknowledgement(prose)))
    return { text: afterKeptBack(session, prose) }
  return { text, earlier: afterKeptBack(session, '') }
}

/** The user has acted on an item. A time-out or an error showed the kept replies, and any other is older than they. */
export function noteKeptBackSeen(session: Draft): void {
  if (session.item?.reason === 'wait_timeout' || session.item?.reason === 'error') session.keptBack = []
}
