import { type Argument, HOME_FOLDER, resolvePath } from './argument.js'
import type { CommandLine, Setting } from './invocation.js'
import { parseOptions } from './parse-options.js'
import { ADDED_NAMES, fillInNames, unwrap } from './unwrap.js'

interface Executed {
  /** The walker's own arguments; the option that runs a command stays, without that command. */
  readonly own: Argument[]
  readonly commands: Argument[][]
}

export const FIND_RUNS = /^-(exec|execdir|ok|okdir)$/
export const FD_RUNS = /^(-[HIusigFaLpl01q]*[xX]|--exec|--exec-batch)$/
const FD_PLACEHOLDER = /\{(\/{0,2}|\/?\.)\}/

/** Separates the commands that `find -exec` and `fd -x` run from the walker's own arguments. */
function splitExecuted(program: string, args: readonly Argument[]): Executed {
  const isFind = program === 'find'
  if (!isFind && program !== 'fd') return { own: [...args], commands: [] }
  const own: Argument[] = []
  const commands: Argument[][] = []
  let open: Argument[] | undefined
  for (const word of args) {
    if (!open) {
      own.push(word)
      if ((isFind ? FIND_RUNS : FD_RUNS).test(word.value)) commands.push((open = []))
    } else if (word.value === ';' || (isFind && word.value === '+' && open.at(-1)?.value === '{}')) {
      open = undefined
    } else {
      open.push(word)
      // An expansion could end the command and go on with the walker's own options, so the walker is judged on it too.
      if (word.splits) own.push(word)
    }
  }
  const withNames = (words: Argument[]): Argument[] =>
    isFind || words.some(({ value }) => FD_PLACEHOLDER.test(value))
      ? fillInNames(words, isFind ? '{}' : FD_PLACEHOLDER)
      : [...words, ...ADDED_NAMES]
  return { own, commands: commands.map(withNames) }
}

interface ProgramReader {
  readonly line: CommandLine
  /** Reads the script of `bash -c` into the same line. */
  readScript(text: string, setting: Setting): void
}

const SHELLS = ['bash', 'sh', 'dash', 'zsh', 'ksh']
/** Shells whose syntax the parser knows in full. */
const KNOWN_SHELLS = ['bash', 'sh', 'dash']
const HARMLESS_SHELL_OPTION = /^(-[celuxvfo]|--login|--noprofile|--norc)$/
const OTHER_NAMES = new Map(
  Object.entries({ egrep: 'grep', fgrep: 'grep', fdfind: 'fd', gawk: 'awk', mawk: 'awk', nawk: 'awk', '[': 'test' }),
)

function nameOf(word: Argument): string {
  const name = word.value.startsWith('/') ? word.value.slice(word.value.lastIndexOf('/') + 1) : word.value
  return OTHER_NAMES.get(name) ?? name
}

/** A file called `ls` outside a `bin` folder may be anything. */
function isInstalledProgram(word: Argument): boolean {
  const isKnown = (word.literal || word.knownStart.startsWith(HOME_FOLDER)) && !word.manyNames
  return isKnown && /^([^/]*|\/([^$`]*\/)?s?bin\/[^/]+)$/.test(word.value)
}

function readShell(program: string, args: readonly Argument[], setting: Setting, reader: ProgramReader): boolean {
  const parsed = parseOptions(args, { short: 'oO', long: 'rcfile init-file', stopsAtOperand: true })
  const [script] = parsed.operands
  if (!parsed.has('-c') || !script) return false
  reader.line.shellMayWrite ||=
    !script.literal ||
    script.manyNames ||
    parsed.mayHideOption ||
    !KNOWN_SHELLS.includes(program) ||
    !parsed.options.every(({ name }) => HARMLESS_SHELL_OPTION.test(name))
  reader.readScript(script.value, setting)
  return true
}

/** Adds what a simple command runs to the line, seeing through wrappers, `bash -c` and `find -exec`. */
export function readProgram(
  words: readonly Argument[],
  setting: Setting,
  reader: ProgramReader,
  takesWordsFromInput = false,
): void {
  const [name, ...args] = words
  if (!name) return
  const program = nameOf(name)
  reader.line.shellMayWrite ||= !isInstalledProgram(name)
  const inner = unwrap(program, args)
  if (inner) {
    reader.line.shellMayWrite ||= inner.mayWrite
    const innerSetting = {
      cwd: inner.folder ? resolvePath(setting.cwd, inner.folder.value) : setting.cwd,
      timeLimited: setting.timeLimited || inner.timeLimited === true,
      hasInput: setting.hasInput && !inner.takesWordsFromInput,
    }
    return readProgram(inner.words, innerSetting, reader, takesWordsFromInput || inner.takesWordsFromInput)
  }
  if (SHELLS.includes(program) && readShell(program, args, setting, reader)) return
  const { own, commands } = splitExecuted(program, args)
  reader.line.invocations.push({ ...setting, program, args: own, takesWordsFromInput })
  for (const command of commands) readProgram(command, setting, reader)
}
