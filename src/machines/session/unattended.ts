import type { Letter } from './context.js'
import type { ChartContext, Draft } from './draft.js'
import { surface } from './inbox.js'
import { MAX_AGENT_DELIVERIES } from './limits.js'
import { closeTurn } from './turn.js'

// The two bounds on what happens with no word from the user: its cost, and the messages between agents.

export function overSpendCap({ usage, settings }: ChartContext): boolean {
  return settings.maxUnattendedUsd !== null && usage.unattendedUsd > settings.maxUnattendedUsd
}

export function isBlocked(session: ChartContext, { from }: Letter): boolean {
  if (from === 'user' || from === 'check_in') return false
  return overSpendCap(session) || (from === 'agent' && session.agentDeliveries >= MAX_AGENT_DELIVERIES)
}

export function raiseSpendCap(session: Draft): void {
  const { usage, settings } = session
  const text =
    `It has cost $${usage.unattendedUsd.toFixed(2)} since your last message, which is past maxUnattendedUsd ` +
    `($${settings.maxUnattendedUsd}), so it gets no more automatic turns; send it a message to go on.`
  raiseBlock(session, 'spend_cap', text)
}

export function raiseBlockedMail(session: Draft): void {
  if (overSpendCap(session)) return raiseSpendCap(session)
  const text = `Other agents have sent it ${MAX_AGENT_DELIVERIES} messages in a row, so the rest wait; send it a message to let them through.`
  raiseBlock(session, 'agent_chatter', text)
}

function raiseBlock(session: Draft, detail: string, text: string): void {
  session.blockNoted = true
  closeTurn(session)
  session.raise({ type: 'limit.reached' })

  surface(session, { reason: 'error', detail, text, rule: detail.replace('_', '-'), summary: text })
}
