import { createReadStream } from 'node:fs'
import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from 'yaml'
import { z } from 'zod'
import { BideError, messageOf } from '../../actors/contract/bide-error.js'
import type { Params } from '../../actors/contract/params.js'
import { readWhole } from '../arguments.js'
import { type Cli, fileProblem, usageError } from '../cli.js'
import { sessionParams } from '../commands/new-command.js'

const LIMIT = { maxMb: 3, what: 'The batch file', cure: 'split it, or put long prompts in files and name those' }

const text = z.string({ error: ({ input }) => (input === undefined ? 'is missing' : 'must be text') })
const filled = text.regex(/\S/, 'must not be empty')
const list = z.preprocess((value) => (typeof value === 'string' ? [value] : value), z.array(filled, 'must be a list'))
const assignments = (value: unknown): unknown =>
  typeof value === 'object' && value !== null && !Array.isArray(value)
    ? Object.entries(value).map(([name, given]) => `${name}=${given}`)
    : value

/** The flags of `new`. Every value is read as text, as a flag's is, so `check: true` and `name: 007` mean what they say. */
const task = z.strictObject(
  {
    prompt: filled,
    name: filled.optional(),
    engine: filled.optional(),
    command: filled.optional(),
    args: list.optional(),
    cwd: filled.optional(),
    model: filled.optional(),
    permissions: z.enum(['ask', 'deny', 'allow'], 'must be ask, deny or allow').optional(),
    'reports-to': filled.optional(),
    reportsTo: filled.optional(),
    set: z.preprocess(assignments, list).optional(),
    on: filled.optional(),
    worktree: z.stringbool({ error: 'must be true or false' }).optional(),
    base: filled.optional(),
    check: filled.optional(),
    attempts: text.regex(/^\d+$/, 'must be a whole number').transform(Number).optional(),
    after: z.preprocess((value) => (typeof value === 'string' ? value.split(/\s*,\s*/) : value), list).optional(),
  },
  'must have keys such as prompt and name',
)
const tasks = z.array(task, 'must be a list of tasks, each of which starts with "- prompt:"').min(1, 'has no task')

export interface BatchFile {
  tasks: Params<'batch'>['tasks']
  /** Gives the supervisor's complaint about a task the line that it is about. */
  withLine(error: unknown): unknown
}

export async function readBatchFile(file: string, cli: Cli): Promise<BatchFile> {
  const source = await readWhole(file === '-' ? process.stdin : createReadStream(file), LIMIT).catch(
    (error: unknown) => {
      if (error instanceof BideError) throw error
      throw usageError(`${file} cannot be read (${fileProblem(error)}); name a YAML list of tasks.`)
    },
  )
  const lineCounter = new LineCounter()
  const document = parseDocument(source, { lineCounter, schema: 'failsafe', merge: true, prettyErrors: false })
  const mistake = (offset: number, what: string): BideError =>
    usageError(
      `${file === '-' ? 'stdin' : file}, line ${lineCounter.linePos(offset).line}: ${what} Nothing was started.`,
    )

  /** Where the last part of a path stands that is written out. */
  function offsetOf(path: PropertyKey[]): number {
    let node: unknown = document.contents
    let offset = 0
    for (const part of path) {
      const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.value === part) : undefined
      node = isSeq(node) ? node.items[Number(part)] : pair?.value
      const shown = pair?.key ?? node
      offset = (isNode(shown) ? shown.range?.[0] : undefined) ?? offset
    }
    return offset
  }

  const [broken] = document.errors
  if (broken) throw mistake(broken.pos[0], `${broken.message}; put a text that has ": " or " #" in quotes.`)
  let written: unknown
  try {
    // Every task may take its defaults from one anchor.
    written = document.toJS({ maxAliasCount: 10_000 }) || []
  } catch (error) {
    throw mistake(source.search(/(?<=\s)\*\w|$/), `${messageOf(error)}.`)
  }
  const { data = [], error } = tasks.safeParse(written)
  const unknown = error?.issues.find((issue) => issue.code === 'unrecognized_keys')
  if (unknown) {
    const [key = ''] = unknown.keys
    const known = Object.keys(task.shape).filter((name) => name !== 'reportsTo')
    throw mistake(offsetOf([...unknown.path, key]), `"${key}" is an unknown key; a task takes ${known.join(', ')}.`)
  }
  const [issue] = error?.issues ?? []
  if (issue) {
    const subject = issue.path.length === 0 ? 'The file' : issue.path.length === 1 ? 'A task' : String(issue.path[1])
    throw mistake(offsetOf(issue.path), `${subject} ${issue.message}.`)
  }

  const planned: BatchFile['tasks'] = []
  for (const [index, { prompt, args = [], on, ...flags }] of data.entries()) {
    const reportsTo = flags['reports-to'] ?? flags.reportsTo
    const { env, ...params } = await sessionParams(prompt, { ...flags, on, reportsTo }, cli).catch(
      (failure: unknown) => {
        throw mistake(offsetOf([index]), messageOf(failure))
      },
    )
    planned.push({ ...params, args, on })
  }
  return {
    tasks: planned,
    withLine(failure) {
      const [, path, what = ''] = /^The tasks\.(\S+) of batch is wrong: (.*)/s.exec(messageOf(failure)) ?? []
      if (path === undefined) return failure
      const parts = path.split('.')
      return mistake(offsetOf(parts), /^[a-z]+ /.test(what) ? `${parts[1] ?? 'A task'}: ${what}` : what)
    },
  }
}
