import {
  type ArithmeticFor,
  type Command,
  forEachChild,
  parse,
  type Pipeline,
  type Redirect,
  type Redirection,
  type SyntaxNode,
  type While,
} from 'unbash'
import { type Argument, HOME_FOLDER, literalArgument, readWord, resolvePath } from './argument.js'
import { type CommandLine, type Invocation, isHarmlessVariable, type Setting } from './invocation.js'
import { readProgram } from './read-program.js'

const ASSIGNING_OPERATOR = /^([-+*/%&|^]|<<|>>)?=$/

function redirectMayWrite({ operator, target, descriptor }: Redirect): boolean {
  if (!target || descriptor?.type === 'FileDescriptorVariable') return true
  // Bash opens a network connection for these.
  if (operator === '<') return /^\/dev\/(tcp|udp)\//.test(target.value)
  if (operator.endsWith('&') && /^(\d+-?|-)$/.test(target.text)) return false
  return target.value !== '/dev/null'
}

/** Whether a piece of shell syntax can itself write, or change what a later program's name means. */
function syntaxMayWrite(node: SyntaxNode): boolean {
  switch (node.type) {
    case 'Redirect':
      return redirectMayWrite(node)
    case 'Function':
    case 'Coproc':
    case 'Select':
    case 'Transform':
    case 'Unknown':
      return true
    case 'CommandExpansion':
      // `${ list; }` runs in the shell itself.
      return node.text.startsWith('${')
    case 'For':
      return !isHarmlessVariable(node.name.value, 'shell')
    case 'ParameterExpansion': {
      const assigns = node.operation?.type === 'Default' && node.operation.operator.endsWith('=')
      return node.prefix === '!' || (assigns && !isHarmlessVariable(node.parameter, 'shell'))
    }
    case 'ArithmeticBinary':
      if (!ASSIGNING_OPERATOR.test(node.operator)) return false
      return node.left.type !== 'ArithmeticWord' || !isHarmlessVariable(node.left.value, 'shell')
    default:
      return false
  }
}

const spelling = ({ program, args }: Invocation): string =>
  JSON.stringify([program, ...args.map(({ value }) => value)]).replace(/^(\["(?:npm|pnpm|yarn|bun)"),"run"/, '$1')

/** Whether a command line runs every program of `wanted`, with the same arguments. */
export function runsCommand(text: string, wanted: string): boolean {
  const run = readCommandLine(text)?.invocations.map(spelling) ?? []
  const needed = readCommandLine(wanted)?.invocations.map(spelling) ?? []
  return needed.length > 0 && needed.every((each) => run.includes(each))
}

/** Longer text is a file's content or generated, and is not worth the parser's time. */
export const MAX_COMMAND_CHARACTERS = 10_000

const ALWAYS_TRUE = /^(true|:|\/(usr\/)?bin\/true|\[\[? (1|true) \]\]?|\(\( ?1 ?\)\))$/
/** Bash runs a substitution inside an array index when arithmetic meets it, even one that came out of quotes. */
const SUBSTITUTION_IN_INDEX = /\w\[[^\]\s]*(\$\(|`)/

/** One shell process: a `cd` or a `break` reaches no further. */
interface Shell {
  readonly source: string
  cwd: string | undefined
  readonly timeLimited: boolean
  hasInput: boolean
  /** The loops around the present command, outermost first. */
  readonly loops: { canEnd: boolean }[]
}

const givesInput = ({ operator }: Redirection): boolean => operator.startsWith('<')
const subshell = (shell: Shell): Shell => ({ ...shell, loops: [] })

function readScript(source: string, setting: Setting, line: CommandLine): void {
  line.shellMayWrite ||= SUBSTITUTION_IN_INDEX.test(source)
  visit(parse(source), { ...setting, source, loops: [] }, line)
}

function visitChildren(node: SyntaxNode, shell: Shell, line: CommandLine): void {
  forEachChild(node, (child) => void visit(child, shell, line))
}

function applyBuiltin([name, ...args]: readonly Argument[], shell: Shell): void {
  const operand = args.find(({ value }) => !/^-[-LPe]$/.test(value))?.value
  if (name?.value === 'cd' || name?.value === 'pushd') {
    const isUnknown = operand === '-' || /[$`]/.test(operand ?? '')
    shell.cwd = isUnknown ? undefined : resolvePath(shell.cwd, operand ?? HOME_FOLDER)
  }
  const leaves = name?.value === 'exit' || name?.value === 'return'
  if (leaves || name?.value === 'break') {
    for (const loop of shell.loops.slice(leaves ? 0 : -(Number(operand) || 1))) loop.canEnd = true
  }
}

