import { askLocalSocket } from '../../io/local-socket/ask-local-socket.js'

export const HOOK_SOCKET = 'hooks'

/** What an agent waits at most for a supervisor that is frozen. One that is down costs nothing. */
const ANSWER_MS = 1500
/** A session's start is answered after several commits, and only once. */
const START_ANSWER_MS = 5000
const MAX_TEXT_CHARS = 200_000

/** Tells the supervisor of one hook's input, and resolves with what the hook should print. */
export async function sendHook(dataDir: string, engine: string, input: string): Promise<string> {
  // A tool's result can be a whole file or image, and Bide has a use only for a goal in it.
  const { tool_response: result, ...hook }: Record<string, unknown> = JSON.parse(input, cutLongText)
  if (result instanceof Object && 'goal' in result) hook['goal'] = result.goal
  const plain = { engine, pid: process.ppid, hook }
  const marker = process.env['BIDE_SESSION']
  // In a form of its own, which an older daemon refuses instead of taking its own agent for the user's.
  const request = marker ? { marker, marked: plain } : plain
  const waitMs = hook['hook_event_name'] === 'SessionStart' ? START_ANSWER_MS : ANSWER_MS
  const context = await askLocalSocket({ dataDir, name: HOOK_SOCKET }, request, AbortSignal.timeout(waitMs))
  if (typeof context !== 'string') return ''
  return JSON.stringify({ hookSpecificOutput: { hookEventName: hook['hook_event_name'], additionalContext: context } })
}

/** A reply's verdict is in its end, and a command's meaning in its start. */
function cutLongText(_key: string, value: unknown): unknown {
  if (typeof value !== 'string' || value.length <= MAX_TEXT_CHARS) return value
  return `${value.slice(0, MAX_TEXT_CHARS / 2)}\n…\n${value.slice(-MAX_TEXT_CHARS / 2)}`
}
