import { type Argument, resolvePath } from './argument.js'
import type { Invocation } from './invocation.js'
import type { OptionSyntax, ParsedOptions } from './parse-options.js'

/** Down to this depth even a walk from `/` is over in moments. */
const MAX_SHALLOW_DEPTH = 3
const SYSTEM_FOLDER = /^\/(usr|var|opt|mnt|proc|root|home|Users)?$/
const USER_HOME = /^((\/mnt|\/cygdrive)?\/[a-zA-Z])?\/(home|Users)(\/[^/]+)?$/
const DRIVE_ROOT = /^((\/mnt|\/cygdrive)?\/[a-zA-Z]|\/Volumes(\/[^/]+)?)$/

/** Whether a recursive walk from these roots (none means the working folder) covers much of the machine. */
export function walksWideRoot(roots: readonly Argument[], cwd: string | undefined, depth: number | undefined): boolean {
  if (depth !== undefined && depth <= MAX_SHALLOW_DEPTH) return false
  // `/*` is everything in `/`.
  const paths = roots.map(({ value, manyNames }) => (manyNames ? value.replace(/(^|\/)\*\/?$/, '$1.') : value))
  return (paths.length > 0 ? paths : ['.']).some((path) => {
    const folder = /[$`]/.test(path) && !/^\/(home|Users)\//.test(path) ? undefined : resolvePath(cwd, path)
    return folder !== undefined && [SYSTEM_FOLDER, USER_HOME, DRIVE_ROOT].some((wide) => wide.test(folder))
  })
}

/** How a program that walks folders is told where, and how far. */
export interface Walker extends OptionSyntax {
  /** Options that name a file to write or a program to run. */
  readonly writing?: readonly string[]
  readonly depth?: readonly string[]
  /** By default the operands. */
  readonly roots?: (parsed: ParsedOptions) => readonly Argument[]
  /** By default always. */
  readonly recurses?: (parsed: ParsedOptions) => boolean
  /** It prints every name below its roots: as it goes, or in a way that `head` does not cut short. */
  readonly listing?: (parsed: ParsedOptions) => 'streaming' | 'whole' | undefined
  /** It also enters the folders that a project ignores. */
  readonly blind?: (parsed: ParsedOptions) => boolean
  /** With no path to search, it reads its input. */
  readonly filtersInput?: (parsed: ParsedOptions, invocation: Invocation) => boolean
}

const afterPattern =
  (...patternOptions: string[]) =>
  (parsed: ParsedOptions): readonly Argument[] =>
    parsed.operands.slice(parsed.has(...patternOptions) ? 0 : 1)

const grepRecurses = (parsed: ParsedOptions): boolean =>
  parsed.has('-r', '-R', '--recursive', '--dereference-recursive') ||
  parsed.valuesOf('-d', '--directories').some(({ value }) => value === 'recurse')

const lsRecurses = (parsed: ParsedOptions): boolean => parsed.has('-R', '--recursive') && !parsed.has('-d')

const IGNORES_NOTHING = ['-u', '--unrestricted', '--no-ignore', '--no-ignore-vcs']

export const WALKERS = new Map<string, Walker>(
  Object.entries({
    ls: {
      short: 'Iw',
      long: 'ignore hide width sort time time-style format block-size',
      recurses: lsRecurses,
      listing: (parsed) => (lsRecurses(parsed) ? 'streaming' : undefined),
    },
    tree: {
      // tree takes each value from the next word, even inside a cluster, so -o must stay visible as a flag.
      short: 'LPIHT',
      long: 'filelimit charset timefmt sort gitfile',
      writing: ['-o', '-R', '--output'],
      depth: ['-L'],
      listing: (parsed) => (parsed.has('--du') ? 'whole' : 'streaming'),
    },
    du: {
      short: 'dBtXI',
      long: 'max-depth block-size threshold exclude exclude-from files0-from time-style',
      depth: ['-d', '--max-depth'],
      listing: (parsed) => (parsed.has('-a', '--all') ? 'whole' : undefined),
    },
    grep: {
      short: 'efmABCdD',
      long: `regexp file max-count after-context before-context context directories devices include exclude exclude-dir
        exclude-from label binary-files group-separator`,
      // ugrep, which some systems install as grep, has these.
      writing: ['--pager', '--filter', '--save-config', '--view', '--config'],
      roots: afterPattern('-e', '-f', '--regexp', '--file'),
      recurses: grepRecurses,
      blind: (parsed) => grepRecurses(parsed) && !parsed.has('--exclude-dir'),
      filtersInput: (parsed) => !grepRecurses(parsed),
    },
    rg: {
      short: 'efgtTmABCdEjMr',
      long: `regexp file glob iglob type type-not type-add type-clear max-count after-context before-context context
        max-depth maxdepth encoding threads max-columns max-filesize replace color colors sort sortr ignore-file engine
        pre pre-glob hostname-bin path-separator context-separator field-match-separator field-context-separator`,
      writing: ['--pre', '--hostname-bin'],
      depth: ['-d', '--max-depth', '--maxdepth'],
      roots: afterPattern('-e', '-f', '--regexp', '--file', '--files'),
      blind: (parsed) => parsed.has(...IGNORES_NOTHING),
      filtersInput: (parsed, { hasInput }) => !parsed.has('--files') && (hasInput || parsed.operands.length > 1),
    },
    fd: {
      short: 'detESocjC',
      long: `max-depth maxdepth min-depth exact-depth extension type exclude size owner color threads changed-within
        changed-before newer older ignore-file max-results search-path base-directory format and batch-size`,
      depth: ['-d', '--max-depth', '--maxdepth', '--exact-depth'],
      roots: (parsed) => [...parsed.operands.slice(1), ...parsed.valuesOf('--search-path', '--base-directory')],
      blind: (parsed) => parsed.has('-I', ...IGNORES_NOTHING),
    },
    ag: {
      short: 'GgmpW',
      long: 'depth ignore ignore-dir file-search-regex max-count path-to-ignore pager workers',
      writing: ['--pager'],
      depth: ['--depth'],
      roots: (parsed) => afterPattern('-g')(parsed).filter(({ value }) => !/^\d+$/.test(value)),
      recurses: (parsed) => !parsed.has('-n', '--norecurse'),
    },
    ack: {
      short: 'ABmtT',
      long: 'match ignore-dir ignore-directory ignore-file type max-count pager output ackrc',
      writing: ['--pager', '--output', '--ackrc'],
      roots: afterPattern('-f', '--match'),
      recurses: (parsed) => !parsed.has('-n', '--no-recurse'),
    },
  } satisfies Record<string, Walker>),
)
