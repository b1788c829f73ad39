import { computed } from '@preact/signals'
import type { Card, InboxItem, SessionView } from 'bide/client'
import { sessions } from '../state/live-sessions.js'

/** One thing that a session puts before the user. */
export type Need = { key: string; session: SessionView; level: 'demand' | 'news'; at: number } & (
  | { kind: 'item'; item: InboxItem }
  | { kind: 'card'; card: Card }
  | { kind: 'countdown'; countdown: NonNullable<SessionView['countdown']> }
)

const DEMANDS = new Set(['question', 'permission', 'error', 'approval'])

/** A countdown comes first, as it will not wait; then demands, then news, each with the longest waiting first. */
export function needsOf(sessions: Iterable<SessionView>): Need[] {
  const needs: Need[] = []
  const levelOf = (about: string): Need['level'] => (DEMANDS.has(about) ? 'demand' : 'news')
  for (const session of sessions) {
    const { id, inbox: item, countdown } = session
    if (countdown?.phase === 'counting') {
      needs.push({ key: `${id}/countdown`, session, level: 'demand', at: 0, kind: 'countdown', countdown })
    }
    if (item) {
      const key = `${id}/item`
      needs.push({
        key,
        session,
        level: item.detail === 'offer' ? 'news' : levelOf(item.reason),
        at: item.raisedAt,
        kind: 'item',
        item,
      })
    }
    for (const card of session.cards) {
      const key = `${id}/card/${card.id}`
      needs.push({ key, session, level: levelOf(card.kind), at: card.raisedAt, kind: 'card', card })
    }
  }
  return needs.sort((a, b) => Number(a.level === 'news') - Number(b.level === 'news') || a.at - b.at)
}

export const needs = computed(() => needsOf(sessions.value.values()))
