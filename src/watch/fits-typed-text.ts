import { basename } from 'node:path'
import type { Invocation } from '../detect/command/invocation.js'
import { readCommandLine } from '../detect/command/read-command-line.js'
import { programOf } from './program-kinds.js'

/** Programs that an engine or a system runs in place of the one that was typed. */
const STAND_INS = new Map(
  Object.entries({ bfs: 'find', ugrep: 'grep', egrep: 'grep', fgrep: 'grep', fdfind: 'fd', gawk: 'awk', mawk: 'awk' }),
)
const MAX_CACHED_LINES = 256
const invocationsByText = new Map<string, readonly Invocation[]>()

/** An engine quotes the text again for its own wrapper, and may close its input; neither changes what it is. */
const unquoted = (text: string): string => text.replace(/[\s'"\\]+/g, '').replaceAll('</dev/null', '')

function invocationsOf(text: string): readonly Invocation[] {
  if (invocationsByText.size >= MAX_CACHED_LINES) invocationsByText.clear()
  const invocations = invocationsByText.get(text) ?? readCommandLine(text)?.invocations ?? []
  invocationsByText.set(text, invocations)
  return invocations
}

/** Whether a process is a shell, or a sandbox around one, that was handed this text. */
export function carriesText(argv: readonly string[], text: string): boolean {
  const hasScriptOption = argv.some((word) => /^-[a-z]*c$/.test(word))
  return hasScriptOption && unquoted(text) !== '' && unquoted(argv.join('')).includes(unquoted(text))
}

/** Whether a process is one of the programs in the text, with the arguments typed there. */
export function isProgramOf(argv: readonly string[], text: string): boolean {
  // A script's name comes after its interpreter's.
  const names = [programOf(argv), basename(argv[1] ?? '')].map((name) => STAND_INS.get(name) ?? name)
  const whole = unquoted(argv.join(''))
  return invocationsOf(text).some(({ program, args }) => {
    const at = names.indexOf(basename(program))
    if (at < 0) return false
    if (args.length === 0) return argv.slice(at + 1).every((word) => word.startsWith('-'))
    return args.every(
      ({ value, literal, manyNames }) =>
        !literal || manyNames || value.includes('~') || whole.includes(unquoted(value)),
    )
  })
}

/** Whether a tool call's title spells out this process's command line. */
export function isNamedInTitle(argv: readonly string[], title: string): boolean {
  return argv.length > 1 && unquoted(title).includes(unquoted(programOf(argv) + argv.slice(1).join('')))
}
