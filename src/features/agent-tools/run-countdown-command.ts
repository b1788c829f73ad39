import type { Clock } from '../../actors/contract/clock.js'
import type { RunCommand } from '../../actors/contract/hooks.js'
import { runShell } from '../../io/run-shell.js'

const TIMEOUT_MS = 10 * 60_000

export async function runCountdownCommand(
  run: Parameters<RunCommand>[0],
  clock: Clock,
  closing: AbortSignal,
): Promise<string> {
  const { how, output } = await runShell({ ...run, timeoutMs: TIMEOUT_MS, clock, letGo: closing })
  return `The command ${how}.${output && `\n${output}`}`
}
