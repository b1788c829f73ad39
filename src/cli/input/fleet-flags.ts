import { accessSync, constants } from 'node:fs'
import { availableParallelism, hostname } from 'node:os'
import { resolve } from 'node:path'
import type { Command } from 'commander'
import { messageOf } from '../../actors/contract/bide-error.js'
import { ANY_HOST, type FleetOptions, HOST_NAME, readNatsUrl } from '../../features/fleet/nats/fleet-options.js'
import { usageError } from '../usage-error.js'
import { parseWholeNumber } from './parse-whole-number.js'

export interface FleetFlags {
  nats?: string
  host?: string
  room?: number
  natsCreds?: string
  natsCa?: string
  natsCert?: string
  natsKey?: string
}

export function addFleetFlags(command: Command): Command {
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
export function fleetOptions(flags: FleetFlags): FleetOptions | undefined {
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

/** The error leaves the path out, in case the secret itself was given in its place. */
function readable(flag: string, file: string | undefined): string | undefined {
  if (file === undefined) return undefined
  try {
    accessSync(file, constants.R_OK)
    return resolve(file)
  } catch (error) {
    throw usageError(`The file of ${flag} cannot be read (${messageOf(error).split(',')[0]}); give the path of a file.`)
  }
}
