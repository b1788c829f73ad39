import { BideError } from '../../actors/contract/bide-error.js'
import type { SessionView } from '../../actors/contract/views.js'
import type { Member } from './member.js'

const MAX_NAMESAKES = 100
const MAX_NAMED_IN_ERROR = 5

export type Found = SessionView & { host: string }

/** The session that an id, a name, `NAME@HOST` or the start of an id names, on any host. Throws if there are several. */
export function findSession(member: Member, session: string): Found | undefined {
  const { core, copies, host } = member
  const own = core.view(session)
  const exact = own ? { ...own, host } : copies.views([session])[0]
  if (exact) return { ...exact, host: exact.host ?? host }
  const [, name, at] = /^(.+)@([^@]+)$/.exec(session) ?? []
  let found = candidates(member, session)
  if (found.length === 0 && name) found = candidates(member, name, at)
  if (found.length <= 1) return found[0]
  const choices = found.slice(0, MAX_NAMED_IN_ERROR).map((view) => `${view.id} on ${view.host}`)
  throw new BideError(
    'ambiguous_session',
    `"${session}" could be ${choices.join(' or ')}; give the whole id, or NAME@HOST.`,
  )
}

function candidates(member: Member, session: string, at?: string): Found[] {
  const { copies, host } = member
  const others = copies.views([...copies.ids(`name:${session}`, MAX_NAMESAKES), ...copies.idsStartingWith(session)])
  const all = [...ownSession(member, session), ...others]
    .map((view) => ({ ...view, host: view.host ?? host }))
    .filter((view) => at === undefined || view.host === at)
  const named = all.filter(({ name }) => name === session).sort((a, b) => b.createdAt - a.createdAt)
  if (named.length === 0) return all
  // As on one machine, a stopped or archived session gives its name up, and a host's newest has it.
  const holders = named.filter((view, index) => named.findIndex((one) => one.host === view.host) === index)
  const open = holders.filter(({ status }) => status !== 'stopped' && status !== 'archived')
  return open.length > 0 ? open : holders
}

function ownSession({ core }: Member, session: string): SessionView[] {
  try {
    const view = core.view(core.resolve(session))
    return view ? [view] : []
  } catch (error) {
    if (error instanceof BideError && error.code === 'unknown_session') return []
    throw error
  }
}
