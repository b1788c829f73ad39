import type { ParsedOptions } from './parse-options.js'

/** Whether one of these options may be in use: by name, by an abbreviation as getopt accepts, or through an expansion. */
export function usesOption(parsed: ParsedOptions, names: readonly string[]): boolean {
  const isListed = (given: string): boolean =>
    given.startsWith('--') ? names.some((name) => name.startsWith(given)) : names.includes(given)
  return parsed.mayHideOption || parsed.options.some(({ name }) => isListed(name))
}
