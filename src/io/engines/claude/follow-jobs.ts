import { z } from 'zod'
import type { JobStart } from '../../../actors/contract/engine.js'
import type { Wire } from '../process/translator.js'
import type { ClaudeState } from './claude-state.js'

const KINDS: Record<string, string> = { local_bash: 'command', local_agent: 'agent', remote_agent: 'agent' }

const task = z.object({
  task_id: z.string(),
  task_type: z.string().default('task'),
  description: z.string().default('a background task'),
  tool_use_id: z.string().optional(),
  is_backgrounded: z.boolean().optional(),
  /** The CLI's own housekeeping. */
  ambient: z.boolean().optional(),
})
const taskList = z.object({ tasks: z.array(task) })
const taskEnd = z.object({
  task_id: z.string(),
  status: z.string(),
  summary: z.string().default(''),
  summary_is_report: z.boolean().optional(),
  reason: z.string().optional(),
})

export function readTaskList(state: ClaudeState, message: unknown, wire: Wire): void {
  const { tasks } = taskList.parse(message)
  for (const listed of tasks) if (!state.jobs[listed.task_id]) startJob(state, listed, wire)
  for (const [id, { ended }] of Object.entries(state.jobs)) {
    if (!ended && !tasks.some(({ task_id }) => task_id === id)) endJob(state, id, 'ended', wire)
  }
}

export function readTaskStart(state: ClaudeState, message: unknown, wire: Wire): void {
  const started = task.parse(message)
  if (started.is_backgrounded !== false) startJob(state, started, wire)
  else if (started.tool_use_id) state.foreground[started.task_id] = started.tool_use_id
}

export function readTaskEnd(state: ClaudeState, message: unknown, wire: Wire): void {
  const ended = taskEnd.parse(message)
  delete state.foreground[ended.task_id]
  if (ended.reason === 'unfinished_at_resume') state.filingOldJobs = true
  if (state.jobs[ended.task_id]) endJob(state, ended.task_id, howOf(ended), wire)
}

export function reportEndedJobs(state: ClaudeState, wire: Wire): void {
  state.dueAt.jobEnds = undefined
  for (const [id, { ended }] of Object.entries(state.jobs)) {
    if (!ended) continue
    delete state.jobs[id]
    wire.emit({ type: 'job.ended', id, how: ended })
  }
}

function startJob(state: ClaudeState, started: z.infer<typeof task>, wire: Wire): void {
  if (started.ambient) return
  const { task_id: id, description } = started
  const toolCallId = started.tool_use_id ?? state.foreground[id]
  const tool = toolCallId === undefined ? undefined : state.tools[toolCallId]
  const kind = tool?.name === 'Monitor' ? 'monitor' : (KINDS[started.task_type] ?? started.task_type)
  const job: JobStart = { id, description, kind }
  if (toolCallId) job.toolCallId = toolCallId
  if (tool?.command) job.command = tool.command
  // A monitor often runs a watcher, such as `tail -f`, and yet the agent waits on it.
  if (kind !== 'command') job.service = false
  state.jobs[id] = {}
  wire.emit({ type: 'job.started', job })
}

/**
 * A job that ends while the model writes its last message is news to the agent, and the CLI begins another turn for it
 * right after. Its end is held back until then, or the turn would seem to be the last.
 */
function endJob(state: ClaudeState, id: string, how: string, wire: Wire): void {
  state.jobs[id] = { ended: how }
  const anotherStepFollows = Object.values(state.tools).some(({ subAgent }) => !subAgent)
  if (!state.turn || anotherStepFollows) reportEndedJobs(state, wire)
}

function howOf({ status, summary, summary_is_report }: z.infer<typeof taskEnd>): string {
  const code = summary_is_report ? undefined : /exit code (-?\d+)\)?$/.exec(summary.slice(-40))?.[1]
  if (code !== undefined) return `exited with code ${code}`
  if (status === 'completed') return 'finished'
  return status === 'stopped' || status === 'killed' ? 'was stopped' : status
}
