import { cutEnd, cutStart } from '../../detect/cut-text.js'
import { levelOf } from '../../detect/need-kinds.js'
import type { InboxReason } from '../../detect/transcript-row.js'
import type { Request } from '../engine-event.js'
import type { SessionContext } from './context.js'
import { type Draft, nextId, recordDecision, writeNotice } from './draft.js'
import type { Judged } from './events.js'
import { withKeptBack } from './kept-back.js'
import { MAX_CARDS, MAX_ITEM_CHARS } from './limits.js'
import type { Card, InboxItem, Notification } from './model.js'

const NOTIFICATION_CHARS = 500

export interface Surfacing {
  reason: InboxReason
  detail?: string
  text: string
  rule: string
  summary: string
  judged?: Judged
  replySeq?: number | null
  quietly?: boolean
}

/** Each item, request and card is raised with a row of its own, so that row's number tells it from every other. */
export const keyOfRow = (seq: number): string => String(seq)

export function reasonOf({ kind }: Request): 'permission' | 'question' {
  return kind === 'permission' ? 'permission' : 'question'
}

/** The item that the user sees: the first open request, else the session's own. It may be snoozed. */
export function currentItem({ requests, item }: SessionContext): InboxItem | null {
  const [request] = requests
  if (!request) return item
  return {
    key: request.key,
    reason: reasonOf(request),
    detail: request.kind === 'plan' ? 'plan' : null,
    text: request.text,
    replySeq: null,
    raisedAt: request.raisedAt,
    snoozedUntil: request.snoozedUntil,
  }
}

export function questionStands({ item }: SessionContext): boolean {
  return item?.reason === 'question' || item?.reason === 'permission'
}

export function notify(session: Draft, about: Notification['about'], text: string, detail?: string | null): void {
  const notification: Notification = {
    id: nextId(session),
    sessionId: session.id,
    sessionName: session.name,
    level: levelOf(about, detail),
    about,
    text: (about === 'question' ? cutStart : cutEnd)(text, NOTIFICATION_CHARS),
    origin: session.origin,
  }
  session.out.effects.push({ type: 'notify', notification })
}

export function clearItem(session: Draft): void {
  session.item = null
  session.inboxCheckInAt = null
}

/** A time-out or an error is out of date once the agent is at work again. */
export function clearSetback(session: Draft): void {
  if (session.item?.reason === 'wait_timeout' || session.item?.reason === 'error') clearItem(session)
}

export function keepStandingQuestion(session: Draft, judged?: Judged): void {
  const summary = 'An earlier question is still unanswered, so it stays in the inbox.'
  recordDecision(session, { outcome: 'surface', rule: 'question-stands', reason: 'question', summary }, judged)
}

/** Puts an item in the inbox, unless that would hide a question, or an offer would hide a block. Returns whether it did. */
export function surface(session: Draft, surfacing: Surfacing): boolean {
  const { reason, detail, rule, summary, judged, quietly } = surfacing
  const mayReplaceQuestion =
    detail === 'offer' ? session.item?.detail === 'offer' : reason === 'question' || reason === 'permission'
  const isCovered = session.requests.length > 0 || (questionStands(session) && !mayReplaceQuestion)
  // The user snoozed what they saw, and not what comes behind it.
  if (isCovered && levelOf(reason, detail) === 'demand' && currentItem(session)?.snoozedUntil) endSnooze(session)
  if (questionStands(session) && !mayReplaceQuestion) {
    if (!judged) writeNotice(session, reason, surfacing.text)
    keepStandingQuestion(session, judged)
    return false
  }
  const { text, earlier } = withKeptBack(session, surfacing)
  clearItem(session)
  session.item = {
    key: keyOfRow(session.rows + 1),
    reason,
    detail: detail ?? null,
    text: cutStart(text, MAX_ITEM_CHARS),
    replySeq: surfacing.replySeq ?? null,
    ...(earlier && { earlier }),
    raisedAt: session.now,
    snoozedUntil: null,
  }
  recordDecision(session, { outcome: 'surface', rule, summary, reason, ...(detail && { detail }) }, judged)
  if (!quietly) notify(session, reason, text, detail)
  session.raise({ type: 'item.raised' })
  return true
}

export function clearCard(session: Draft, id: string): void {
  session.cards = session.cards.filter((card) => card.id !== id)
}

export function raiseCard(session: Draft, card: Omit<Card, 'key' | 'raisedAt'>): void {
  writeNotice(session, card.kind, card.text)
  if (session.settings.mutedCards.includes(card.kind)) return
  clearCard(session, card.id)
  session.cards = [...session.cards, { ...card, key: keyOfRow(session.rows), raisedAt: session.now }].slice(-MAX_CARDS)
  notify(session, card.kind, card.text)
}

/** It replaces the last one. */
export function raiseUpdate(session: Draft, text: string): void {
  raiseCard(session, { id: 'session_update', kind: 'session_update', text })
}

export function endSnooze(session: Draft): void {
  const item = currentItem(session)
  const target = session.requests[0] ?? session.item
  if (target) target.snoozedUntil = null
  if (item) notify(session, item.reason, item.text, item.detail)
}
