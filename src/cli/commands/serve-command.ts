import { accessSync, constants } from 'node:fs'
import { availableParallelism, hostname } from 'node:os'
import { resolve } from 'node:path'
import type { Command } from 'commander'
import { BideError } from '../../actors/contract/bide-error.js'
import { hostDaemon } from '../../daemon/daemon-host.js'
import { handOver } from '../../daemon/hand-over.js'
import { ANY_HOST, type FleetOptions, HOST_NAME, readNatsUrl } from '../../features/fleet/nats/fleet-options.js'
import { loadSettings } from '../../io/settings/load-settings.js'
import { parseWholeNumber } from '../arguments.js'
import { fileProblem, usageError } from '../cli.js'
import type { Define } from '../registry.js'
import { oneLine } from '../text/terminal-text.js'
import { showConsole } from './daemon-command.js'
import { setOption } from './new-command.js'

interface Flags extends FleetFlags {
  port?: number
  listen?: string
  open?: boolean
  set?: string[]
}

export const serve: Define = (command, cli) => {
  command
    .option(
      '--port <port>',
      '0, the default, picks a free one: that of the last start if it can',
      parseWholeNumber('--port', 0, 65_535),
    )
    .option('--listen <address>', 'the address to listen on (default: 127.0.0.1)')
    .option('--open', 'open the console in a browser; if a daemon already runs, do only that')
    .addOption(setOption('a setting, which outranks variables and the config file'))
  addFleetFlags(command).action(async ({ port, listen, open = false, set, ...flags }: Flags) => {
    // To Node an empty address means every address, which an unset shell variable must not ask for.
    if (listen?.trim() === '') throw usageError('--listen is empty; give an address, or leave it out for 127.0.0.1.')
    const { overrides } = loadSettings({ flags: set })
    const fleet = fleetOptions(flags)
    await handOver(cli.dataDir, {
      async ifLasting(running) {
        await running.leave()
        if (open) return showConsole(cli, running.address(), true)
        const cause = `A daemon (pid ${running.address().pid}) already serves ${cli.dataDir}`
        throw new BideError('data_locked', `${cause}; use \`bide open\`, or first \`bide daemon stop\`.`)
      },
      async start() {
        const tell = (text: string): void => cli.note(oneLine(text, 500))
        const address = await hostDaemon(cli.dataDir, { transient: false, port, listen, overrides, fleet }, { tell })
        if (!cli.json)
          cli.note(
            `Bide is serving ${cli.dataDir}.\nCtrl-C stops it and leaves the agents running. The console, signed in:`,
          )
        showConsole(cli, address, open)
        if (listen && !/^(?:127\.|::1$|localhost$)/.test(listen)) {
          cli.note(`It listens on ${listen} without TLS, and the token can run commands as you; see docs/bridge.md.`)
        }
      },
    })
  })
}

interface FleetFlags {
  nats?: string
  host?: string
  room?: number
  natsCreds?: string
  natsCa?: string
  natsCert?: string
  natsKey?: string
}

function addFleetFlags(command: Command): Command {
  const room = 'claim queued work while fewer sessions than this are at work (default: one for each core)'
  return command
    .option('--nats <url>', 'join the fleet on this NATS server; see docs/fleet.md')
    .option('--host <name>', "this host's name in the fleet (default: the machine's)")
    .option('--room <count>', room, parseWholeNumber('--room', 0))
    .option('--nats-creds <file>', 'a NATS .creds file, an NKey seed, USER:PASSWORD or a token')
    .option('--nats-ca <file>', "the certificate authority that the server's certificate must have")
    .option('--nats-cert <file>', "this host's certificate, for a server that asks for one")
    .option('--nats-key <file>', "that certificate's key")
}

/** Undefined without --nats. */
function fleetOptions(flags: FleetFlags): FleetOptions | undefined {
  const { nats: url, room, natsCreds, natsCa, natsCert, natsKey } = flags
  if (url === undefined) {
    if ([flags.host, room, natsCreds, natsCa, natsCert, natsKey].every((flag) => flag === undefined)) return undefined
    throw usageError('--host, --room and --nats-… are for a fleet; add --nats URL, or use --listen for an address.')
  }
  const { login } = readNatsUrl(url)
  const host = flags.host ?? hostname().split('.')[0] ?? ''
  if (!HOST_NAME.test(host) || host === ANY_HOST) {
    const rule = `up to 63 letters, digits, - and _, and not "${ANY_HOST}"`
    throw usageError(`The host's name cannot be used; give --host a name of ${rule}.`)
  }
  if (login && natsCreds !== undefined) throw usageError('Both --nats and --nats-creds have credentials; give one.')
  if ((natsCert === undefined) !== (natsKey === undefined))
    throw usageError('Give --nats-cert and --nats-key together.')
  return {
    url,
    host,
    room: room ?? availableParallelism(),
    credsFile: readable('--nats-creds', natsCreds),
    caFile: readable('--nats-ca', natsCa),
    certFile: readable('--nats-cert', natsCert),
    keyFile: readable('--nats-key', natsKey),
  }
}

function readable(flag: string, file: string | undefined): string | undefined {
  if (file === undefined) return undefined
  try {
    accessSync(file, constants.R_OK)
    return resolve(file)
  } catch (error) {
    throw usageError(`The file of ${flag} cannot be read (${fileProblem(error)}); give the path of a file.`)
  }
}
