import { readFile, stat } from 'node:fs/promises'
import { resolve } from 'node:path'
import { z } from 'zod'
import type { EngineEvent } from '../../actors/contract/engine.js'
import type { Core } from '../../actors/extension.js'
import { seemsRunning } from '../../io/engines/process/process-identity.js'
import { attachmentOf, watchedOf } from './attachment.js'
import { UNHOOKED_REQUEST } from './hook-tools.js'
import { readSavedTurn, type SavedTurn } from './saved-turn.js'
import { exitEvents, settle, turnFailed, type Watched } from './translate-hook.js'

const MAX_FILE_BYTES = 64 * 1024
/** A menu that the user opened, such as /config. */
const OWN_DIALOG = 'dialog open'

const statusFile = z.object({
  sessionId: z.string(),
  kind: z.literal('interactive'),
  entrypoint: z.literal('cli'),
  status: z.enum(['waiting', 'busy', 'idle', 'shell']),
  statusUpdatedAt: z.number(),
  waitingFor: z.string().max(200).optional(),
})

interface Screen {
  shows: 'request' | 'menu' | 'work' | 'prompt'
  /** In ms since the epoch. */
  since: number
  /** Claude Code's word for the request, such as "permission prompt". */
  about?: string | undefined
}

/**
 * What Claude Code's terminal UI shows, from the file that it keeps for each of its processes. That file is no
 * documented interface, so one that is missing or of another shape tells nothing.
 */
async function readScreen(transcript: string, pid: number, conversationId: string): Promise<Screen | undefined> {
  // A transcript is CONFIG/projects/PROJECT/ID.jsonl.
  const path = resolve(transcript, '../../../sessions', `${pid}.json`)
  try {
    const file = await stat(path)
    if (!file.isFile() || file.size > MAX_FILE_BYTES) return undefined
    const json: unknown = JSON.parse(await readFile(path, 'utf8'))
    const { sessionId, status, statusUpdatedAt: since, waitingFor: about } = statusFile.parse(json)
    if (sessionId !== conversationId) return undefined
    if (status === 'waiting') return { shows: about === OWN_DIALOG ? 'menu' : 'request', since, about }
    return { shows: status === 'busy' ? 'work' : 'prompt', since }
  } catch {
    return undefined
  }
}

/** Between two requests in a row, the screen shows neither for a moment. */
const STEADY_MS = 1000
/** A hook says more than the screen does, so it is given this long to come. */
const HOOK_HEAD_START_MS = 5000

/** Makes up for the hooks that Claude Code lacks (an answer, Esc, some requests), and for one that was lost. */
function translateScreen(
  { shows, since, about = 'input needed' }: Screen,
  session: Watched,
  savedTurn: () => SavedTurn | undefined,
): EngineEvent[] {
  const { now, requests, turnBeganAt } = session
  if (shows === 'menu' || now - since < STEADY_MS) return []
  const hookIsOverdue = now - since >= HOOK_HEAD_START_MS
  if (shows === 'request') {
    const text = `Claude Code waits for you in its terminal (${about}).`
    const request = { id: UNHOOKED_REQUEST, kind: 'question', text } as const
    return requests.length === 0 && hookIsOverdue ? [{ type: 'request.opened', request }] : []
  }
  const isOver = shows === 'prompt' && hookIsOverdue && turnBeganAt !== undefined && since > turnBeganAt
  const turn = isOver ? savedTurn() : undefined
  if (turn?.hookReason !== undefined) {
    const failed = turnFailed(`a hook stopped it: ${turn.hookReason}`)
    return [...settle(session), { type: 'text', text: turn.text }, { type: 'reply.ended' }, failed]
  }
  if (turn?.interrupted) return [...settle(session), { type: 'turn.ended', interrupted: true }]
  if (turn) return [...settle(session), { type: 'turn.ended', text: turn.text }]
  return requests.filter(({ raisedAt }) => raisedAt < since).map(({ id }) => ({ type: 'request.closed', id }))
}

const LOOK_AT_WORK_MS = 2000
const LOOK_AT_REST_MS = 30_000

/** How soon a session's agent should be looked at. Undefined if it has none that runs. */
export function nextLookInMs(core: Core, id: string): number | undefined {
  const context = core.context(id)
  if (!context?.is('attached') || context.enginePid === null) return undefined
  const isAtWork = context.turn !== null || context.requests.length > 0
  return isAtWork && context.engine === 'claude' ? LOOK_AT_WORK_MS : LOOK_AT_REST_MS
}

/** Reports what no hook has: that the agent was killed, or what happened on Claude Code's screen. */
export async function lookAtAgent(core: Core, id: string): Promise<void> {
  const attachment = attachmentOf(core, id)
  const context = core.context(id)
  if (!attachment || !context?.is('attached') || context.enginePid === null) return
  const { process, transcript, turnBeganAt = 0 } = attachment
  if (!process || !seemsRunning(process)) {
    return core.report(id, exitEvents(context.turn ? 'turn' : context.hold ? 'wait' : undefined))
  }
  if (context.engine !== 'claude' || !transcript || !context.conversationId) return
  const screen = await readScreen(transcript, process.pid, context.conversationId)
  const session = watchedOf(context, attachment, core.clock.now())
  const events = screen ? translateScreen(screen, session, () => readSavedTurn(transcript, turnBeganAt)) : []
  if (events.length > 0) await core.report(id, events)
}
