import type { SessionView } from '../../actors/contract/views.js'
import type { Commit } from './commit.js'

function shownKey({ inbox, snoozed }: SessionView): string {
  return (inbox ?? snoozed)?.key ?? 'nothing'
}

/** A key that stood for two texts would let an answer to the first through to the second. */
function* checkKeys({ before, after }: Commit): Iterable<string> {
  const texts = ({ inbox, snoozed, cards }: SessionView): { key: string; text: string }[] =>
    [inbox, snoozed, ...cards].filter((shown) => shown !== null)
  const known = new Map<string, string>()
  for (const { key, text } of [...texts(before), ...texts(after)]) {
    if ((known.get(key) ?? text) !== text) yield `The key ${key} names two different items.`
    known.set(key, text)
  }
}

/** P7: an answer that names what was seen acts on that, and on nothing else. */
export function* checkSeen(commit: Commit): Iterable<string> {
  const { before, after, rows, events } = commit
  yield* checkKeys(commit)
  const [event] = events
  // Among several events, what the session showed just before each is unknown.
  if (events.length !== 1 || typeof event?.seen !== 'string') return
  const { type, seen } = event
  const isForItem = seen === shownKey(before)
  for (const row of rows) {
    if (row.kind === 'answer' && row.by === 'user' && !(isForItem && row.id === before.requests[0]?.id))
      yield `The request ${row.id} was answered by someone who had not seen it.`
  }
  if (type === 'user.dismissCard') {
    if (before.cards.some(({ key }) => key !== seen && !after.cards.some((card) => card.key === key)))
      yield 'A card was taken away by someone who had not seen it.'
  } else if (!isForItem && type !== 'user.send') yield `${type} was taken for an item that its sender had not seen.`
  else if (!isForItem && /question|permission/.test(before.inbox?.reason ?? '') && shownKey(after) !== shownKey(before))
    yield 'A message took a question out of the inbox, although it was written without that in view.'
}
