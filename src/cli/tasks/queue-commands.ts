import { randomUUID } from 'node:crypto'
import type { Command } from 'commander'
import { workTimeMs } from '../../actors/contract/task-views.js'
import type { SessionView } from '../../actors/contract/views.js'
import type { Daemon } from '../../daemon/find-daemon.js'
import { parseDuration } from '../arguments.js'
import { type Cli, usageError } from '../cli.js'
import { tellStartNotes } from '../commands/new-command.js'
import type { Define } from '../registry.js'
import { formatJunit, JUNIT_OPTION } from '../run/junit.js'
import { cutShort, EXIT_CODES, EXITS, finalText, type Offers, offersOption, openOutput } from '../run/run-outcome.js'
import { describeSession, sessionRow, standingLabel } from '../text/session-text.js'
import { formatTable, oneLine } from '../text/terminal-text.js'
import { callersEnvironment, makeLasting, withDaemon } from '../with-daemon.js'
import { awaitSessions } from './await-sessions.js'
import { SESSIONS_ARGUMENT } from '../session-action.js'

interface WaitFlags {
  any?: boolean
  timeout?: number
  offers?: Offers
  junit?: string
}

function addWaitFlags(command: Command): Command {
  return command
    .option('--timeout <duration>', 'give up waiting after this long, such as 2h; the sessions go on', (text) =>
      parseDuration(text, '--timeout'),
    )
    .option(...JUNIT_OPTION)
    .addOption(offersOption())
    .addHelpText(
      'after',
      `${EXITS}\n  130, 143  interrupted; the sessions go on\nOf several sessions, the highest code counts.`,
    )
}

function printSessions(cli: Cli, sessions: SessionView[]): void {
  const rows = sessions.map((session) => [
    session.id,
    oneLine(session.name, 40),
    standingLabel(session, cli.paint),
    describeSession(session, 160),
  ])
  cli.print(null, formatTable(rows, process.stdout.columns))
}

/** Gives the function that waits, once all that could be wrong with the flags is ruled out. */
function prepareWait(cli: Cli, flags: WaitFlags): (daemon: Daemon, sessions: SessionView[]) => Promise<void> {
  const junit = openOutput(flags.junit, '--junit', 'w')
  return async (daemon, sessions) => {
    const cut = cutShort(flags.timeout)
    cut.startTimeout()
    const all = await awaitSessions(cli, daemon, sessions, { ...flags, cut })
    const ended = all
      .filter(({ ending }) => ending || !flags.any || cut.ending)
      .map(({ session, ending = cut.ending ?? 'timeout', exitCode = EXIT_CODES[ending] }) => ({
        session,
        ending,
        exitCode,
      }))
    process.exitCode = Math.max(...ended.map(({ exitCode }) => exitCode))
    const cases = (junit ? ended : []).map(async ({ session, ending, exitCode }) => {
      // One that was deleted meanwhile has no transcript.
      const text = (await finalText(daemon.bide, session).catch(() => '')) || `It is ${session.status}.`
      return { name: session.name, ending, exitCode, text, tookMs: workTimeMs(session, Date.now()) }
    })
    junit?.(formatJunit(await Promise.all(cases)))
    if (!cli.json)
      printSessions(
        cli,
        ended.map(({ session }) => session),
      )
    else
      for (const { session, ending, exitCode } of ended)
        cli.print({ ...sessionRow(session), reason: ending, exitCode }, '')
    if (cut.ending === 'timeout') cli.note('bide: The --timeout has passed; the sessions go on under the daemon.')
  }
}

export const wait: Define = (command, cli) => {
  command.argument(...SESSIONS_ARGUMENT).option('--any', 'end with the first of them')
  addWaitFlags(command).action((names: string[], flags: WaitFlags) =>
    withDaemon(cli, 'read', async (bide, daemon) => {
      const found = await Promise.all(names.map((session) => bide.get({ session })))
      await prepareWait(cli, flags)(daemon, [...new Map(found.map((session) => [session.id, session])).values()])
    }),
  )
}

export const batch: Define = (command, cli) => {
  command
    .argument('<file>', 'a YAML list of tasks, each with `prompt` and any flag of `new` by its name; - for stdin')
    .option('--wait', 'wait for them all, and exit as `bide wait` does')
  addWaitFlags(command).action(async (name: string, flags: WaitFlags & { wait?: boolean }) => {
    if (!flags.wait && (flags.timeout ?? flags.offers ?? flags.junit) !== undefined)
      throw usageError('--timeout, --offers and --junit are about waiting; add --wait.')
    const waitAndExit = prepareWait(cli, flags)
    const { tasks, withLine } = await (await import('./batch-file.js')).readBatchFile(name, cli)
    await withDaemon(cli, 'wake-after', async (bide, daemon) => {
      const given = { tasks, env: callersEnvironment(cli.dataDir), clientId: randomUUID() }
      const { sessions } = await bide.batch(given).catch((error: unknown) => Promise.reject(withLine(error)))
      await makeLasting(cli, daemon)
      await tellStartNotes(cli, bide, sessions)
      if (flags.wait) return waitAndExit(daemon, sessions)
      if (cli.json) sessions.forEach((session) => cli.print(sessionRow(session), ''))
      else printSessions(cli, sessions)
    })
  })
}
