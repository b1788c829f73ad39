import { createReadStream } from 'node:fs'
import { createInterface } from 'node:readline/promises'
import { Writable } from 'node:stream'
import { setTimeout as delay } from 'node:timers/promises'
import type { Bide } from '../../actors/contract/api.js'
import { BideError } from '../../actors/contract/bide-error.js'
import type { ChannelView } from '../../actors/contract/phone.js'
import { parseDuration, readWhole } from '../arguments.js'
import { type Cli, fileProblem, usageError } from '../cli.js'
import type { Define } from '../registry.js'
import { describeChannel, showQrCode } from '../text/phone-text.js'
import { formatTable, oneLine } from '../text/terminal-text.js'
import { withDaemon } from '../with-daemon.js'

const SERVICE = ['<service>', 'telegram or ntfy'] as const
const LOOK_EVERY_MS = 250

interface Flags {
  server?: string
  tokenFile?: string
  wait: boolean
  timeout?: number
}

export const channel: Define = (command, cli) => {
  const waiting = (name: string, about: string): typeof command =>
    command
      .command(name)
      .description(about)
      .argument(...SERVICE)
      .option('--no-wait', 'do not wait for the button of the test message')
      .option('--timeout <duration>', 'how long to wait for it (default: 10m)', (text) =>
        parseDuration(text, '--timeout'),
      )
  command
    .command('list', { isDefault: true })
    .description('list the channels (the default)')
    .action(async () => {
      const { channels } = await withDaemon(cli, 'read', (bide) => bide.phone())
      if (cli.json) return channels.forEach((each) => cli.print(each, ''))
      if (channels.length === 0)
        return cli.note('No channel is set up; `bide channel add ntfy` or `telegram` adds one.')
      cli.print(null, formatTable(channels.map((each) => [each.service, describeChannel(each)])))
    })
  waiting('add', 'set one up, and prove the way back with a test message')
    .option('--server <url>', "your own server (default: the service's public one)")
    .option('--token-file <file>', "has the bot's token or ntfy's access token; - is stdin (default: Telegram asks)")
    .action(async (service: string, flags: Flags) => {
      const token = await readToken(service, flags.tokenFile)
      await withDaemon(cli, 'wake', async (bide) => {
        const invitation = await bide.addChannel({ service, token, server: flags.server })
        showQrCode(cli, invitation.link)
        const steps = invitation.steps.map((step, at) => `${at + 1}. ${oneLine(step, 500)}`)
        cli.print({ service, ...invitation }, [oneLine(invitation.link, 500), ...steps].join('\n'))
        await awaitProof(cli, bide, service, null, flags)
      })
    })
  waiting('test', 'send another test message').action((service: string, flags: Flags) =>
    withDaemon(cli, 'wake', async (bide) => {
      const { channels } = await bide.testChannel({ service })
      cli.note('Press the button of the test message.')
      await awaitProof(cli, bide, service, channels.find((each) => each.service === service)?.testedAt ?? null, flags)
    }),
  )
  command
    .command('remove')
    .description('forget one, with its token; its buttons do nothing from then on')
    .argument(...SERVICE)
    .action(async (service: string) => {
      await withDaemon(cli, 'read', (bide) => bide.removeChannel({ service }))
      cli.print({ service, removed: true }, `The ${service} channel is removed.`)
    })
}

/** A token is no argument and no variable, which the process table, the shell's history or an agent would show. */
async function readToken(service: string, file: string | undefined): Promise<string | undefined> {
  if (file === undefined && service !== 'telegram') return undefined
  if (file === undefined && process.stdin.isTTY) return askUnseen()
  const stream = file === undefined || file === '-' ? process.stdin : createReadStream(file)
  const text = await readWhole(stream, {
    maxMb: 1,
    what: "The token's file",
    cure: 'it should hold only the token',
  }).catch((error: unknown) => {
    throw usageError(`--token-file cannot be read (${fileProblem(error)}); give the path of a file.`)
  })
  const lines = text.split('\n').map((line) => line.trim())
  return lines.find((line) => line !== '' && !line.startsWith('#'))
}

async function askUnseen(): Promise<string | undefined> {
  process.stderr.write("In Telegram, send /newbot to @BotFather. Paste the bot's token (it is not shown): ")
  const output = new Writable({ write: (_chunk, _encoding, done) => done() })
  const terminal = createInterface({ input: process.stdin, output, terminal: true })
  for await (const line of terminal) {
    terminal.close()
    process.stderr.write('\n')
    return line.trim() || undefined
  }
  throw usageError('No token was given, so nothing was set up.')
}

async function awaitProof(cli: Cli, bide: Bide, service: string, before: number | null, flags: Flags): Promise<void> {
  const giveUpAt = performance.now() + (flags.timeout ?? 600_000)
  let seen: ChannelView | undefined
  while (flags.wait) {
    const found = (await bide.phone()).channels.find((each) => each.service === service)
    if (!found) throw new BideError('not_found', `The ${service} channel was removed meanwhile.`)
    if (found.testedAt !== before) return cli.print(found, `The way back works: ${service} is ready.`)
    if (found.problem && found.problem !== seen?.problem) cli.note(oneLine(found.problem, 500))
    if (seen?.user === null && found.user) cli.note(`Paired with ${oneLine(found.user)}.`)
    if (performance.now() > giveUpAt) {
      const cure = found.state === 'unpaired' ? `add ${service}\` makes a new code` : `test ${service}\` sends another`
      throw new BideError('unreachable', `No button of a test message came back; \`bide channel ${cure}.`)
    }
    seen = found
    await delay(LOOK_EVERY_MS)
  }
}
