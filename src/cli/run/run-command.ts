import { messageOf } from '../../actors/contract/bide-error.js'
import { parseDuration } from '../arguments.js'
import { type Cli, exitCodeOf } from '../cli.js'
import { addSessionFlags, readPrompt, type SessionFlags, sessionParams } from '../commands/new-command.js'
import type { Define } from '../registry.js'
import { plainText } from '../text/terminal-text.js'
import { callersEnvironment, ownSettings } from '../with-daemon.js'
import { formatJunit, JUNIT_OPTION } from './junit.js'
import {
  cutShort,
  describeOutcome,
  type Ending,
  endsOnReply,
  exitCodeFor,
  EXITS,
  formatSummary,
  type Offers,
  offersOption,
  openOutput,
} from './run-outcome.js'
import { runSession, type Start } from './run-session.js'

interface Flags extends SessionFlags {
  timeout?: number
  resume?: string
  summary?: string
  junit?: string
  offers?: Offers
}

const MORE_EXITS = `
  130, 143  interrupted; the session's processes are ended first
The reply, or the question, is on stdout.`

export const run: Define = (command, cli) => {
  addSessionFlags(command)
    .option('--timeout <duration>', 'give up after this long, such as 2h', (text) => parseDuration(text, '--timeout'))
    .option('--resume <session>', 'go on with this session; the prompt answers its question')
    .option('--summary <file>', 'append a Markdown summary of the run to this file')
    .option(...JUNIT_OPTION)
    .addOption(offersOption())
    .addHelpText('after', EXITS + MORE_EXITS)
    .action(async (_, flags: Flags) => {
      const startedAt = performance.now()
      const start = await startOf(await readPrompt(command, cli), flags, cli)
      const summary = openOutput(flags.summary, '--summary', 'a')
      const junit = openOutput(flags.junit, '--junit', 'w')
      const record = (ending: Ending, exitCode: number, text: string, name = flags.name ?? 'bide run'): void =>
        junit?.(formatJunit([{ name, ending, exitCode, text, tookMs: performance.now() - startedAt }]))
      const cut = cutShort(flags.timeout)
      let id: string | null = null
      const outcome = await runSession(cli, { ...start, offers: flags.offers }, cut, (begun) => (id = begun)).catch(
        (error: unknown) => {
          if (exitCodeOf(error) === 1) cli.print({ type: 'result', id, reason: 'error', text: messageOf(error) }, '')
          record('error', exitCodeOf(error), messageOf(error))
          throw error
        },
      )
      const exitCode = (process.exitCode = exitCodeFor(outcome?.ending ?? cut.ending ?? 'error', outcome?.session))
      if (!outcome) {
        cli.print({ type: 'result', id: null, reason: cut.ending, text: '' }, '')
        const why = `The run ended (${cut.ending}) before its session began.`
        record(cut.ending ?? 'error', exitCode, why)
        return cli.note(`bide: ${why}`)
      }

      const { ending, session, text } = outcome
      summary?.(formatSummary(outcome, performance.now() - startedAt))
      const isReply = endsOnReply(ending)
      cli.print({ type: 'result', id: session.id, reason: ending, text }, isReply ? plainText(text) : '')
      const earlier = outcome.session.inbox?.earlier
      if (earlier) cli.note(`Earlier, the agent said:\n${plainText(earlier)}`)
      const advice = describeOutcome(outcome)
      record(ending, exitCode, isReply ? text : advice, session.name)
      if (advice) cli.note(`bide: ${plainText(advice)}`)
    })
}

async function startOf(prompt: string | undefined, flags: Flags, cli: Cli): Promise<Start> {
  const { resume, permissions } = flags
  if (resume === undefined) return { create: await sessionParams(prompt, flags, cli) }
  // A script may well repeat the flags of its first run, so these are no error.
  if (flags.engine ?? flags.command ?? flags.cwd ?? flags.name ?? flags.model ?? flags.reportsTo ?? cli.passedOn[0]) {
    cli.note('A resumed session keeps the engine, arguments, model, folder, name and lead that it began with.')
  }
  if (flags.worktree ?? flags.check ?? flags.attempts ?? flags.after)
    cli.note('A resumed session keeps the worktree and the check that it began with, and waits for no other.')
  return { resume, prompt, permissions, env: callersEnvironment(cli.dataDir), settings: await ownSettings(flags.set) }
}
