import { Cron } from 'croner'
import type { EngineEvent } from '../../actors/contract/engine.js'
import { GOAL_JOB_ID, goalStarted } from '../../io/engines/goal.js'
import type { Hook } from './hook-request.js'
import {
  askPermission,
  endTool,
  isAnswered,
  OWNER,
  type RecentCall,
  startTool,
  UNHOOKED_REQUEST,
} from './hook-tools.js'

const MAX_CAUSE_CHARS = 600
/** Claude Code cuts the prompt of a wake-up in its list. */
const KNOWN_PROMPT_CHARS = 500
const ENGINE_PROMPT =
  /^\s*<(task-notification|(teammate|agent|cross-session)-message|channel source|subagent_notification)\b/

/** What is known of the session before a hook, or a look at its screen. */
export interface Watched {
  now: number
  inTurn: boolean
  /** When the open turn began, or the user last typed in it. */
  turnBeganAt: number | undefined
  requests: { id: string; raisedAt: number }[]
  /** The open calls of the main agent. */
  tools: string[]
  calls: RecentCall[]
  /** The jobs that the engine itself reported. */
  jobs: string[]
  /** The engine's own wake-ups, as of the last turn's end. */
  crons: NonNullable<Hook['session_crons']>
  /** The reply in which the agent said that it waits, if it is held on that or was when this turn began. */
  heldOn: string | undefined
}

export function translateHook(hook: Hook, session: Watched): EngineEvent[] {
  const events = [...goalOf(hook, session), ...eventsOf(hook, session)]
  if (events.some(({ type }) => type === 'request.opened'))
    events.unshift({ type: 'request.closed', id: UNHOOKED_REQUEST })
  return events.filter((event) => event.type !== 'request.closed' || session.requests.some(({ id }) => id === event.id))
}

/** A turn that fails just before the agent exits, or whose agent is killed, runs no hook of its own. */
export function exitEvents(cuts: 'turn' | 'wait' | undefined): EngineEvent[] {
  const exited = { type: 'process.exited', message: 'The session was closed in its terminal.' } as const
  const message = `The agent ended in the middle of a ${cuts}. Look at its terminal, and resume it there.`
  return cuts ? [{ type: 'failed', failure: { kind: 'other', message } }, exited] : [exited]
}

function eventsOf(hook: Hook, session: Watched): EngineEvent[] {
  // Bide may have been down when the turn began.
  const turn: EngineEvent[] = session.inTurn || hook.agent_id ? [] : [{ type: 'turn.started' }]
  const form = `${OWNER.main}form-${hook.mcp_server_name}`
  switch (hook.hook_event_name) {
    case 'UserPromptSubmit':
      return hook.agent_id ? [{ type: 'activity' }] : takePrompt(hook.prompt ?? '', session)
    case 'PreToolUse':
      return [...turn, ...startTool(hook)]
    case 'PermissionRequest':
      return isAnswered(hook, session.calls) ? [] : [...turn, ...askPermission(hook)]
    case 'PostToolUse':
    case 'PostToolUseFailure':
      return endTool(hook, hook.hook_event_name === 'PostToolUseFailure')
    case 'Elicitation':
      return [
        { type: 'request.opened', request: { id: form, kind: 'question', text: hook.message ?? 'A form is open.' } },
      ]
    case 'ElicitationResult':
      return [{ type: 'request.closed', id: form }]
    case 'SubagentStop':
      return closeRequests(session, OWNER.agent(hook.agent_id ?? ''))
    case 'Stop': {
      const ended = { type: 'turn.ended', text: hook.last_assistant_message ?? '' } as const
      // Another Stop hook sent the agent back to work, so this is the same turn, and its wait still counts.
      const wait: EngineEvent[] =
        hook.stop_hook_active && session.heldOn ? [{ type: 'text', text: session.heldOn }, { type: 'reply.ended' }] : []
      return [...turn, ...wait, ...settle(session), ...jobsOf(hook, session), ...wakeOf(hook, session), ended]
    }
    case 'Interrupt':
      return [...settle(session), { type: 'turn.ended', interrupted: true }]
    case 'StopFailure':
      return [...turn, ...settle(session), failureOf(hook)]
    case 'SessionEnd':
      // Every other reason is something that the user typed.
      return exitEvents(session.inTurn && hook.reason === 'other' ? 'turn' : undefined)
    default:
      return []
  }
}

