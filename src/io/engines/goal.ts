import { z } from 'zod'
import type { EngineEvent } from '../../actors/contract/engine.js'
import type { Wire } from './process/translator.js'

export const GOAL_JOB_ID = 'goal'

/** By a goal's status: how it ended, and whether that left its work undone. */
export const GOAL_ENDINGS: Record<string, { how: string; isShort?: true }> = {
  complete: { how: 'was reached' },
  paused: { how: 'was paused' },
  blocked: { how: 'is blocked', isShort: true },
  usageLimited: { how: 'reached a limit of usage', isShort: true },
  budgetLimited: { how: 'spent its budget', isShort: true },
}

export const goalSchema = z.object({ objective: z.string(), status: z.string() })

/** A translator's part of its state. `goalFellShort` is the cause for an error at the turn's end. */
export const goalState = z.object({ hasGoal: z.boolean().optional(), goalFellShort: z.string().optional() })

/** While a goal is active its agent starts one turn after another, so it counts as a job. */
export function goalStarted(objective: string): EngineEvent {
  const job = { id: GOAL_JOB_ID, kind: 'goal', description: `its goal: ${objective}`, service: false }
  return { type: 'job.started', job }
}

/** With no goal, it was cleared. */
export function followGoal(
  state: z.infer<typeof goalState>,
  goal: z.infer<typeof goalSchema> | null | undefined,
  wire: Wire,
): void {
  const isActive = goal?.status === 'active'
  if (isActive === (state.hasGoal ?? false)) return
  state.hasGoal = isActive
  state.goalFellShort = undefined
  if (isActive) return wire.emit(goalStarted(goal.objective))
  const { how, isShort } = goal
    ? (GOAL_ENDINGS[goal.status] ?? { how: `ended as "${goal.status}"`, isShort: true })
    : { how: 'was cleared', isShort: false }
  wire.emit({ type: 'job.ended', id: GOAL_JOB_ID, how })
  if (isShort) state.goalFellShort = `The agent's goal "${goal?.objective}" ${how}`
}
