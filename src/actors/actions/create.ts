import { BideError } from '../contract/bide-error.js'
import { type Engine, type EngineCapabilities, NO_CAPABILITIES } from '../contract/engine.js'
import type { Params } from '../contract/params.js'
import { parseSettings } from '../contract/settings.js'
import type { Core, Handlers } from '../extension.js'
import type { Host } from '../host/host.js'
import type { NewSession } from '../host/session-maker.js'
import { inheritable } from '../store/launches.js'
import { resolveLead } from './crew.js'

export function chooseEngine(
  { ports, settings }: Host,
  { engine, command }: Params<'create'>,
  env: Record<string, string>,
): Engine {
  const names = ports.engines.map(({ name }) => name).join(', ')
  const name = engine ?? settings.defaultEngine
  const named = ports.engines.find((known) => known.name === name)
  if (named) return named
  if (name !== null) throw new BideError('unknown_engine', `There is no engine named "${name}"; choose from ${names}.`)
  const found = ports.engines.find((known) => known.isInstalled?.(env, command) ?? true)
  if (found) return found
  // An engine with nothing to check, such as acp, has no program of its own to install.
  const programs = ports.engines.flatMap((known) => (known.check ? known.name : []))
  const choice = programs.length > 0 ? ` (${programs.join(', ')})` : ''
  throw new BideError(
    'engine_missing',
    `No coding agent was found on PATH; install one${choice}, then run \`bide doctor\`.`,
  )
}

/** Checks what `create` was given, and makes nothing yet. */
export function planSession(host: Host, given: Params<'create'>): NewSession {
  const { prompt, clientId, command, model, on } = given
  if (on !== undefined)
    throw new BideError(
      'unsupported',
      `This supervisor is in no fleet, so it cannot start work on "${on}"; start it with --nats.`,
    )
  const { defaults } = host.ports
  const env = inheritable(given.env ?? defaults.env)
  const cwd = host.ports.findFolder(given.cwd ?? defaults.cwd)
  const overrides = parseSettings(given.settings ?? {})
  const engine = chooseEngine(host, given, env)
  return {
    identity: {
      engine: engine.name,
      cwd,
      permissions: given.permissions ?? 'ask',
      reportsTo: given.reportsTo === undefined ? null : resolveLead(host, given.reportsTo),
      overrides,
      capabilities: engine.capabilities,
    },
    name: given.name,
    about: prompt ?? '',
    launch: {
      env,
      args: given.args ?? [],
      ...(command && { command }),
      ...(model && { model }),
      ...(clientId && { clientId }),
    },
    events: (id) => (prompt === undefined ? [] : [{ type: 'user.send', id: `${id}-0`, text: prompt, origin: 'local' }]),
  }
}

export function createAction(host: Host): Handlers['create'] {
  const { maker } = host
  return (given) => {
    const { clientId, worktree, check, after } = given
    if (worktree || check || after?.length)
      throw new BideError('unsupported', 'This supervisor was set up without tasks.')
    return (clientId === undefined ? undefined : maker.madeFor(clientId)) ?? maker.make(planSession(host, given))
  }
}

/** Bide hears an attached session through hooks, and can do nothing to it. */
const ATTACHED: EngineCapabilities = { ...NO_CAPABILITIES, wakesItself: true, namesCommands: true }

export async function createAttached(
  { maker }: Host,
  { engine, cwd, conversationId, pid }: Parameters<Core['createAttached']>[0],
): Promise<string> {
  const { id } = await maker.make({
    identity: {
      engine,
      cwd,
      permissions: 'ask',
      reportsTo: null,
      overrides: {},
      capabilities: ATTACHED,
    },
    name: undefined,
    about: `${engine} ${cwd.split('/').at(-1)}`,
    launch: { env: {}, args: [] },
    events: () => [
      { type: 'terminal.attached' },
      ...(pid === undefined ? [] : [{ type: 'process.started' as const, pid }]),
      { type: 'ready', conversationId },
    ],
  })
  return id
}
