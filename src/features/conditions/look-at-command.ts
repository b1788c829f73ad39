import { cutStart } from '../../detect/cut-text.js'
import { quote } from '../../detect/quote.js'
import { runShell } from '../../io/run-shell.js'
import { systemClock } from '../../io/system-clock.js'
import type { Sight, Viewpoint } from './look.js'

const COMMAND_TIMEOUT_MS = 10 * 60_000
const OUTPUT_CHARS = { met: 2500, broken: 500, unmet: 300, failing: 300 }
/** The shell's own codes for a program that cannot be run, and for one that is not found. */
const CANNOT_RUN = [126, 127]

export async function lookAtCommand(command: string, { cwd, env, signal }: Viewpoint): Promise<Sight> {
  const { exitCode, how, output } = await runShell({
    command,
    cwd,
    env,
    timeoutMs: COMMAND_TIMEOUT_MS,
    clock: systemClock(),
    letGo: signal,
    cancel: signal,
  })
  const cannotWork = CANNOT_RUN.includes(exitCode ?? 0) || how.startsWith('could not be started')
  const outcome = exitCode === 0 ? 'met' : cannotWork ? 'broken' : exitCode === undefined ? 'failing' : 'unmet'
  return { outcome, saw: `The command ${how}.${output && `\n${quote(cutStart(output, OUTPUT_CHARS[outcome]))}`}` }
}
