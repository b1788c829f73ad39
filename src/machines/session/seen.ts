import type { SessionContext } from './context.js'
import { currentItem } from './inbox.js'
import { NOTHING_SEEN } from './model.js'

/** Whether an answer is for the item that the session shows. One that names none is for whichever that is. */
export function wasSeen(session: SessionContext, seen: string | undefined): boolean {
  return seen === undefined || seen === (currentItem(session)?.key ?? NOTHING_SEEN)
}

/** Whether what an answer names still stands, if only behind a request. */
export function stillStands({ item, requests, cards }: SessionContext, seen: string): boolean {
  return seen === NOTHING_SEEN || [item, ...requests, ...cards].some((one) => one?.key === seen)
}

export function whyOutOfDate(session: SessionContext, seen: string): string {
  const cause = stillStands(session, seen)
    ? `${session.name} has a newer item than what you saw`
    : `What you saw of ${session.name} was already answered or replaced`
  return `${cause}, so nothing was done; look at its inbox again.`
}
