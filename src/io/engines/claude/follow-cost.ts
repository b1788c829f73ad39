import type { Wire } from '../process/translator.js'
import type { ClaudeState } from './claude-state.js'

export const COST_ID = 'bide-cost'

/**
 * A result tells the cost only when the turn is over, which is too late for a cap. `get_usage` has it as a number, but
 * also fetches a subscription's limits.
 */
export function askCost(wire: Wire): void {
  wire.write({ type: 'control_request', request_id: COST_ID, request: { subtype: 'get_session_cost' } })
}

/** The answer is the conversation's total, which a resumed process does not begin at nought. */
export function readCost(state: ClaudeState, text: string, wire: Wire): void {
  const totalUsd = Number(/^.*cost:\s*\$([\d.]+)/i.exec(text)?.[1])
  if (Number.isNaN(totalUsd)) return
  const costUsd = totalUsd - (state.seenCostUsd ?? totalUsd)
  state.seenCostUsd = totalUsd
  if (costUsd <= 0 || !state.turn) return
  state.advanceUsd = (state.advanceUsd ?? 0) + costUsd
  wire.emit({ type: 'usage', costUsd })
}

/** The part of a turn's exact cost that was not told during it. What rounding told too much is taken off the next. */
export function settleCost(state: ClaudeState, turnUsd: number): number {
  const restUsd = turnUsd - (state.advanceUsd ?? 0)
  state.advanceUsd = Math.max(0, -restUsd)
  state.seenCostUsd = state.totalCostUsd
  return Math.max(0, restUsd)
}
