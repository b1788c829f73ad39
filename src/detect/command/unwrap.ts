import { type Argument, literalArgument } from './argument.js'
import { isHarmlessVariable } from './invocation.js'
import { type OptionSyntax, type ParsedOptions, parseOptions } from './parse-options.js'

/** What a wrapper runs, and what it changes about that. */
export interface Unwrapped {
  readonly words: readonly Argument[]
  readonly mayWrite: boolean
  readonly timeLimited?: boolean
  readonly folder?: Argument | undefined
  readonly takesWordsFromInput?: boolean
}

interface Wrapper extends OptionSyntax {
  /** The options that leave a read-only command read-only. Without this list the wrapper never does. */
  readonly harmless?: string
  readonly read?: (parsed: ParsedOptions) => Partial<Unwrapped>
}

/** A command gets its card at ten minutes, so one that is ended sooner cannot run away. */
const SHORT_TIMEOUT_SECONDS = 600
const SECONDS_PER_UNIT: Record<string, number> = { '': 1, s: 1, m: 60, h: 3600, d: 86_400 }

function readTimeout({ operands: [duration, ...words] }: ParsedOptions): Partial<Unwrapped> {
  const [, amount, unit = ''] = /^(\d*\.?\d+)([smhd]?)$/.exec(duration?.value ?? '') ?? []
  const seconds = Number(amount) * (SECONDS_PER_UNIT[unit] ?? 1)
  return { words, timeLimited: seconds > 0 && seconds < SHORT_TIMEOUT_SECONDS }
}

function readEnvironment(parsed: ParsedOptions): Partial<Unwrapped> {
  const firstWord = parsed.operands.findIndex(({ value }) => !value.includes('=') && value !== '-')
  const settings = firstWord < 0 ? parsed.operands : parsed.operands.slice(0, firstWord)
  return {
    words: parsed.operands.slice(settings.length),
    folder: parsed.valuesOf('-C', '--chdir')[0],
    mayWrite: settings.some(
      ({ value, splits }) => splits || !isHarmlessVariable(value.split('=')[0] ?? '', 'environment'),
    ),
  }
}

/** Marks the words in which a program such as `xargs -I` or `find -exec` fills in file names. */
export function fillInNames(words: readonly Argument[], placeholder: RegExp | string): Argument[] {
  return words.map((word) => {
    const at = typeof placeholder === 'string' ? word.value.indexOf(placeholder) : word.value.search(placeholder)
    if (at < 0) return word
    const start = word.knownStart.slice(0, at)
    return { ...word, literal: false, manyNames: true, knownStart: at === 0 ? './' : start }
  })
}

/** The file names that `xargs` or `fd -x` add after the last argument. */
export const ADDED_NAMES = fillInNames([literalArgument('{}')], '{}')

function readXargs(parsed: ParsedOptions): Partial<Unwrapped> {
  const command = parsed.operands.length > 0 ? parsed.operands : [literalArgument('echo')]
  const replacing = ['-I', '-J', '-i', '--replace']
  const words = parsed.has(...replacing)
    ? fillInNames(command, parsed.valuesOf(...replacing)[0]?.value ?? '{}')
    : [...command, ...ADDED_NAMES]
  return { words, takesWordsFromInput: true }
}

const timeout: Wrapper = {
  short: 'ks',
  long: 'kill-after signal',
  harmless: '-k -s -v --kill-after --signal --verbose --foreground --preserve-status',
  read: readTimeout,
}

const WRAPPERS = new Map<string, Wrapper>(
  Object.entries({
    env: {
      short: 'uCSP',
      long: 'unset chdir split-string',
      harmless: '-i -u -C --ignore-environment --unset --chdir',
      read: readEnvironment,
    },
    time: { short: 'fo', long: 'format output', harmless: '-p -v -l -f --portability --verbose --format' },
    nice: { short: 'n', long: 'adjustment', harmless: '-n --adjustment -0 -1 -2 -3 -4 -5 -6 -7 -8 -9' },
    timeout,
    gtimeout: timeout,
    command: { harmless: '-p', read: (parsed) => (parsed.has('-v', '-V') ? { words: [] } : {}) },
    xargs: {
      short: 'adEIJLnPs',
      attached: 'eil',
      long: 'arg-file delimiter max-args max-procs max-chars process-slot-var',
      harmless: `-0 -a -d -E -e -I -i -J -L -l -n -P -r -s -t -x --null --delimiter --eof --replace --max-lines --max-args
        --arg-file --max-procs --max-chars --no-run-if-empty --verbose --exit`,
      read: readXargs,
    },
    sudo: { short: 'CDghpRrTtUu', long: 'user group host prompt chdir role type', read: readEnvironment },
    doas: { short: 'Cu' },
    nohup: {},
    setsid: {},
    exec: { short: 'a' },
    stdbuf: { short: 'ioe', long: 'input output error' },
    ionice: { short: 'cn', long: 'class classdata' },
  } satisfies Record<string, Wrapper>),
)

/** Takes one wrapper off a command; undefined if the program is no wrapper, or runs nothing. */
export function unwrap(program: string, args: readonly Argument[]): Unwrapped | undefined {
  const wrapper = WRAPPERS.get(program)
  if (!wrapper) return undefined
  const parsed = parseOptions(args, { ...wrapper, stopsAtOperand: true })
  const read = { words: parsed.operands, ...wrapper.read?.(parsed) }
  if (read.words.length === 0) return undefined
  const harmless = wrapper.harmless?.split(/\s+/)
  const isHarmless = harmless !== undefined && parsed.options.every(({ name }) => harmless.includes(name))
  return { ...read, mayWrite: !isHarmless || parsed.mayHideOption || read.mayWrite === true }
}
