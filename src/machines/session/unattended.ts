import type { Letter } from './context.js'
import type { ChartContext, Draft } from './draft.js'
import { questionStands, surface } from './inbox.js'
import { MAX_AGENT_DELIVERIES } from './limits.js'
import { closeTurn } from './turn.js'

// The bounds on what happens with no word from the user: its cost, and the messages of agents and events.

type Spender = Pick<ChartContext, 'usage' | 'settings'>

/** Whether it has passed a cap on the whole session, or does with `more`. */
export function overSessionCap(
  { usage, settings }: Spender,
  more: { costUsd?: number; tokens?: number } = {},
): boolean {
  return (
    usage.costUsd + (more.costUsd ?? 0) > (settings.maxSessionUsd ?? Infinity) ||
    usage.tokens + (more.tokens ?? 0) > (settings.maxSessionTokens ?? Infinity)
  )
}

/** Whether any cap allows it no more automatic turns. */
export function overSpendCap(session: Spender): boolean {
  const { usage, settings } = session
  return (
    usage.unattendedUsd > (settings.maxUnattendedUsd ?? Infinity) ||
    settings.dayIsSpent === true ||
    overSessionCap(session)
  )
}

export function isBounded({ from }: Letter): boolean {
  return from === 'agent' || from === 'event'
}

/** An event is not the user, so it waits behind whatever only the user can settle. */
export function isKept(session: ChartContext, { from }: Letter): boolean {
  // The alarm of a queued session goes with its place in the queue, which it has only while a message is next.
  if (from !== 'event' || session.task?.obstacles.length) return false
  return session.requests.length > 0 || questionStands(session) || session.item?.reason === 'error'
}

export function isBlocked(session: ChartContext, letter: Letter): boolean {
  const { from } = letter
  if (from === 'user' || from === 'check_in') return false
  return overSpendCap(session) || (isBounded(letter) && session.agentDeliveries >= MAX_AGENT_DELIVERIES)
}

function passedCap({ id, usage, settings }: Draft): string {
  const { maxSessionUsd, maxSessionTokens, maxDailyUsd, maxUnattendedUsd, dayIsSpent } = settings
  const raise = (cap: string): string =>
    `raise it with \`bide config set --session ${id} ${cap} N\`, then send a message`
  if (usage.costUsd > (maxSessionUsd ?? Infinity))
    return `It has cost $${usage.costUsd.toFixed(2)}, which is past maxSessionUsd ($${maxSessionUsd}); ${raise('maxSessionUsd')}.`
  if (usage.tokens > (maxSessionTokens ?? Infinity))
    return `It has used ${usage.tokens} tokens, which is past maxSessionTokens (${maxSessionTokens}); ${raise('maxSessionTokens')}.`
  const cause = dayIsSpent
    ? `The sessions have cost more than maxDailyUsd ($${maxDailyUsd}) today`
    : `It has cost $${usage.unattendedUsd.toFixed(2)} since your last message, which is past maxUnattendedUsd ($${maxUnattendedUsd})`
  return `${cause}, so it gets no more automatic turns; send it a message to go on.`
}

export function raiseSpendCap(session: Draft): void {
  raiseBlock(session, 'spend_cap', passedCap(session))
}

export function raiseBlockedMail(session: Draft): void {
  if (overSpendCap(session)) return raiseSpendCap(session)
  const text = `Other agents and events have sent it ${MAX_AGENT_DELIVERIES} messages in a row, so the rest wait; send it a message to let them through.`
  raiseBlock(session, 'agent_chatter', text)
}

function raiseBlock(session: Draft, detail: string, text: string): void {
  session.blockNoted = true
  closeTurn(session)
  session.raise({ type: 'limit.reached' })

  surface(session, { reason: 'error', detail, text, rule: detail.replace('_', '-'), summary: text })
}
