import { Cron } from 'croner'
import { z } from 'zod'
import type { Wire } from '../process/translator.js'
import type { ClaudeState } from './claude-state.js'

/** The key of the one wake-up that `ScheduleWakeup` keeps. The others are the ids of cron jobs. */
const LOOP = 'loop'

const wakeup = z.object({ scheduledFor: z.number() })
const cronJob = z.object({ id: z.string(), recurring: z.boolean().optional(), nextFireAt: z.number().optional() })

/** Reads the result of one of the CLI's own wake-up tools. `cron` is the line that `CronCreate` was given. */
export function readWakeTool(
  state: ClaudeState,
  tool: { name: string; cron?: string | undefined },
  result: unknown,
  wire: Wire,
): void {
  const job = cronJob.safeParse(result).data
  const at = wakeup.safeParse(result).data?.scheduledFor
  if (tool.name === 'ScheduleWakeup' && at !== undefined) {
    if (at > 0) state.wakes[LOOP] = { at }
    else delete state.wakes[LOOP]
  } else if (tool.name === 'CronCreate' && job) {
    const onTimeAt = nextRun(tool.cron, wire)
    const firstAt = job.nextFireAt ?? onTimeAt
    if (firstAt === undefined) return
    const lagMs = Math.max(0, firstAt - (onTimeAt ?? firstAt))
    state.wakes[job.id] = { at: firstAt, ...(job.recurring !== false && { cron: tool.cron, lagMs }) }
  } else if (tool.name === 'CronDelete' && job) delete state.wakes[job.id]
  else return
  reportWake(state, wire)
}

/** At a turn's end: forgets the wake-ups that have fired, and moves a recurring one on. */
export function passWakes(state: ClaudeState, wire: Wire): void {
  const fired = Object.entries(state.wakes).filter(([, { at }]) => at <= wire.now)
  for (const [id, { cron, lagMs = 0 }] of fired) {
    const at = nextRun(cron, { ...wire, now: wire.now - lagMs })
    if (at === undefined) delete state.wakes[id]
    else state.wakes[id] = { at: at + lagMs, cron, lagMs }
  }
  if (fired.length > 0) reportWake(state, wire)
}

function reportWake({ wakes }: ClaudeState, wire: Wire): void {
  const times = Object.values(wakes).map(({ at }) => at)
  wire.emit({ type: 'wake.scheduled', at: times.length > 0 ? Math.min(...times) : null })
}

function nextRun(cron: string | undefined, { launch, now }: Wire): number | undefined {
  if (cron === undefined) return undefined
  try {
    return new Cron(cron, { timezone: launch.env.TZ }).nextRun(new Date(now))?.getTime()
  } catch {
    return undefined
  }
}
