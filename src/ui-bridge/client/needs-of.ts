import type { Card, Choice, Countdown, InboxItem, SessionView } from '../../actors/contract/views.js'
import { levelOf, NEED_KINDS } from '../../detect/need-kinds.js'

/** One thing that a session puts before the user. */
export type Need = {
  /** Names its place in the inbox, which a later item of the session can take. */
  key: string
  session: SessionView
  level: 'demand' | 'news'
  at: number
  /** Those of the session's choices that answer this very thing. */
  choices: Choice[]
} & ({ kind: 'item'; item: InboxItem } | { kind: 'card'; card: Card } | { kind: 'countdown'; countdown: Countdown })

const ON_AN_ITEM: Choice['action'][] = [
  'approve',
  'deny',
  'alwaysAllow',
  'answer',
  'send',
  'keepWaiting',
  'checkIn',
  'dismiss',
  'snooze',
  'handoff',
]

const isOnCard = ({ params }: Choice, { id }: Card): boolean => [params.card, params.request, params.id].includes(id)

/** A countdown comes first, as it will not wait; then demands, then news, each with the longest waiting first. */
export function needsOf(sessions: Iterable<SessionView>): Need[] {
  const needs: Need[] = []
  for (const session of sessions) {
    // A host of a fleet that runs the first release lists no choices.
    const { id, inbox: item, countdown, cards, choices: offered = [] } = session
    if (countdown?.phase === 'counting') {
      const choices = offered.filter(({ action }) => action === 'abort')
      needs.push({ key: `${id}/countdown`, session, level: 'demand', at: 0, choices, kind: 'countdown', countdown })
    }
    if (item) {
      const level = levelOf(item.reason, item.detail)
      const choices = offered.filter(
        (choice) => ON_AN_ITEM.includes(choice.action) && !cards.some((card) => isOnCard(choice, card)),
      )
      needs.push({ key: `${id}/item`, session, level, at: item.raisedAt, choices, kind: 'item', item })
    }
    for (const card of cards) {
      const level = levelOf(card.kind)
      const choices = offered.filter((choice) => isOnCard(choice, card))
      needs.push({ key: `${id}/card/${card.id}`, session, level, at: card.raisedAt, choices, kind: 'card', card })
    }
  }
  return needs.sort((a, b) => Number(a.level === 'news') - Number(b.level === 'news') || a.at - b.at)
}

/** Unlike its place, this is never the key of another need of its session. */
export function keyOf(need: Need): string {
  return need.kind === 'item' ? need.item.key : need.kind === 'card' ? need.card.key : need.countdown.callId
}

export function titleOf(need: Need): string {
  if (need.kind === 'countdown') return 'Countdown'
  if (need.kind === 'card') return NEED_KINDS[need.card.kind].title
  const { reason, detail } = need.item
  if (detail === 'plan') return 'Plan'
  if (detail === 'offer') return 'Finished, with an offer'
  const { title } = NEED_KINDS[reason]
  return detail && reason === 'wait_timeout' ? `${title} · ${detail.replaceAll('_', ' ')}` : title
}
