import { BideError } from '../../actors/contract/bide-error.js'
import type { Params } from '../../actors/contract/params.js'
import type { SessionView } from '../../actors/contract/views.js'
import { type Core, type NewSession, newTask } from '../../actors/extension.js'
import { unknownSession } from '../../actors/store/directory.js'
import { branchOf, findSite, planWorktree, reservationOf, type Site } from './plan-worktree.js'
import { startNotes } from './start-notes.js'

const USUAL_ATTEMPTS = 3
const NAME_CHARS = 100

type Wanted = Params<'create'>

/** A session that is checked, and has no name or branch yet. */
interface Draft {
  given: Wanted
  planned: NewSession
  id: string
  site: Site | undefined
  /** The sessions that it comes after, of those that exist already. */
  before: SessionView[]
  /** The ids of all that it comes after. */
  after: string[]
}

/** Says which part of a batch is wrong, in the words that a wrong argument has. */
async function atPath<Result>(path: string, work: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await work()
  } catch (error) {
    if (!(error instanceof BideError)) throw error
    throw new BideError(error.code, `The tasks.${path} of batch is wrong: ${error.message}`)
  }
}

/** The names on a way along `after` from a task back to itself, if any task has one. */
function findCycle(tasks: Wanted[]): { index: number; names: string[] } | undefined {
  const indexOf = new Map(tasks.map(({ name }, index) => [name, index]))
  const cleared = new Set<string>()
  const visit = (name: string, way: string[]): string[] | undefined => {
    if (way.includes(name)) return [...way.slice(way.indexOf(name)), name]
    if (cleared.has(name)) return undefined
    for (const next of tasks[indexOf.get(name) ?? -1]?.after ?? []) {
      const cycle = visit(next, [...way, name])
      if (cycle) return cycle
    }
    cleared.add(name)
    return undefined
  }
  for (const { name } of tasks) {
    const names = name === undefined ? undefined : visit(name, [])
    if (names) return { index: indexOf.get(names[0]) ?? 0, names }
  }
  return undefined
}

/** Makes sessions with their worktree, check and place in the queue. Nothing is made until all is found right. */
export class TaskStarter {
  /** The reservations of the branches of sessions that are not committed yet. */
  readonly #branchesInFlight = new Set<string>()

  constructor(private readonly core: Core) {}

  async create(given: Wanted): Promise<SessionView> {
    const { core } = this
    const repeated = (): ReturnType<typeof core.maker.madeFor> =>
      given.clientId === undefined ? undefined : core.maker.madeFor(given.clientId)
    const made = repeated()
    if (made) return made
    const draft = this.#draft(given, core.maker.newId())
    for (const name of given.after ?? []) this.#comeAfter(draft, name)
    if (given.worktree) draft.site = await this.#siteOf(draft)
    return repeated() ?? this.#make(this.#name(draft, new Set(), { maySuffix: given.name === undefined }))
  }

