import { cutEnd, cutMiddle } from '../../detect/cut-text.js'
import { readProbeAnswer } from '../../detect/read-probe-answer.js'
import { readReply } from '../../detect/read-reply.js'
import type { SessionContext, Turn } from './context.js'
import { type Draft, scaled, writeNotice, writeRow } from './draft.js'
import type { Sent } from './events.js'
import { raiseUpdate } from './inbox.js'
import { MAX_LINE_CHARS, MAX_OPEN_TOOLS, MAX_TOOL_DIFF_CHARS, MAX_TOOL_OUTPUT_CHARS, MINUTE_MS } from './limits.js'
import { keepReply } from './replies.js'
import { noteWork } from './wait.js'

type OpenTool = SessionContext['openTools'][number]

const AUTOMATIC = new Set<Turn['openedBy']>(['probe', 'card_request', 'auto_check_in'])

/** Only the short answers to Bide's hidden questions are hidden. */
export function isHidden({ openedBy, byUser }: Turn, text: string): boolean {
  if (byUser) return false
  if (openedBy === 'card_request') return readReply(text).prose === ''
  return openedBy === 'probe' && !['question', 'other'].includes(readProbeAnswer(text).kind)
}

export function noteText(session: Draft, { text, final, subAgent }: Sent<'text'>): void {
  const turn = subAgent ? null : session.turn
  if (text.trim() !== '') {
    const hidden = turn !== null && isHidden(turn, text)
    const seq = writeRow(session, { kind: 'text', text, hidden, ...(subAgent && { subAgent }) })
    if (turn?.said?.final) keepReply(turn, session.now)
    if (turn) turn.said = { text, seq, final: final === true }
  }
  session.raise({ type: 'activity' })
}

function writeTool(
  session: Draft,
  tool: OpenTool,
  state: 'open' | 'done' | 'failed',
  { output, diff }: { output?: string; diff?: string } = {},
): void {
  const { id, seq, at, turn, name, summary } = tool
  const shown = output ? { output: cutMiddle(output, MAX_TOOL_OUTPUT_CHARS) } : {}
  const edit = diff && state === 'done' ? { diff: cutEnd(diff, MAX_TOOL_DIFF_CHARS) } : {}
  session.out.rows.push({ seq, at, turn, kind: 'tool', id, name, summary, state, ...shown, ...edit })
}

export function noteToolStart(session: Draft, event: Sent<'tool.started'>): void {
  const { id, subAgent } = event
  const { turn, now, turns } = session
  const told = { name: cutEnd(event.name, MAX_LINE_CHARS), summary: cutEnd(event.summary, MAX_LINE_CHARS) }
  let tool = session.openTools.find((open) => open.id === id)
  if (tool) Object.assign(tool, told)
  else {
    tool = { id, seq: (session.rows += 1), at: now, turn: turns, ...told, aside: subAgent === true || !turn }
    session.openTools = [...session.openTools, tool].slice(-MAX_OPEN_TOOLS)
  }
  writeTool(session, tool, 'open')
  if (turn?.said?.final && !subAgent) keepReply(turn, now)
  noteWork(session)
  session.raise({ type: 'activity' })
}

export function noteToolEnd(session: Draft, { id, failed, ...result }: Sent<'tool.ended'>): void {
  const tool = session.openTools.find((open) => open.id === id)
  session.openTools = session.openTools.filter((open) => open !== tool)
  if (tool) writeTool(session, tool, failed ? 'failed' : 'done', result)
  session.raise({ type: 'activity' })
}

/** The engine's process is gone, and with it all that only it knew. */
export function forgetProcess(session: Draft): void {
  session.enginePid = null
  delete session.engineIsStale
  session.raise({ type: 'engine.gone' })
  for (const tool of session.openTools) writeTool(session, tool, 'failed')
  session.openTools = []
  session.ownWakeAt = null
  session.late = null
}

export function noteProcess(session: Draft, { pid }: Sent<'process.started'>): void {
  session.enginePid = pid
}

export function noteReady(session: Draft, { conversationId, capabilities }: Sent<'ready'>): void {
  session.conversationId = conversationId ?? session.conversationId
  Object.assign(session.capabilities, capabilities)
}

export function noteOwnWake(session: Draft, { at }: Sent<'wake.scheduled'>): void {
  session.ownWakeAt = at
  setParkTimer(session)
  if (session.turn) session.turn.wakeAt = at
}

export function noteUsage({ usage, turn }: Draft, { costUsd = 0, tokens = 0 }: Sent<'usage'>): void {
  usage.costUsd += costUsd
  usage.unattendedUsd += costUsd
  usage.tokens += tokens
  if (turn && AUTOMATIC.has(turn.openedBy)) usage.automaticCostUsd += costUsd
}

export function noteNotice(session: Draft, { text, card }: Sent<'notice'>): void {
  if (card) raiseUpdate(session, cutEnd(text, MAX_LINE_CHARS))
  else writeNotice(session, 'engine', text)
}

export function noteUnknown(session: Draft, { raw }: Sent<'unknown'>): void {
  writeRow(session, { kind: 'unknown', raw: cutEnd(raw, MAX_TOOL_OUTPUT_CHARS) })
}

/** Whether closing the engine would lose nothing, once no turn is open. */
export function hasNothingToDo({ capabilities, jobs, requests, jobEndedAt }: SessionContext): boolean {
  // An engine whose job has just ended may be about to wake itself.
  return capabilities.resume && jobs.length === 0 && requests.length === 0 && typeof jobEndedAt !== 'number'
}

export function setParkTimer(session: Draft): void {
  const idleFrom = Math.max(session.now, session.ownWakeAt ?? 0)
  session.parkAt = idleFrom + scaled(session, session.settings.parkIdleEngineMinutes * MINUTE_MS)
}

export function park(session: Draft): void {
  forgetProcess(session)
  session.out.effects.push({ type: 'engine.close' })
}
