import { type Card, CARD_KINDS, type Countdown, type InboxItem, type SessionView } from '../../actors/contract/views.js'

/** One thing that a session puts before the user. `key` names its place, which a later item can take. */
export type Need = { key: string; session: SessionView; level: 'demand' | 'news'; at: number } & (
  { kind: 'item'; item: InboxItem } | { kind: 'card'; card: Card } | { kind: 'countdown'; countdown: Countdown }
)

const isNews = ({ reason, detail }: InboxItem): boolean =>
  reason === 'finished' || reason === 'wait_timeout' || detail === 'offer'

/** A countdown comes first, as it will not wait; then demands, then news, each with the longest waiting first. */
export function needsOf(sessions: Iterable<SessionView>): Need[] {
  const needs: Need[] = []
  for (const session of sessions) {
    const { id, inbox: item, countdown } = session
    if (countdown?.phase === 'counting')
      needs.push({ key: `${id}/countdown`, session, level: 'demand', at: 0, kind: 'countdown', countdown })
    if (item) {
      const level = isNews(item) ? 'news' : 'demand'
      needs.push({ key: `${id}/item`, session, level, at: item.raisedAt, kind: 'item', item })
    }
    for (const card of session.cards) {
      // A newer daemon may raise a kind that this client does not know.
      const level = CARD_KINDS[card.kind] ?? 'demand'
      needs.push({ key: `${id}/card/${card.id}`, session, level, at: card.raisedAt, kind: 'card', card })
    }
  }
  return needs.sort((a, b) => Number(a.level === 'news') - Number(b.level === 'news') || a.at - b.at)
}
