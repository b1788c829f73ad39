import type { Argument } from './argument.js'
import type { Invocation, ProgramVerdict, RunawayShape } from './invocation.js'
import { type ParsedOptions, parseOptions, usesOption } from './parse-options.js'
import { type Walker, walksWideRoot } from './walkers.js'
import { FD_RUNS, FIND_RUNS } from './read-program.js'

const LEADING_OPTION = /^-([HLPEXdsx]+|O\d|-)$/
const STARTS_EXPRESSION = /^(-.+|[(!])$/
const TAKES_VALUE =
  /^-(i?(name|path|wholename|lname|regex)|[acmB](time|min|newer)|newer\w*|x?type|(max|min)depth|size|perm|user|group|[ug]id|links|inum|samefile|used|fstype|context|regextype|printf|files0-from)$/
const WRITES = /^-(delete|fprint.*|fls)$/
/** Operators, global options, actions and `-type`: none of them narrows a walk to a few files. */
const NARROWS_NOTHING =
  /^([(),!]|-(a|and|o|or|not|true|x?type|(max|min)depth|depth|xdev|mount|follow|noleaf|daystart|regextype|print[0f]?|ls))$/

const mayBeOption = ({ literal, knownStart, manyNames, value }: Argument): boolean =>
  literal ? manyNames && value.startsWith('-') : knownStart === '' || knownStart.startsWith('-')

/** `find` has an expression where other programs have options. The commands of `-exec` are judged apart. */
export function judgeFind({ args, cwd }: Invocation): ProgramVerdict {
  const rest = [...args]
  while (LEADING_OPTION.test(rest[0]?.value ?? '')) rest.shift()
  const expressionAt = rest.findIndex(({ value }) => STARTS_EXPRESSION.test(value))
  const roots = rest.splice(0, expressionAt < 0 ? rest.length : expressionAt)
  const primaries: Argument[] = []
  let depth: number | undefined
  for (let word = rest.shift(); word; word = rest.shift()) {
    primaries.push(word)
    const value = TAKES_VALUE.test(word.value) ? rest.shift()?.value : undefined
    if (word.value === '-maxdepth') depth = Number(value) || 0
  }
  const words = primaries.map(({ value }) => value)
  const acts = words.some((word) => WRITES.test(word) || FIND_RUNS.test(word))
  const listsAll = !words.some(
    (word) => word.startsWith('-') && ![NARROWS_NOTHING, WRITES, FIND_RUNS].some((kind) => kind.test(word)),
  )
  const shapes: RunawayShape[] = []
  if (walksWideRoot(roots, cwd, depth)) shapes.push('wide-root')
  if (listsAll && depth === undefined) shapes.push('unlimited-listing')
  const mayWrite =
    words.some((word) => WRITES.test(word)) ||
    args.some(({ splits }) => splits) ||
    [...roots, ...primaries].some(mayBeOption)
  return { role: 'walker', mayWrite, hasWritingOptions: true, shapes, streamsListing: listsAll && !acts }
}

const HERE_OR_ABOVE = /^(\.\.?\/*)+$/
const INPUT = /^(-|\/dev\/stdin|\/dev\/fd\/\d+)$/

/** Spellings that the general option reader would miss. */
function writesByQuirk({ program, args }: Invocation, parsed: ParsedOptions): boolean {
  if (program === 'tree') return args.some(({ value }) => /^-[a-zA-Z]*[oR]/.test(value))
  if (program === 'ack') return args.some(({ value }) => /^-(pag|out|ackrc)/.test(value))
  if (program !== 'fd') return false
  // A command that was split off and judged leaves its option last in its word.
  const hasAttachedCommand = args.some(({ value }) => /^(-[^-detESocjC]*[xX].|--exec(-batch)?=)/.test(value))
  const isSplitOff = args.some(({ value }) => FD_RUNS.test(value))
  return hasAttachedCommand || (parsed.has('-x', '-X') && !isSplitOff)
}

export function judgeWalker(walker: Walker, invocation: Invocation): ProgramVerdict {
  const parsed = parseOptions(invocation.args, walker)
  const options = parsed.options.filter(({ name }) => name !== '--file')
  const writes = {
    mayWrite: usesOption({ ...parsed, options }, walker.writing ?? []) || writesByQuirk(invocation, parsed),
    hasWritingOptions: !['ls', 'du', 'grep'].includes(invocation.program),
  }
  const roots = walker.roots?.(parsed) ?? parsed.operands
  if (roots.every(({ value }) => INPUT.test(value)) && walker.filtersInput?.(parsed, invocation)) {
    return { role: 'filter', ...writes }
  }
  const limit = parsed.valuesOf(...(walker.depth ?? [])).at(-1)
  const depth = limit && (Number(limit.value) || 0)
  const listing = walker.listing?.(parsed)
  const startsHere = roots.length === 0 || roots.some(({ value }) => HERE_OR_ABOVE.test(value))
  const shapes: RunawayShape[] = []
  if ((walker.recurses?.(parsed) ?? true) && walksWideRoot(roots, invocation.cwd, depth)) shapes.push('wide-root')
  if (listing && depth === undefined) shapes.push('unlimited-listing')
  if (startsHere && walker.blind?.(parsed)) shapes.push('ignore-blind')
  return { role: 'walker', ...writes, shapes, streamsListing: listing === 'streaming' }
}
