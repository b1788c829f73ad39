import { Option } from 'commander'
import type { Results } from '../../actors/contract/api.js'
import type { Params } from '../../actors/contract/params.js'
import { parseDuration, readText } from '../arguments.js'
import { usageError } from '../cli.js'
import type { Define } from '../registry.js'
import { SESSION_ARGUMENT } from '../session-action.js'
import { oneLine } from '../text/terminal-text.js'
import { describeWatch } from '../text/watch-text.js'
import { withDaemon } from '../with-daemon.js'

interface WakeFlags {
  whenCommand?: string
  whenUrl?: string
  whenChecks?: string
  every?: number
  timeout?: number
  clear?: boolean
}

function conditionOf({ whenCommand, whenUrl, whenChecks, every }: WakeFlags): Params<'wake'>['until'] {
  if (every !== undefined && (whenCommand === undefined || every < 1000))
    throw usageError('--every goes with --when-command, and must be 1s or more.')
  if (whenCommand !== undefined) return { command: whenCommand, everySeconds: every && every / 1000 }
  if (whenUrl !== undefined) return { url: whenUrl }
  return whenChecks === undefined ? undefined : { checks: whenChecks }
}

export const wake: Define = (command, cli) => {
  const ways = [
    new Option('--when-command <command>', "when this exits with 0, run by /bin/sh in the session's folder"),
    new Option('--when-url <url>', 'when this address answers with 2xx'),
    new Option('--when-checks <revision>', 'when the GitHub checks of this commit or pull request have ended'),
    new Option('--clear', 'remove the watches that you have set'),
  ]
  for (const way of ways)
    command.addOption(way.conflicts(ways.flatMap((other) => (other === way ? [] : other.attributeName()))))
  command
    .argument(...SESSION_ARGUMENT)
    .argument('[prompt]', 'what it is told to do then, or - to read that from stdin')
    .option('--every <duration>', 'how often the command is run (default: 30s)', (text) =>
      parseDuration(text, '--every'),
    )
    .option('--timeout <duration>', 'when to give up and tell you (default: maxWaitHours)', (text) =>
      parseDuration(text, '--timeout'),
    )
    .action(async (session: string, argument: string | undefined, flags: WakeFlags) => {
      const until = conditionOf(flags)
      if (!until && (argument ?? flags.timeout) !== undefined)
        throw usageError('Say when to wake it, with --when-command, --when-url or --when-checks.')
      const prompt = argument === undefined ? undefined : await readText(argument, 'prompt')
      const { view, watches } = await withDaemon(cli, until ? 'wake-after' : 'read', async (bide) => ({
        view: await (until || flags.clear
          ? bide.wake({ session, until, prompt, timeoutMs: flags.timeout })
          : bide.get({ session })),
        watches: await bide.watches({ session }),
      }))
      const lines = watches.flatMap(describeWatch).map((line) => `  ${oneLine(line, 400)}`)
      const head = `${oneLine(view.name)} ${watches.length === 0 ? 'has no watch.' : 'is watched for:'}`
      cli.print({ id: view.id, watches }, [head, ...lines].join('\n'))
      if (until && view.control === 'attached')
        cli.note('It runs in its own terminal, so Bide will tell you, not the agent.')
    })
}

const RECEIPTS: Record<Results['event']['delivery'], string> = {
  now: 'Delivered.',
  next_step: 'Delivered; the agent reads it at its next step.',
  next_turn: 'Queued; the agent reads it when its turn ends.',
  kept: 'Kept; the agent reads it once you have dealt with what the session needs of you.',
  repeat: 'It was already sent under this --client-id.',
}

export const event: Define = (command, cli) => {
  command
    .argument(...SESSION_ARGUMENT)
    .argument('<text>', 'what happened, or - to read it from stdin')
    .option('--name <name>', 'its name, which an agent can wait for')
    .option('--client-id <id>', 'your own id for it; a retry with the same one is the same event')
    .action(async (session: string, argument: string, { name, clientId }: { name?: string; clientId?: string }) => {
      const text = await readText(argument, 'event')
      const receipt = await withDaemon(cli, { wake: session }, (bide) => bide.event({ session, text, name, clientId }))
      cli.print(receipt, RECEIPTS[receipt.delivery])
    })
}

export const eventUrl: Define = (command, cli) => {
  command
    .argument(...SESSION_ARGUMENT)
    .option('--revoke', 'make its address useless; the next one has a new key')
    .action(async (session: string, { revoke }: { revoke?: boolean }) => {
      const url = await withDaemon(cli, revoke ? 'read' : 'wake-after', async (bide, daemon) => {
        const { key } = await bide.eventKey({ session, revoke })
        return key && new URL(`/events?key=${key}`, daemon.address().url).href
      })
      cli.print({ url }, url ?? 'Revoked.')
    })
}
