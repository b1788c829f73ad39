import { follows } from './follows.js'
import type { CommandLine, Invocation } from './invocation.js'
import { gitSubcommand } from './judge-git.js'
import { judgeProgram } from './judge-program.js'
import type { RunawayShape } from './program-verdict.js'
import { readCommandLine } from './read-command-line.js'

export interface CommandVerdict {
  /** It walks files or history, and otherwise only filters what it finds. */
  readonly search: boolean
  /** Some part has a shape that is known to run for very long, or for ever. */
  readonly runaway: boolean
  /** Nothing in it can write. Any doubt gives false. */
  readonly readOnly: boolean
  /** What made `runaway` true. */
  readonly shapes: readonly RunawayShape[]
}

/** The stages before and after a program, in the innermost pipeline that it is part of. */
function neighbours(line: CommandLine, invocation: Invocation): { before: Invocation[][]; after: Invocation[][] } {
  const stages = line.pipelines.find((each) => each.length > 1 && each.flat().includes(invocation)) ?? []
  const at = stages.findIndex((stage) => stage.includes(invocation))
  return { before: stages.slice(0, at), after: stages.slice(at + 1) }
}

/** `head -n -5` prints all but the last lines, so it reads to the end. */
const isHead = ({ program, args }: Invocation): boolean =>
  program === 'head' && !/(-[nc]|--lines|--bytes)[ =]?-\d/.test(args.map(({ value }) => value).join(' '))

function stopsReading(reader: Invocation): boolean {
  const words = reader.args.map(({ value }) => value).join(' ')
  if (reader.program === 'sed') return /(^|[\d\s;{/])[qQ]\b/.test(words)
  if (reader.program === 'awk') return /\bexit\b/.test(words)
  if (reader.program === 'grep' || reader.program === 'rg') return /(^| )(-\w*[mql]|--max-count|--quiet)/.test(words)
  return isHead(reader) || (judgeProgram(reader).role !== 'filter' && !reader.takesWordsFromInput)
}

function grepsEveryRevision(line: CommandLine, invocation: Invocation): boolean {
  if (gitSubcommand(invocation) !== 'grep' || invocation.args.every(({ literal }) => literal)) return false
  return line.invocations.some((other) => gitSubcommand(other) === 'rev-list')
}

function shapesOf(line: CommandLine, invocation: Invocation): readonly RunawayShape[] {
  if (invocation.timeLimited) return []
  if (follows(invocation)) return ['follow']
  if (grepsEveryRevision(line, invocation)) return ['history-search']
  if (invocation.program === 'yes') {
    return neighbours(line, invocation).after.flat().some(stopsReading) ? [] : ['endless-loop']
  }
  const { shapes = [], streamsListing } = judgeProgram(invocation)
  const next = streamsListing ? neighbours(line, invocation).after[0]?.[0] : undefined
  return next && isHead(next) && !next.takesWordsFromInput ? [] : shapes
}

function onlyReads(line: CommandLine, invocation: Invocation): boolean {
  const { mayWrite, hasWritingOptions } = judgeProgram(invocation)
  if (mayWrite || !invocation.takesWordsFromInput || !hasWritingOptions) return !mayWrite
  // What `xargs` hands on is taken for file names only if a walker found it: `echo -i | xargs sed …` edits.
  const source = neighbours(line, invocation).before[0]?.[0]
  return source !== undefined && judgeProgram(source).role === 'walker'
}

/**
 * Judges a whole shell command line without running it. `cwd` lets `.` be recognised as a wide root.
 * Text that does not parse, or is over 10,000 characters, is false on all three answers.
 */
export function judgeCommand(text: string, cwd?: string): CommandVerdict {
  const line = readCommandLine(text, cwd)
  if (!line) return { search: false, runaway: false, readOnly: false, shapes: [] }
  const roles = line.invocations.map((invocation) => judgeProgram(invocation).role)
  const shapes = new Set(line.invocations.flatMap((invocation) => shapesOf(line, invocation)))
  if (line.hasEndlessLoop) shapes.add('endless-loop')
  return {
    search: roles.includes('walker') && !roles.includes('other'),
    runaway: shapes.size > 0,
    readOnly: roles.length > 0 && !line.shellMayWrite && line.invocations.every((each) => onlyReads(line, each)),
    shapes: [...shapes],
  }
}
