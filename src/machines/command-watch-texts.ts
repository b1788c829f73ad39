import type { RunawayShape } from '../detect/command/invocation.js'
import { ageMs, isHeavyLeftover } from './command-watch-rules.js'
import type { CommandWatchContext, SecondCopy } from './command-watch-types.js'

const SHAPES: Record<RunawayShape, { does: string; limit: string }> = {
  'wide-root': {
    does: 'walks much of the machine',
    limit: 'start from the one folder that matters, and limit the depth',
  },
  'unlimited-listing': { does: 'lists files with no limit', limit: 'limit the depth, or pipe it straight into `head`' },
  'history-search': { does: 'searches the whole history', limit: 'give it a path or a range of revisions' },
  'ignore-blind': {
    does: 'searches ignored folders too',
    limit: 'name the source folders, or leave out dependencies and build output',
  },
  'endless-loop': { does: 'loops without an end', limit: 'give the loop a condition that ends it' },
  follow: { does: 'follows output without an end', limit: 'print the last lines once instead of following them' },
}

/** In UTC, as a chart knows no time zone. */
const timeOf = (at: number): string => `${new Date(at).toISOString().slice(11, 19)} UTC`

function durationOf(context: CommandWatchContext): string {
  const seconds = Math.floor(ageMs(context) / 1000)
  return seconds < 120 ? `${seconds} s` : `${Math.floor(seconds / 60)} min`
}

/** Only what was measured, and never that this command is the cause. */
function findings({ command, measured }: CommandWatchContext): string[] {
  const { cpuShare, fileOpsPerSecond, memoryMb, othersSlow } = measured
  const use = [
    cpuShare !== null && `used ${Math.round(cpuShare * 100)} % of a core`,
    fileOpsPerSecond !== null &&
      `made ${Math.round(fileOpsPerSecond)} file operation${Math.round(fileOpsPerSecond) === 1 ? '' : 's'} a second`,
  ].filter(Boolean)
  return [
    command.shapes.length > 0 && `It ${command.shapes.map((shape) => SHAPES[shape].does).join(' and ')}.`,
    use.length > 0 && `At the last look it ${use.join(' and ')}.`,
    isHeavyLeftover(measured) && `It holds ${((memoryMb ?? 0) / 1024).toFixed(1)} GB.`,
    othersSlow && 'Other sessions are slow.',
  ].flatMap((sentence) => sentence || [])
}

export function cardText(context: CommandWatchContext, remains?: string): string {
  const what = context.measured.leftover ? 'A leftover command' : 'A command'
  const opening = `${what} in session ${context.command.sessionName} has run for ${durationOf(context)}.`
  return [opening, ...(remains === undefined ? findings(context) : [remains])].join(' ')
}

export function inputCardText({ command, waitingProgram }: CommandWatchContext): string {
  return `A command in session ${command.sessionName} stands still: ${waitingProgram} waits for somebody to type. Stop it, and the agent is told to do without.`
}

/** The command is named by its start and never by its text, which may hold a secret. */
export function stopNotice(context: CommandWatchContext, remains?: string): string {
  const { command, stoppedBy } = context
  const which = `the command that you started at ${timeOf(command.startedAt)}, after ${durationOf(context)}`
  const limits = [...command.shapes.map((shape) => SHAPES[shape].limit), 'put it under `timeout 300`']
  const cure =
    context.waitingProgram === undefined
      ? limits.join('; ')
      : 'use a form that asks for no input, as it was waiting for some that nobody can type'
  return [
    stoppedBy === 'bide'
      ? `Bide stopped ${which}, because it was a read-only search that stayed busy while other sessions were slow.`
      : `Bide stopped ${which}, because the user asked for that.`,
    ...findings(context),
    ...(remains === undefined ? [] : [remains]),
    `Do not run it again unchanged. If you still need it, ${cure}. Then go on with your task.`,
  ].join(' ')
}

export function secondCopyNotice({ program, first, second }: SecondCopy): string {
  return [
    `Bide noticed that two copies of ${program} are running with the same arguments.`,
    `The first, process ${first.pid}, started at ${timeOf(first.startedAt)} and had not died.`,
    `The second, process ${second.pid}, started at ${timeOf(second.startedAt)}.`,
    `Nothing was stopped. If one is enough, stop the extra one with \`kill ${second.pid}\`.`,
  ].join(' ')
}