/** No hook tells when the user pauses or clears a goal of Codex's, so it counts only until they step in. */
function goalOf(
  { hook_event_name: event, tool_name: tool = '', goal, agent_id: agent }: Hook,
  { jobs }: Watched,
): EngineEvent[] {
  if (agent) return []
  const told = /^(create|get|update)_goal$/.test(tool) ? goal : undefined
  const isKnown = jobs.includes(GOAL_JOB_ID)
  if (told?.status === 'active') return isKnown ? [] : [goalStarted(told.objective)]
  const isOver = told !== undefined || event === 'UserPromptSubmit' || event === 'Interrupt'
  return isKnown && isOver ? [{ type: 'job.ended', id: GOAL_JOB_ID, how: 'ended' }] : []
}

/** Claude Code's own wake-ups come through the same hook as typing, and must not clear a question. */
function takePrompt(text: string, session: Watched): EngineEvent[] {
  const isWake = session.crons.some(
    ({ prompt }) => prompt?.slice(0, KNOWN_PROMPT_CHARS) === text.slice(0, KNOWN_PROMPT_CHARS),
  )
  if (!isWake && !ENGINE_PROMPT.test(text)) return [{ type: 'user.typed', text }]
  const ended = text.split('<task-notification>').flatMap((note): EngineEvent[] => {
    const [id, status] = ['task-id', 'status'].map((tag) => new RegExp(`<${tag}>([^<]{1,200})<`).exec(note)?.[1])
    // A monitor's event has no status, and is no end.
    return id && status ? [{ type: 'job.ended', id, how: status === 'killed' ? 'was stopped' : status }] : []
  })
  return [...ended, { type: 'turn.started' }]
}

/** A call that was denied, cancelled or left running has no hook for its end. */
export function settle(session: Watched): EngineEvent[] {
  return [...closeRequests(session, OWNER.main), ...session.tools.map((id) => ({ type: 'tool.ended', id }) as const)]
}

function closeRequests({ requests }: Watched, owner: string): EngineEvent[] {
  return requests.filter(({ id }) => id.startsWith(owner)).map(({ id }) => ({ type: 'request.closed', id }))
}

function jobsOf({ background_tasks: tasks }: Hook, { jobs }: Watched): EngineEvent[] {
  if (!tasks) return []
  const live = tasks.filter(({ status = '' }) => !['completed', 'failed', 'killed'].includes(status))
  const gone = jobs.filter((id) => !live.some((task) => task.id === id))
  return [
    ...gone.map((id) => ({ type: 'job.ended', id, how: 'ended' }) as const),
    ...live.map(({ id, type, description = type, command }): EngineEvent => {
      const kind = type === 'shell' ? 'command' : type === 'subagent' ? 'agent' : type
      return { type: 'job.started', job: { id, kind, description, command } }
    }),
  ]
}

function wakeOf({ session_crons: crons = [] }: Hook, session: Watched): EngineEvent[] {
  const times = crons
    .filter(({ id }) => !session.crons.some((known) => known.id === id))
    .flatMap(({ schedule }) => nextRun(schedule, session.now) ?? [])
  return times.length > 0 ? [{ type: 'wake.scheduled', at: Math.min(...times) }] : []
}

function nextRun(schedule: string, now: number): number | undefined {
  try {
    return new Cron(schedule).nextRun(new Date(now))?.getTime()
  } catch {
    return undefined
  }
}

function failureOf({ error = 'unknown', error_details: details, last_assistant_message: said }: Hook): EngineEvent {
  return turnFailed(said ?? details ?? error, error === 'authentication_failed' ? 'auth' : 'other')
}

/** Bide cannot make an attached session go on, so no failure is of a kind that it would wait out. */
export function turnFailed(words: string, kind: 'auth' | 'other' = 'other'): EngineEvent {
  const cause = words.slice(0, MAX_CAUSE_CHARS).replace(/\.$/, '')
  return { type: 'failed', failure: { kind, message: `The turn failed: ${cause}. Go on with it in its terminal.` } }
}
