import { checkParams } from '../../actors/actions/call.js'
import type { Actions, Results } from '../../actors/contract/api.js'
import { BideError } from '../../actors/contract/bide-error.js'
import { buildReport } from '../../actors/contract/build-report.js'
import { type Action, params, type Params } from '../../actors/contract/params.js'
import { type CommandView, type SessionView, STATUSES } from '../../actors/contract/views.js'
import type { Handlers } from '../../actors/extension.js'
import { findSession, listFleet } from './find-sessions.js'
import { GLANCE_WITHIN_MS, type Member } from './member.js'
import { ANY_HOST } from './nats/fleet-options.js'
import { sessionView } from './nats/records.js'
import { queueJob } from './queue-job.js'
import { locate, routeAction, showsHere } from './route-action.js'

/** Every action, over the whole fleet. One that names a session goes to its owner, and most others stay here. */
export function fleetActions(member: Member): Actions {
  const { core } = member
  const usual = async <Name extends Action>(name: Name, given: Params<Name>): Promise<Results[Name]> => {
    if (!('session' in given) || given.session === undefined) return core.call(name, given)
    const session = await locate(member, given.session)
    return (await routeAction(member, name, session, { ...given, session: session.id })) as Results[Name]
  }
  const ofOwner = async <Name extends 'actors' | 'history' | 'explain'>(
    name: Name,
    given: Params<Name>,
  ): Promise<Results[Name]> => {
    const session = given.owner === undefined || given.owner === 'root' ? undefined : findSession(member, given.owner)
    if (!session) return core.call(name, given)
    return (await routeAction(member, name, session, { ...given, owner: session.id })) as Results[Name]
  }
  const special: Partial<Handlers> = {
    create: (given) => create(member, given),
    batch: (given) => batch(member, given),
    report: (given) => buildReport((page) => listFleet(member, page), given, core.clock.now()),
    list: (given) => listFleet(member, given),
    status: () => status(member),
    actors: (given) => ofOwner('actors', given),
    history: (given) => ofOwner('history', given),
    explain: (given) => ofOwner('explain', given),
    setLead: async ({ session, lead }) => usual('setLead', { session, lead: lead && (await locate(member, lead)).id }),
    async handoff({ env, ...given }) {
      const { id, host } = await locate(member, given.session)
      // As in `create`, the caller's environment never leaves this host.
      return usual('handoff', { ...given, session: id, ...(host === member.host && { env }) })
    },
    commands: async (given) =>
      given.session === undefined
        ? (await commandsByHost(member)).flatMap(({ commands }) => commands)
        : usual('commands', given),
    stopCommand: (given) => stopCommand(member, given),
    async audit(given) {
      const page = await usual('audit', given)
      // Each host numbers its own rows, so the number of another's would mark a wrong one here.
      return {
        ...page,
        items: page.items.map((row) => (member.copies.get(row.sessionId) ? { ...row, id: -row.id } : row)),
      }
    },
  }
  const call = async (name: Action, given: unknown): Promise<unknown> => {
    if (member.link.closing.aborted) throw new BideError('closed', 'The supervisor is closed; open a new one.')
    if (name === 'markAudit' && Number(Reflect.get(Object(given), 'id')) < 0) {
      throw new BideError('unsupported', "That decision is in another host's audit log; mark it on that host.")
    }
    const checked = checkParams(name, given) as never
    return special[name] ? special[name](checked) : usual(name, checked)
  }
  const names = Object.keys(params) as Action[]
  return Object.fromEntries(names.map((name) => [name, (given: unknown) => call(name, given)])) as Actions
}

async function create(member: Member, { on = member.host, env, ...given }: Params<'create'>): Promise<SessionView> {
  const reportsTo = given.reportsTo === undefined ? undefined : (await locate(member, given.reportsTo)).id
  const after = given.after && (await Promise.all(given.after.map(async (name) => (await locate(member, name)).id)))
  const wanted = { ...given, reportsTo, ...(after && { after }) }
  // The caller's environment holds its secrets and describes its machine, so it never leaves this host.
  if (on === member.host) return { ...(await member.core.call('create', { ...wanted, env })), host: on }
  if (on === ANY_HOST) return queueJob(member, wanted)
  assertHost(member, on)
  const view = sessionView.parse(await member.callOn(on, 'create', wanted))
  await showsHere(member, view)
  return { ...view, host: on }
}

function assertHost(member: Member, on: string): void {
  const names = member.roster.hosts().map(({ name }) => name)
  if (names.includes(on)) return
  member.link.need()
  const choices = [ANY_HOST, member.host, ...names].join(', ')
  throw new BideError('not_found', `There is no host "${on}" in the fleet; choose from ${choices}.`)
}

/** Only one host's store can start all or none. */
async function batch(member: Member, { tasks, env, clientId }: Params<'batch'>): Promise<Results['batch']> {
  const [host = member.host] = tasks.map(({ on }) => on)
  const stray = tasks.findIndex(({ on = member.host }) => on !== host || on === ANY_HOST)
  if (stray >= 0) {
    const cause = 'A batch starts all or none, so its tasks share one named host; write a file for each host.'
    throw new BideError('invalid_argument', `The tasks.${stray}.on of batch is wrong: ${cause}`)
  }
  if (host !== member.host) assertHost(member, host)
  const given = { tasks: tasks.map(({ on, ...task }) => task), clientId }
  const { sessions } = await (host === member.host
    ? member.core.call('batch', { ...given, env })
    : member.callOn(host, 'batch', given))
  if (host !== member.host) await Promise.all(sessions.map((view) => showsHere(member, view)))
  return { sessions: sessions.map((view) => ({ ...view, host })) }
}

async function status({ core, copies, roster, link, host }: Member): Promise<Results['status']> {
  const own = await core.call('status', {})
  for (const name of STATUSES) own.sessions[name] += copies.count(`status:${name}`)
  const hosts = [{ name: host, lost: false, seenAt: own.now }, ...roster.hosts()]
  return {
    ...own,
    inbox: own.inbox + copies.count('inbox'),
    problems: [...(link.trouble ? [link.trouble.message] : []), ...own.problems],
    hosts: hosts.sort((first, second) => first.name.localeCompare(second.name)),
  }
}

/** A host that does not answer is left out. */
function commandsByHost(member: Member): Promise<{ host: string; commands: CommandView[] }[]> {
  return Promise.all([
    member.core.call('commands', {}).then((commands) => ({ host: member.host, commands })),
    ...member.liveHosts().map(async (host) => {
      return { host, commands: await member.callOn(host, 'commands', {}, GLANCE_WITHIN_MS).catch(() => []) }
    }),
  ])
}

async function stopCommand(member: Member, { id }: Params<'stopCommand'>): Promise<Results['stopCommand']> {
  const running = (await commandsByHost(member)).filter(({ commands }) => commands.some((one) => one.id === id))
  // Its card names its host also when that is silent, and then the command must not be reported as gone.
  const carded = member.copies.views(member.copies.ids('inbox')).filter(({ cards }) => cards.some((it) => it.id === id))
  const [host = member.host, other] = new Set([...running, ...carded].map((one) => one.host))
  if (other !== undefined) {
    throw new BideError('refused', `${host} and ${other} both have a command ${id}; stop its session instead.`)
  }
  return host === member.host ? member.core.call('stopCommand', { id }) : member.callOn(host, 'stopCommand', { id })
}
