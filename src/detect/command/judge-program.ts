import { FILTERS } from './filters.js'
import type { Invocation } from './invocation.js'
import { isHarmlessVariable } from './is-harmless-variable.js'
import { judgeFind } from './judge-find.js'
import { judgeGit } from './judge-git.js'
import { judgeWalker } from './judge-walker.js'
import { parseOptions } from './parse-options.js'
import { type ProgramVerdict, UNKNOWN_PROGRAM } from './program-verdict.js'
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
export function judgeProgram(invocation: Invocation): ProgramVerdict {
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
