import type { SessionContext } from '../../machines/session/context.js'
import { reasonOf } from '../../machines/session/inbox.js'
import type { Notification } from '../../machines/session/parts.js'

/** Whether what a notification is about still stands. A snooze counts as an answer, and so does a deleted session. */
export function isUnanswered({ about }: Notification, context: SessionContext | undefined): boolean {
  if (!context) return false
  const { item, requests, cards } = context
  return (
    (item?.reason === about && item.snoozedUntil === null) ||
    cards.some(({ kind }) => kind === about) ||
    requests.some((it) => it.snoozedUntil === null && about === reasonOf(it))
  )
}