  async batch({ tasks, env, clientId }: Params<'batch'>): Promise<SessionView[]> {
    const { maker } = this.core
    const wanted = tasks.map((task, index) => ({ ...task, env, clientId: clientId && `${clientId}/${index}` }))
    const madeFor = (given: Wanted): ReturnType<typeof maker.madeFor> =>
      given.clientId ? maker.madeFor(given.clientId) : undefined
    const earlier = await Promise.all(wanted.map(madeFor))
    const ids = earlier.map((made) => made?.id ?? maker.newId())
    const drafts = await this.#draftBatch(wanted, ids)
    const taken = new Set<string>()
    const named = drafts.map((draft) => madeFor(draft.given) ?? this.#name(draft, taken, { maySuffix: true }))
    // Commits of one tick share a flush, so a crash leaves all or none.
    const results = await Promise.allSettled(named.map((one) => ('identity' in one ? this.#make(one) : one)))
    const sessions = results.flatMap((result) => (result.status === 'fulfilled' ? [result.value] : []))
    const failed = results.find((result) => result.status === 'rejected')
    if (!failed) return sessions
    await Promise.allSettled(sessions.map(({ id }) => this.core.call('stop', { session: id })))
    throw failed.reason
  }

  async #draftBatch(wanted: Wanted[], ids: string[]): Promise<Draft[]> {
    const idOf = new Map<string, string>()
    const wrong = (path: string, text: string): Promise<never> =>
      atPath(path, () => Promise.reject(new BideError('invalid_argument', text)))
    for (const [index, { name }] of wanted.entries()) {
      if (name === undefined) continue
      if (idOf.has(name)) await wrong(`${index}.name`, `The name "${name}" is a duplicate; give each task its own.`)
      idOf.set(name, ids[index] ?? '')
    }
    const cycle = findCycle(wanted)
    if (cycle)
      await wrong(`${cycle.index}.after`, `${cycle.names.join(' after ')} is a cycle; take one step out of it.`)
    const sites = new Map<string, Site>()
    const drafts: Draft[] = []
    for (const [index, given] of wanted.entries()) {
      const draft = await atPath(`${index}`, () => this.#draft(given, ids[index] ?? ''))
      for (const [place, name] of (given.after ?? []).entries()) {
        const own = idOf.get(name)
        if (own) draft.after.push(own)
        else await atPath(`${index}.after.${place}`, () => this.#comeAfter(draft, name))
      }
      if (given.worktree) {
        const key = JSON.stringify([draft.planned.identity.cwd, given.base])
        draft.site =
          sites.get(key) ?? (await atPath(`${index}.${given.base ? 'base' : 'worktree'}`, () => this.#siteOf(draft)))
        sites.set(key, draft.site)
      }
      drafts.push(draft)
    }
    return drafts
  }

  #draft(given: Wanted, id: string): Draft {
    if (given.base !== undefined && !given.worktree)
      throw new BideError('invalid_argument', 'A base is what a worktree starts from; add --worktree.')
    if (given.attempts !== undefined && given.check === undefined)
      throw new BideError('invalid_argument', 'Attempts are those of a check; add --check.')
    return { given, planned: this.core.plan(given), id, site: undefined, before: [], after: [] }
  }

  #siteOf({ planned, given }: Draft): Promise<Site> {
    return findSite(this.core, planned.identity.cwd, planned.launch.env, given.base)
  }

  #comeAfter(draft: Draft, name: string): void {
    const { core } = this
    const found = core.findElsewhere(name)
    const view = found ? (core.view(found.id) ?? found) : core.view(core.resolve(name))
    if (!view) throw unknownSession(name)
    if (view.status !== 'queued' && view.state === 'queued')
      throw new BideError(
        'refused',
        `No host has taken ${name} yet, so nothing can come after it; give it a host with --on.`,
      )
    draft.before.push(view)
    draft.after.push(view.id)
  }

  /** `taken` has the names and branches that the batch has given so far. */
  #name(draft: Draft, taken: Set<string>, { maySuffix }: { maySuffix: boolean }): NewSession {
    const { core } = this
    const { planned, id, site } = draft
    const stem = maySuffix && planned.name !== undefined ? planned.name : core.maker.nameFor(planned, id)
    for (let count = 1; ; count += 1) {
      const suffix = count === 1 ? '' : `-${count}`
      const name = `${stem.slice(0, NAME_CHARS - suffix.length)}${suffix}`
      const branch = branchOf(stem, id, suffix)
      const reservation = site && reservationOf({ repository: site.repository, branch })
      const branchIsTaken =
        reservation &&
        (site.branches.has(branch.toLowerCase()) ||
          core.store.get(reservation) !== undefined ||
          [taken, this.#branchesInFlight].some((set) => set.has(reservation.join())))
      if (branchIsTaken && !maySuffix)
        throw new BideError(
          'name_taken',
          `The branch ${branch} exists already, or a session is to have it; choose another --name.`,
        )
      if (branchIsTaken || taken.has(name) || !core.maker.isFree(name)) continue
      taken.add(name).add(reservation?.join() ?? name)
      return this.#complete(draft, name, branch)
    }
  }

  #complete({ given, planned, id, site, before, after }: Draft, name: string, branch: string): NewSession {
    const { check: command, attempts = USUAL_ATTEMPTS } = given
    const { worktree = null, cwd = planned.identity.cwd } = site ? planWorktree(this.core, site, id, branch) : {}
    const check = command === undefined ? null : { command, attempts, failures: 0, last: null }
    const task = worktree || check || after.length > 0 ? newTask({ worktree, check, after: [...new Set(after)] }) : null
    const notes = startNotes(this.core, planned.identity, site, before)
    return {
      ...planned,
      id,
      name,
      identity: { ...planned.identity, cwd, task },
      events: () => [...notes.map((text) => ({ type: 'task.noted', text }) as const), ...planned.events(id)],
    }
  }

  async #make(session: NewSession): Promise<SessionView> {
    const worktree = session.identity.task?.worktree
    const reservation = worktree ? reservationOf(worktree).join() : ''
    this.#branchesInFlight.add(reservation)
    return this.core.maker.make(session).finally(() => this.#branchesInFlight.delete(reservation))
  }
}
