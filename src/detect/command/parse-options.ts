import { type Argument, literalArgument } from './argument.js'

/** Whether one of these options may be in use: by name, by an abbreviation as getopt accepts, or through an expansion. */
export function usesOption(parsed: ParsedOptions, names: readonly string[]): boolean {
  const isListed = (given: string): boolean =>
    given.startsWith('--') ? names.some((name) => name.startsWith(given)) : names.includes(given)
  return parsed.mayHideOption || parsed.options.some(({ name }) => isListed(name))
}

/** How one program reads its options. An option that is not listed takes no value. */
export interface OptionSyntax {
  /** Letters that take a value, attached or as the next word. */
  readonly short?: string
  /** Letters whose value can only be attached, as in `sed -i.bak`. */
  readonly attached?: string
  /** Long names, without dashes and apart by spaces, that take the next word unless given `=`. */
  readonly long?: string
  /** The first operand ends the options, as for a wrapper. */
  readonly stopsAtOperand?: boolean
}

interface Option {
  /** With its dashes: `-r`, `--recursive`. */
  readonly name: string
  readonly value?: Argument | undefined
}

export interface ParsedOptions {
  readonly options: readonly Option[]
  readonly operands: readonly Argument[]
  /** The operands that follow `--`. */
  readonly afterDashes: readonly Argument[]
  /** An expansion stands where it could turn out to be an option. */
  readonly mayHideOption: boolean
  has(...names: string[]): boolean
  valuesOf(...names: string[]): Argument[]
}

function from(word: Argument, start: number): Argument {
  return { ...word, value: word.value.slice(start), knownStart: word.knownStart.slice(start) }
}

interface OptionWord {
  readonly options: Option[]
  /** The last option takes the next word as its value. */
  readonly wantsValue: boolean
  /** How much of the word names options. */
  readonly nameLength: number
}

function readLong(word: Argument, syntax: OptionSyntax): OptionWord {
  const equals = word.value.indexOf('=')
  if (equals >= 0) {
    const option = { name: word.value.slice(0, equals), value: from(word, equals + 1) }
    return { options: [option], wantsValue: false, nameLength: equals + 1 }
  }
  const wantsValue = (syntax.long ?? '').split(/\s+/).includes(word.value.slice(2))
  return { options: [{ name: word.value }], wantsValue, nameLength: Infinity }
}

function readCluster(word: Argument, syntax: OptionSyntax): OptionWord {
  const options: Option[] = []
  for (let at = 1; at < word.value.length; at++) {
    const letter = word.value.charAt(at)
    const needsValue = syntax.short?.includes(letter) ?? false
    if (needsValue || syntax.attached?.includes(letter)) {
      const value = at + 1 < word.value.length ? from(word, at + 1) : undefined
      options.push({ name: `-${letter}`, value })
      return { options, wantsValue: needsValue && !value, nameLength: at + 1 }
    }
    options.push({ name: `-${letter}` })
  }
  return { options, wantsValue: false, nameLength: Infinity }
}

/** Splits arguments as getopt does: clusters, attached values, options after operands, and `--`. */
export function parseOptions(args: readonly Argument[], syntax: OptionSyntax): ParsedOptions {
  const options: Option[] = []
  const operands: Argument[] = []
  const rest = [...args]
  let afterDashes: Argument[] = []
  let mayHideOption = false
  for (let word = rest.shift(); word; word = rest.shift()) {
    if (word.value === '--') {
      afterDashes = rest
      break
    }
    mayHideOption ||= word.splits
    if (!word.value.startsWith('-') || word.value === '-') {
      mayHideOption ||= !word.literal && word.knownStart === ''
      operands.push(word)
      if (syntax.stopsAtOperand) break
      continue
    }
    const read = word.value.startsWith('--') ? readLong(word, syntax) : readCluster(word, syntax)
    mayHideOption ||= !word.literal && word.knownStart.length < read.nameLength
    mayHideOption ||= word.manyNames && read.nameLength === Infinity
    const wanting = read.wantsValue ? read.options.pop() : undefined
    options.push(...read.options)
    if (!wanting) continue
    const value = rest.shift() ?? literalArgument('')
    mayHideOption ||= value.splits
    options.push({ name: wanting.name, value })
  }
  return {
    options,
    operands: [...operands, ...rest],
    afterDashes,
    mayHideOption,
    has: (...names) => options.some(({ name }) => names.includes(name)),
    valuesOf: (...names) => options.flatMap(({ name, value }) => (value && names.includes(name) ? [value] : [])),
  }
}
