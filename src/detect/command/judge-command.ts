import { FILTERS } from './filters.js'
import {
  type CommandLine,
  type Invocation,
  isHarmlessVariable,
  type ProgramVerdict,
  type RunawayShape,
  UNKNOWN_PROGRAM,
} from './invocation.js'
import { follows } from './is-service-command.js'
import { gitSubcommand, judgeGit } from './judge-git.js'
import { judgeFind, judgeWalker } from './judge-walker.js'
import { parseOptions } from './parse-options.js'
import { readCommandLine } from './read-command-line.js'
import { WALKERS } from './walkers.js'

const GLUE = ['cd', 'echo', 'printf', 'pwd', 'true', ':', 'test', 'read', 'sleep', 'break', 'exit']

/** `read` and `printf -v` set variables, and so could set `PATH`. */
function glueMayWrite({ program, args }: Invocation): boolean {
  if (program !== 'read' && program !== 'printf') return false
  const parsed = parseOptions(args, { short: program === 'read' ? 'adinNptu' : 'v', stopsAtOperand: true })
  const variables = program === 'read' ? [...parsed.operands, ...parsed.valuesOf('-a')] : parsed.valuesOf('-v')
  return parsed.mayHideOption || variables.some(({ value }) => !isHarmlessVariable(value, 'shell'))
}

/** Judges one program by its name and arguments. What it does not know may write. */
function judgeProgram(invocation: Invocation): ProgramVerdict {
  const { program, args } = invocation
  if (program === 'find') return judgeFind(invocation)
  if (program === 'git') return judgeGit(invocation)
  if (GLUE.includes(program)) return { role: 'glue', mayWrite: glueMayWrite(invocation) }
  const walker = WALKERS.get(program)
  if (walker) return judgeWalker(walker, invocation)
  const filter = FILTERS.get(program)
  if (!filter) return UNKNOWN_PROGRAM
  const parsed = parseOptions(args, filter)
  const mayWrite = parsed.mayHideOption || (filter.mayWrite?.(parsed) ?? false)
  return { role: 'filter', mayWrite, hasWritingOptions: filter.mayWrite !== undefined }
}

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
