import type { Asked } from '../../detect/allow-rule.js'
import type { SessionEvent } from '../../machines/session/events.js'
import { NOTHING_SEEN } from '../../machines/session/model.js'
import type { Request } from './engine.js'
import type { Choice, SessionView } from './views.js'

/** A choice, and the event that it would send. Without an event it is open whatever state the chart is in. */
export type Offer = Choice & { event?: Partial<SessionEvent> & Pick<SessionEvent, 'type'> }

type Shown = Omit<SessionView, 'choices' | 'description'>

function verdictOffers(params: Choice['params'], event?: Offer['event']): Offer[] {
  return [
    { action: 'approve', label: 'Approve', params, event },
    { action: 'deny', label: 'Deny', params, event },
  ]
}

/** What a rule could allow of a request. Nothing, if only a person may answer it. */
export function askedOf({ kind, warning, asksFor }: Request): Asked | undefined {
  return kind === 'permission' && warning === undefined ? asksFor : undefined
}

function ruleOffers(asked: Asked, params: Choice['params'], event: Offer['event']): Offer[] {
  return (['session', 'repository'] as const).map((scope) => ({
    action: 'alwaysAllow',
    label: `Always allow this ${'tool' in asked ? 'tool' : 'command'} in the ${scope}`,
    params: { ...params, scope },
    event,
  }))
}

/** Names the item in view, so that a choice which is out of date is refused. */
function onItem({ id: session, inbox, snoozed }: Shown): { session: string; seen: string } {
  return { session, seen: (inbox ?? snoozed)?.key ?? NOTHING_SEEN }
}

function inboxOffers(view: Shown): Offer[] {
  const [request] = view.requests
  const item = view.inbox ?? view.snoozed
  const params = onItem(view)
  const offers: Offer[] = []
  if (request) {
    const [named, event] = [{ ...params, request: request.id }, { type: 'user.answer' } as const]
    if (request.kind !== 'question') offers.push(...verdictOffers(named, event))
    else if (request.questions?.length)
      offers.push({ action: 'answer', label: 'Answer', params: named, needs: 'answers', event })
    const asked = askedOf(request)
    if (asked) offers.push(...ruleOffers(asked, named, event))
  }
  // A request that outlived its turn is answered with a message.
  if (!request && (item?.reason === 'permission' || item?.detail === 'plan'))
    offers.push(...verdictOffers(params, { type: 'user.send' }))
  if (!item && view.snoozedUntil === null) return offers
  return [
    ...offers,
    { action: 'keepWaiting', label: 'Keep waiting', params, event: { type: 'user.keepWaiting' } },
    { action: 'dismiss', label: 'Dismiss', params, event: { type: 'user.dismiss' } },
    { action: 'snooze', label: 'Snooze', params, needs: 'until', event: { type: 'user.snooze' } },
    ...(view.snoozed ? [{ action: 'unsnooze', label: 'Un-snooze', params } as const] : []),
  ]
}

function cardOffers({ id: session, cards }: Shown): Offer[] {
  return cards.flatMap(({ id, key: seen, change, command }): Offer[] => [
    ...(change ? verdictOffers({ session, request: id, seen }) : []),
    ...(command === undefined ? [] : [{ action: 'stopCommand', label: 'Stop', params: { id } } as const]),
    { action: 'dismiss', label: 'Dismiss', params: { session, card: id, seen } },
  ])
}

function mailboxOffers({ id: session, mailbox }: Shown): Offer[] {
  return mailbox
    .filter(({ state, mayTakeBack }) => state !== 'handed' || mayTakeBack)
    .map(({ id, state }) => ({
      action: 'unsend',
      label: state === 'draft' ? 'Discard' : 'Take back',
      params: { session, message: id },
    }))
}

/** A session that has met a rate limit can go on with another engine. */
function handoffOffers({ id: session, hold, inbox }: Shown, engines: string[]): Offer[] {
  if (hold?.kind !== 'rate_limit' && inbox?.detail !== 'rate_limit') return []
  const offer = { action: 'handoff', event: { type: 'user.handoff' } } as const
  if (engines.length === 0) return [{ ...offer, label: 'Hand off', params: { session }, needs: 'engine' }]
  return engines.map((engine) => ({ ...offer, label: `Hand off to ${engine}`, params: { session, engine } }))
}

/** Every action on this session and on each thing that it shows. The chart says which of them it would take. */
export function offersOf(view: Shown, otherEngines?: string[]): Offer[] {
  const { id: session, status } = view
  const params = { session }
  const isClosed = status === 'stopped' || status === 'archived'
  const holdsWork = view.task?.worktree?.phase === 'unmerged' && view.task.worktree.changes?.files !== 0
  const offers: (Offer | false)[] = [
    ...inboxOffers(view),
    ...cardOffers(view),
    ...mailboxOffers(view),
    ...(otherEngines ? handoffOffers(view, otherEngines) : []),
    { action: 'send', label: 'Send', params: onItem(view), needs: 'text', event: { type: 'user.send' } },
    { action: 'checkIn', label: 'Check in', params: onItem(view), event: { type: 'user.checkIn' } },
    { action: 'interrupt', label: 'Interrupt', params, event: { type: 'user.interrupt' } },
    { action: 'abort', label: 'Abort', params, event: { type: 'user.abort' } },
    { action: 'schedule', label: 'Schedule', params, needs: 'schedule', event: { type: 'user.schedule' } },
    !!view.watches && { action: 'wake', label: 'Stop watching', params, event: { type: 'user.unwatch' } },
    { action: 'rename', label: 'Rename', params, needs: 'name', event: { type: 'user.configure' } },
    { action: 'takeover', label: 'Take over', params, event: { type: 'user.takeover' } },
    { action: 'handBack', label: 'Hand back', params, event: { type: 'user.handBack' } },
    ...(view.task?.worktree
      ? ([
          { action: 'merge', label: 'Merge', params, event: { type: 'user.merge' } },
          { action: 'discard', label: 'Discard', params, event: { type: 'user.discard' } },
        ] as const)
      : []),
    // These are taken in any state, and left out only where they would change nothing.
    !isClosed && { action: 'stop', label: 'Stop', params },
    status !== 'archived' && { action: 'archive', label: 'Archive', params },
    isClosed && !holdsWork && { action: 'remove', label: 'Delete', params },
  ]
  return offers.filter((offer) => offer !== false)
}

/** The first release lists no choices and knows no `seen`. It gets every offer, and itself refuses one that does not apply. */
export function choicesOfFirstRelease(view: Shown): Choice[] {
  return offersOf(view).map(({ event, params: { seen, ...params }, ...choice }) => {
    const dismissed = choice.action === 'dismiss' && !('card' in params) && view.inbox
    return { ...choice, params: dismissed ? { ...params, raisedAt: dismissed.raisedAt } : params }
  })
}

/** What the agent is told when a permission or plan has outlived its turn, so that only a message can answer it. */
export const VERDICT_MESSAGES = { allow: 'Approved. Go ahead.', deny: 'Not approved.' }
