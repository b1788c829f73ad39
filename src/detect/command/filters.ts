import type { Argument } from './argument.js'
import { awkProgramOnlyReads } from './awk-program-only-reads.js'
import type { OptionSyntax, ParsedOptions } from './parse-options.js'
import { sedScriptOnlyReads } from './sed-script-only-reads.js'
import { usesOption } from './uses-option.js'

/** A program that reshapes text. One with no `mayWrite` has no way to write at all. */
export interface Filter extends OptionSyntax {
  readonly mayWrite?: (parsed: ParsedOptions) => boolean
}

const HARMLESS_SED_OPTION =
  /^(-[nEersuzl]|--(quiet|silent|expression|regexp-extended|separate|unbuffered|null-data|line-length|posix|sandbox))$/
const HARMLESS_AWK_OPTION = /^(-[Fv]|--(field-separator|assign))$/

const isKnown = ({ literal, manyNames }: Argument): boolean => literal && !manyNames

function sedMayWrite(parsed: ParsedOptions): boolean {
  const expressions = parsed.valuesOf('-e', '--expression')
  const scripts = expressions.length > 0 ? expressions : parsed.operands.slice(0, 1)
  return (
    !parsed.options.every(({ name }) => HARMLESS_SED_OPTION.test(name)) ||
    !scripts.every(isKnown) ||
    !sedScriptOnlyReads(scripts.map(({ value }) => value).join('\n'))
  )
}

function awkMayWrite({ options, operands: [program] }: ParsedOptions): boolean {
  const hasOnlyHarmlessOptions = options.every(({ name }) => HARMLESS_AWK_OPTION.test(name))
  return !(hasOnlyHarmlessOptions && program && isKnown(program) && awkProgramOnlyReads(program.value))
}

export const FILTERS = new Map<string, Filter>(
  Object.entries({
    head: { short: 'nc', long: 'lines bytes' },
    tail: { short: 'ncs', long: 'lines bytes pid sleep-interval' },
    wc: {},
    cut: { short: 'bcdf', long: 'bytes characters delimiter fields' },
    tr: { stopsAtOperand: true },
    cat: {},
    jq: {},
    sort: {
      short: 'kotST',
      long: 'key field-separator buffer-size parallel',
      mayWrite: (parsed) => usesOption(parsed, ['-o', '-T', '--output', '--compress-program', '--temporary-directory']),
    },
    uniq: {
      short: 'fsw',
      long: 'skip-fields skip-chars check-chars',
      mayWrite: ({ operands }) => operands.length > 1 || operands.some(({ splits, manyNames }) => splits || manyNames),
    },
    tee: { mayWrite: ({ operands }) => operands.some(({ value }) => value !== '/dev/null') },
    sed: { short: 'efl', attached: 'i', long: 'expression file line-length', mayWrite: sedMayWrite },
    awk: { short: 'Fvfi', long: 'field-separator assign file', stopsAtOperand: true, mayWrite: awkMayWrite },
  } satisfies Record<string, Filter>),
)
