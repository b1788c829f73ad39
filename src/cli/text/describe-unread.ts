import type { MailboxMessage } from '../../actors/contract/views.js'
import { oneLine } from './one-line.js'

/** A message in the mailbox. One that `bide unsend` can take back or discard has the id for that. */
export function describeUnread({ id, from, state, text }: MailboxMessage): string {
  const handle = from === 'user' && state !== 'handed' ? ` (${id})` : ''
  return oneLine(`${state === 'draft' ? 'Draft' : 'Not yet read'}${handle}: ${text}`)
}
