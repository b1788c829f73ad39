import { AT_WORK } from '../../actors/contract/at-work.js'
import type { Params } from '../../actors/contract/params.js'
import type { SessionView } from '../../actors/contract/views.js'
import { findProgram } from '../../io/engines/process/find-program.js'
import { isFolder } from '../../io/files.js'
import type { Member } from './member.js'

type Needs = Pick<Params<'create'>, 'engine' | 'command' | 'cwd'>

export function hasRoom({ core, options }: Member): boolean {
  // This is asked after every commit, so it reads no further than it must.
  const atWork = AT_WORK.flatMap((status) => [
    ...core.store.scan({ prefix: ['tag', `status:${status}`], limit: options.room }),
  ])
  return atWork.length < options.room
}

/** Why this host could not run the work, however long it waited. Null if it could. */
export async function obstacleTo({ core, options }: Member, { engine, command, cwd }: Needs): Promise<string | null> {
  if (options.room === 0) return 'takes no queued work'
  if (cwd !== undefined && !isFolder(cwd)) return `has no folder ${cwd}`
  const wanted = engine ?? core.settings().defaultEngine
  const engines = (await core.call('engines', {})).filter(({ name }) => wanted === null || name === wanted)
  const program = command?.[0]
  if (program !== undefined && engines.length > 0) {
    return findProgram(program, { PATH: process.env['PATH'] ?? '' }, cwd) ? null : `has no program ${program}`
  }
  return engines.some(({ installed }) => installed) ? null : `has no ${wanted ?? 'coding agent'}`
}

/** Starts work that came over NATS, with this daemon's own environment. */
export async function startHere(member: Member, { env, on, ...params }: Params<'create'>): Promise<SessionView> {
  const lead = params.reportsTo
  // Its lead may have been made a moment ago, on another host.
  if (lead !== undefined && !member.core.context(lead)) await member.shown(lead, Boolean)
  return member.core.call('create', params)
}
