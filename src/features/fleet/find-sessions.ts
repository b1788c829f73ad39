import { z } from 'zod'
import { BideError } from '../../actors/contract/bide-error.js'
import type { Params } from '../../actors/contract/params.js'
import type { Page, SessionView } from '../../actors/contract/views.js'
import type { Core } from '../../actors/extension.js'
import { readJson } from '../../detect/read-json.js'
import type { Member } from './member.js'
import type { Copies } from './nats/copies.js'
import { shortText } from './nats/records.js'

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

const USUAL_PAGE = 100

/** How far each of the two lists is read. A null `local` has ended. */
const position = z.object({
  local: z.string().nullable().optional(),
  remote: z.tuple([z.number(), shortText]).optional(),
})
type Position = z.infer<typeof position>

/** This host's sessions and the copies of the others', as one list, newest first. */
export async function listFleet(
  { core, copies, host }: { core: Core; copies: Copies; host: string },
  { inbox, status, cursor, limit = USUAL_PAGE }: Params<'list'>,
): Promise<Page<SessionView>> {
  const from = cursor === undefined ? {} : readCursor(cursor)
  const query = { ...(inbox ? { inbox } : { status }), cursor: from.local ?? undefined }
  const own = from.local === null ? { items: [], next: null } : await core.call('list', { ...query, limit })
  const local = own.items.map((view) => ({ ...view, host }))
  const remote = copies.views(copies.ids(inbox ? 'inbox' : status ? `status:${status}` : 'all', limit + 1, from.remote))

  const items: SessionView[] = []
  const to: Position = { ...from }
  while (items.length < limit) {
    const isLocal = (local[0]?.createdAt ?? -Infinity) >= (remote[0]?.createdAt ?? -Infinity)
    const view = (isLocal ? local : remote).shift()
    if (!view) break
    items.push(view)
    if (!isLocal) to.remote = [view.createdAt, view.id]
  }
  const used = own.items.length - local.length
  if (local.length === 0) to.local = own.next
  else if (used > 0) to.local = (await core.call('list', { ...query, limit: used })).next
  const hasMore = to.local !== null || remote.length > 0
  return {
    items: status ? items.filter((view) => view.status === status) : items,
    next: hasMore ? Buffer.from(JSON.stringify(to)).toString('base64url') : null,
  }
}

function readCursor(cursor: string): Position {
  const read = readJson(position, Buffer.from(cursor, 'base64url').toString())
  if (read) return read
  throw new BideError(
    'invalid_argument',
    'That cursor is not one that Bide gave; pass the `next` of the previous page.',
  )
}
