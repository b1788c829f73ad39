import type { Argument } from './argument.js'
import { type Invocation, type ProgramVerdict, UNKNOWN_PROGRAM } from './invocation.js'
import { type OptionSyntax, type ParsedOptions, parseOptions, usesOption } from './parse-options.js'

const GLOBAL: OptionSyntax = { short: 'Cc', long: 'git-dir work-tree namespace config-env', stopsAtOperand: true }
const HARMLESS_GLOBAL =
  /^(-[CP]|--(no-pager|git-dir|work-tree|bare|no-optional-locks|no-replace-objects|\w+-pathspecs))$/
const HISTORY: OptionSyntax = {
  short: 'SGLnOI',
  attached: 'UMCBl',
  long: 'max-count skip since after until before author committer grep date diff-filter exclude glob',
}
const WALKERS = new Map<string, OptionSyntax>([
  ['log', HISTORY],
  ['rev-list', HISTORY],
  ['shortlog', { long: HISTORY.long }],
  ['blame', { short: 'LS', attached: 'MC', long: 'contents ignore-rev ignore-revs-file date since' }],
  ['grep', { short: 'efABCm', attached: 'O', long: 'max-depth max-count threads context' }],
  ['ls-files', { short: 'xX', long: 'exclude exclude-from' }],
])
const WRITING = ['--output', '--ext-diff', '--textconv', '--show-signature', '--open-files-in-pager', '--help']
/** Whole options that only look like an abbreviation of a writing one. */
const NO_ABBREVIATION = ['--text']

const RANGE = /^\^|\^[!-]|[^./]\.\.|^\.{2,3}[^./]/
const BRANCH_OR_TAG = /^(origin|upstream|refs|remotes|tags|feat(ure)?|(hot|bug)?fix|release|chore)\/|^v?\d+\.\d/
const LOOKS_LIKE_PATH = /\/|\.[a-zA-Z]\w*$|^(src|lib|app|docs?|tests?|packages|scripts|\w+file|README|LICENSE)$/

const isOnePath = ({ value }: Argument): boolean => !/[*?[]|^:[!^(]|^(\.|\.\/|:\/)$/.test(value)

/** Without `--` only the repository knows a path from a revision, so the word's look decides. */
function isLimited(parsed: ParsedOptions): boolean {
  const undecided = parsed.operands.slice(0, parsed.operands.length - parsed.afterDashes.length)
  const isPath = ({ value }: Argument): boolean =>
    parsed.has('--follow') || (LOOKS_LIKE_PATH.test(value) && !BRANCH_OR_TAG.test(value))
  const paths = parsed.afterDashes.length > 0 ? parsed.afterDashes : undecided.filter(isPath)
  return paths.some(isOnePath) || parsed.has('-L') || undecided.some(({ value }) => RANGE.test(value))
}

function searchesAllHistory(parsed: ParsedOptions): boolean {
  if (isLimited(parsed)) return false
  const hasCount = parsed.options.some(({ name }) => /^(-[n\d]|--max-count)$/.test(name))
  return parsed.has('-S', '-G') || (parsed.has('-p', '-u', '--patch') && !hasCount)
}

/** The git command that an invocation runs, if it runs git. */
export function gitSubcommand({ program, args }: Invocation): string | undefined {
  return program === 'git' ? parseOptions(args, GLOBAL).operands[0]?.value : undefined
}

export function judgeGit({ args }: Invocation): ProgramVerdict {
  const global = parseOptions(args, GLOBAL)
  const [subcommand, ...rest] = global.operands
  const syntax = WALKERS.get(subcommand?.value ?? '')
  if (!syntax) return UNKNOWN_PROGRAM
  const parsed = parseOptions(rest, syntax)
  const options = parsed.options.filter(({ name }) => !NO_ABBREVIATION.includes(name))
  const mayWrite =
    global.mayHideOption ||
    !global.options.every(({ name }) => HARMLESS_GLOBAL.test(name)) ||
    usesOption({ ...parsed, options }, subcommand?.value === 'grep' ? [...WRITING, '-O'] : WRITING)
  const isHistorySearch = subcommand?.value === 'log' && searchesAllHistory(parsed)
  return { role: 'walker', mayWrite, hasWritingOptions: true, shapes: isHistorySearch ? ['history-search'] : [] }
}
