import type { CommandWatchContext, LongRunnerRow, LongRunnerVerdict, Measurement } from './command-watch-types.js'

export const LONG_MS = 10 * 60_000
export const AUTO_STOP_MS = 20 * 60_000
const BUSY_CPU_SHARE = 0.2
const BUSY_FILE_OPS_PER_SECOND = 200
const HEAVY_MB = 4096

const isBusy = ({ cpuShare, fileOpsPerSecond }: Measurement): boolean =>
  (cpuShare ?? 0) >= BUSY_CPU_SHARE || (fileOpsPerSecond ?? 0) >= BUSY_FILE_OPS_PER_SECOND

export const isHeavyLeftover = ({ leftover, memoryMb }: Measurement): boolean => leftover && (memoryMb ?? 0) >= HEAVY_MB

const isBusySearchAmongSlow = ({ command, measured }: CommandWatchContext): boolean =>
  command.search && isBusy(measured) && measured.othersSlow

export const hasRunLong = ({ now, longAt }: CommandWatchContext): boolean => now >= longAt

export const deservesCard = (context: CommandWatchContext): boolean =>
  isBusySearchAmongSlow(context) || context.command.shapes.length > 0 || isHeavyLeftover(context.measured)

export const mayStopAutomatically = (context: CommandWatchContext): boolean =>
  context.autoStopAllowed &&
  context.command.typed &&
  context.command.readOnly &&
  context.now >= context.autoStopAt &&
  isBusySearchAmongSlow(context)

/** On the scale of the windows, and without the time that the machine slept. */
export const ageMs = ({ now, longAt, command }: CommandWatchContext): number =>
  Math.max(0, Math.round(LONG_MS + (now - longAt) * command.timeScale))

export function longRunnerRow(
  context: CommandWatchContext,
  verdict: LongRunnerVerdict,
  copyPid?: number,
): LongRunnerRow {
  const { command, measured, now } = context
  return {
    id: [command.id, verdict, ...(copyPid === undefined ? [] : [copyPid])].join(':'),
    kind: 'long-runner',
    at: new Date(now).toISOString(),
    session: command.sessionId,
    verdict,
    ageMs: ageMs(context),
    cpuMs: measured.cpuMs,
    command: command.text,
    peakMemMb: measured.peakMemoryMb === null ? null : Math.round(measured.peakMemoryMb),
    fullSuite: command.fullSuite,
    heavyLocal: (measured.peakMemoryMb ?? 0) >= HEAVY_MB,
    ...(measured.leftover && { orphaned: true, anchorPid: measured.anchorPid }),
    ...(copyPid !== undefined && { copyPid }),
  }
}
