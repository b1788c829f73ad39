import type { Invocation } from './invocation.js'
import { parseOptions, type ParsedOptions } from './parse-options.js'
import type { ProgramVerdict, RunawayShape } from './program-verdict.js'
import { usesOption } from './uses-option.js'
import type { Walker } from './walkers.js'
import { walksWideRoot } from './walks-wide-root.js'

const HERE_OR_ABOVE = /^(\.\.?\/*)+$/
const INPUT = /^(-|\/dev\/stdin|\/dev\/fd\/\d+)$/

/** Spellings that the general option reader would miss. */
function writesByQuirk({ program, args }: Invocation, parsed: ParsedOptions): boolean {
  if (program === 'tree') return args.some(({ value }) => /^-[a-zA-Z]*[oR]/.test(value))
  if (program === 'ack') return args.some(({ value }) => /^-(pag|out|ackrc)/.test(value))
  if (program !== 'fd') return false
  // A command that was split off and judged leaves its option last in its word.
  const hasAttachedCommand = args.some(({ value }) => /^(-[^-detESocjC]*[xX].|--exec(-batch)?=)/.test(value))
  const isSplitOff = args.some(({ value }) => /^(-[HIusigFaLpl01q]*[xX]|--exec|--exec-batch)$/.test(value))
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
