import type { EngineEvent } from '../../actors/contract/engine.js'
import { UNHOOKED_REQUEST } from './hook-tools.js'
import type { Screen } from './read-screen.js'
import type { SavedTurn } from './saved-turn.js'
import { settle, type Watched } from './translate-hook.js'

/** Between two requests in a row, the screen shows neither for a moment. */
const STEADY_MS = 1000
/** A hook says more than the screen does, so it is given this long to come. */
const HOOK_HEAD_START_MS = 5000

/** Makes up for the hooks that Claude Code lacks (an answer, Esc, some requests), and for one that was lost. */
export function translateScreen(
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
  if (turn?.interrupted) return [...settle(session), { type: 'turn.ended', interrupted: true }]
  if (turn) return [...settle(session), { type: 'turn.ended', text: turn.text }]
  return requests.filter(({ raisedAt }) => raisedAt < since).map(({ id }) => ({ type: 'request.closed', id }))
}
