import { execFile } from 'node:child_process'
import { createReadStream } from 'node:fs'
import { readFile, stat } from 'node:fs/promises'
import { resolve } from 'node:path'
import { promisify } from 'node:util'
import { z } from 'zod'
import { splitLines } from './split-lines.js'
import { readStep } from './transcript-steps.js'

/** The last message of a turn in an engine's own history. */
export interface TurnEnd {
  text: string
  /** Counted from 1. In a history that has no lines, the number of the message. */
  line: number
  at: string | undefined
  /** A notification opened the next turn, not a person. */
  wokeItself: boolean
}

/** What a folder is searched for: lines of JSON, Gemini CLI's older sessions, and OpenCode's database. */
export const HISTORY_FILE = /\.jsonl$|^session-.*\.json$|^opencode.*\.db$/

/** A longer line is a tool's output or an image, never a reply. */
const MAX_LINE_BYTES = 32 * 1024 * 1024
/** Of a history that cannot be streamed. */
const MAX_DOCUMENT_BYTES = 256 * 1024 * 1024
const MAX_QUERY_MS = 120_000

/** Reads the turn ends of a history. `onRecord` gets every record, and whether it was understood: not if cut, too long or unknown. */
export async function* readTurnEnds(
  path: string,
  onRecord: (json: unknown, line: number, isKnown: boolean) => void,
): AsyncGenerator<TurnEnd> {
  let said: Omit<TurnEnd, 'wokeItself'> | undefined
  let messageId: string | undefined
  const read = path.endsWith('.db') ? queryOpenCode : path.endsWith('.json') ? readDocument : readJsonLines
  for await (const [json, line] of read(path)) {
    const step = readStep(json)
    onRecord(json, line, step !== undefined)
    if (!step || step.kind === 'nothing') continue
    if (step.kind === 'sub_agent') return
    if (step.kind === 'reply') yield { text: step.text, line, at: step.at, wokeItself: false }
    else if (step.kind === 'say') {
      const earlier = said && step.messageId !== undefined && step.messageId === messageId ? `${said.text}\n\n` : ''
      said = { text: earlier + step.text, line, at: step.at }
      messageId = step.messageId
    } else {
      if (said && step.kind === 'end') yield { ...said, wokeItself: step.wokeItself }
      said = undefined
    }
  }
  if (said) yield { ...said, wokeItself: false }
}

type Records = AsyncGenerator<[json: unknown, line: number]>

async function* readJsonLines(path: string): Records {
  let line = 0
  for await (const source of splitLines(createReadStream(path), MAX_LINE_BYTES)) {
    line++
    if (source !== '') yield [parseObject(source ?? ''), line]
  }
}

function parseObject(source: string): unknown {
  try {
    // A failed parse is slow, and a file of another kind fails on every line.
    return source.startsWith('{') ? JSON.parse(source) : undefined
  } catch {
    return undefined
  }
}

const wholeSession = z.object({ kind: z.string().optional(), messages: z.array(z.unknown()) })

/** An older session of Gemini CLI, or what `opencode export` prints. Any other file is read as lines. */
async function* readDocument(path: string): Records {
  const { size } = await stat(path)
  const source = size > MAX_DOCUMENT_BYTES ? '' : await readFile(path, 'utf8')
  const { data } = wholeSession.safeParse(parseObject(source.trim()))
  if (!data) return yield* readJsonLines(path)
  if (data.kind !== 'subagent') yield* data.messages.map((json, at): [unknown, number] => [json, at + 1])
}

/** The agent's messages outside sub-agents, in the shape of `opencode export`, with only their text. */
const OPENCODE_MESSAGES = `
  select json_object('info', json(message.data), 'parts', json((
    select json_group_array(json(data)) from (
      select data from part where message_id = message.id and data ->> 'type' = 'text' order by id)))) as json
  from message join session on session.id = message.session_id
  where session.parent_id is null and message.data ->> 'role' = 'assistant' and message.data ->> 'finish' != 'tool-calls'
  order by session.time_created, message.time_created`

/** Node 20 cannot read SQLite, so OpenCode is asked. */
async function* queryOpenCode(path: string): Records {
  const { stdout } = await promisify(execFile)('opencode', ['db', '--pure', '--format', 'json', OPENCODE_MESSAGES], {
    env: { ...process.env, OPENCODE_DB: resolve(path) },
    maxBuffer: MAX_DOCUMENT_BYTES,
    timeout: MAX_QUERY_MS,
  }).catch(({ code, stderr }: { code?: unknown; stderr?: string }) => {
    const cause =
      code === 'ENOENT' ? 'opencode is not on the PATH' : `\`opencode db\` failed: ${stderr?.trim() || code}`
    throw new Error(`${cause}. Install OpenCode, or name a .json file that \`opencode export\` wrote.`)
  })
  const rows = z.array(z.object({ json: z.string() })).parse(JSON.parse(stdout))
  yield* rows.map(({ json }, at): [unknown, number] => [parseObject(json), at + 1])
}