function visitCommand(node: Command, shell: Shell, line: CommandLine): void {
  // The parser takes `name (` for the start of a function, and drops it without an error if it is none.
  if (node.name && /^[ \t]*\(/.test(shell.source.slice(node.name.end)))
    throw new SyntaxError('A bracket follows a command.')
  const words = [...(node.name ? [node.name] : []), ...node.args].flatMap((word) =>
    word.type === 'Word' ? readWord(word) : [literalArgument(word.text)],
  )
  // The parser takes `time` for bash's keyword, which has no options. In another shell it is the program, which has.
  if (words[0]?.value.startsWith('-') && /(^|\s|[;&|(])time\s+$/.test(shell.source.slice(0, node.pos).slice(-20))) {
    words.unshift(literalArgument('time'))
  }
  for (const prefix of node.prefix) {
    if (prefix.type !== 'Assignment' || (prefix.name === 'IFS' && words[0]?.value === 'read')) continue
    line.shellMayWrite ||= !isHarmlessVariable(prefix.name, node.name ? 'environment' : 'shell')
  }
  const hasInput = shell.hasInput || node.redirects.some(givesInput)
  const reader = { line, readScript: (text: string, setting: Setting) => readScript(text, setting, line) }
  readProgram(words, { cwd: shell.cwd, timeLimited: shell.timeLimited, hasInput }, reader)
  visitChildren(node, shell, line)
  applyBuiltin(words, shell)
}

function visitPipeline(node: Pipeline, shell: Shell, line: CommandLine): void {
  const stages = node.commands.map((command, index) => {
    const first = line.invocations.length
    const own = node.commands.length === 1 ? shell : { ...shell, hasInput: shell.hasInput || index > 0 }
    visit(command, own, line)
    return line.invocations.slice(first)
  })
  line.pipelines.push(stages)
}

function neverEndsByItself(node: While | ArithmeticFor, source: string): boolean {
  if (node.type === 'ArithmeticFor') return node.test === undefined
  const last = node.clause.commands.at(-1)?.command
  const condition = last ? source.slice(last.pos, last.end) : ''
  return node.kind === 'until' ? condition === 'false' : ALWAYS_TRUE.test(condition)
}

function visit(node: SyntaxNode, shell: Shell, line: CommandLine): void {
  line.shellMayWrite ||= syntaxMayWrite(node)
  switch (node.type) {
    case 'Script':
      if (node.errors?.length) throw new SyntaxError(node.errors[0]?.message)
      return visitChildren(node, { ...subshell(shell), source: node.source ?? shell.source }, line)
    case 'CommandExpansion':
    case 'ProcessSubstitution':
    case 'ArithmeticCommandExpansion':
      if (!node.script) throw new SyntaxError('The substitutions are nested too deeply.')
      return visit(node.script, { ...shell, hasInput: shell.hasInput || node.text.startsWith('>') }, line)
    case 'Subshell':
      return visitChildren(node, subshell(shell), line)
    case 'Redirected':
      return visitChildren(node, { ...shell, hasInput: shell.hasInput || node.redirects.some(givesInput) }, line)
    case 'Command':
      return visitCommand(node, shell, line)
    case 'Pipeline':
      return visitPipeline(node, shell, line)
    case 'While':
    case 'ArithmeticFor':
    case 'For': {
      const loop = { canEnd: node.type === 'For' || !neverEndsByItself(node, shell.source) }
      shell.loops.push(loop)
      visitChildren(node, shell, line)
      shell.loops.pop()
      line.hasEndlessLoop ||= !loop.canEnd && !shell.timeLimited
      return
    }
    default:
      return visitChildren(node, shell, line)
  }
}

/** Finds every program that a shell command line runs; undefined if it is too long or any part does not parse. */
export function readCommandLine(text: string, cwd?: string): CommandLine | undefined {
  if (text.length > MAX_COMMAND_CHARACTERS) return undefined
  const line: CommandLine = { invocations: [], pipelines: [], hasEndlessLoop: false, shellMayWrite: false }
  try {
    readScript(text, { cwd, timeLimited: false, hasInput: false }, line)
    return line
  } catch (error) {
    // A RangeError is nesting deeper than the stack.
    if (error instanceof SyntaxError || error instanceof RangeError) return undefined
    throw error
  }
}
