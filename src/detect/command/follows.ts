import type { Invocation } from './invocation.js'
import { type OptionSyntax, parseOptions } from './parse-options.js'

const CONTAINER_LOGS: OptionSyntax = { short: 'ncl', long: 'tail since until container selector namespace' }
const LOG_READERS = new Map<string, OptionSyntax>([
  ['tail', { short: 'ncsb', long: 'lines bytes pid sleep-interval' }],
  ['journalctl', { short: 'uptoSUDgMFc', long: 'unit priority identifier output since until grep' }],
])

/** Whether a program goes on showing new output until it is ended. */
export function follows({ program, args }: Invocation): boolean {
  if (program === 'watch') return true
  const syntax = LOG_READERS.get(program)
  if (syntax) return parseOptions(args, syntax).has('-f', '-F', '--follow')
  if (!/^((docker|podman)(-compose)?|kubectl|oc)$/.test(program)) return false
  const logsAt = args.findIndex(({ value }) => value === 'logs')
  const { options } = parseOptions(logsAt < 0 ? [] : args.slice(logsAt + 1), CONTAINER_LOGS)
  return options.some(({ name, value }) => (name === '-f' || name === '--follow') && value?.value !== 'false')
}
