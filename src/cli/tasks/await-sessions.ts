import { BideError } from '../../actors/contract/bide-error.js'
import type { SessionView } from '../../actors/contract/views.js'
import type { Daemon } from '../../daemon/find-daemon.js'
import type { Cli } from '../cli.js'
import { type Cut, type Ending, endingOf, exitCodeFor, type Offers } from '../run/run-outcome.js'
import { keepDaemon } from '../run/run-session.js'
import { describeSession, standingLabel } from '../text/session-text.js'
import { formatTime, oneLine } from '../text/terminal-text.js'
import { makeLasting } from '../with-daemon.js'
import { HEARTBEAT_MS } from '../run/run-progress.js'

export interface Awaited {
  /** As last seen, also if it was deleted since. */
  session: SessionView
  /** Absent if it has not ended. */
  ending?: Ending
  exitCode?: number
}

interface Terms {
  any?: boolean
  offers?: Offers
  cut: Cut
}

/** The sessions that are waited for and those that they are queued behind, as they stand. */
class Watched {
  readonly views = new Map<string, SessionView>()
  readonly deleted = new Set<string>()

  constructor(private readonly offers: Offers | undefined) {}

  /** Of a queued session it is that of its cause. */
  endOf(id: string, seen = new Map<string, Omit<Awaited, 'session'>>()): Omit<Awaited, 'session'> {
    const known = seen.get(id)
    if (known) return known
    const session = this.views.get(id)
    const ended = (ending?: Ending): Omit<Awaited, 'session'> => ({
      ending,
      exitCode: ending && exitCodeFor(ending, session),
    })
    if (this.deleted.has(id)) return ended('stopped')
    if (session?.status !== 'queued') return ended(session && endingOf(session, this.offers))
    const causes = (session.task?.obstacles ?? []).map(({ id: first, why }) => {
      if (why === 'spent') return ended('error')
      const cause = this.endOf(first, seen)
      const before = this.views.get(first)
      // The queue is about to hear of a success, and an offer is one.
      if (before?.finishedAt && before.task?.worktree?.phase !== 'discarded' && !this.deleted.has(first)) return {}
      return cause.exitCode === 0 ? (why === 'unfinished' ? {} : ended('stopped')) : cause
    })
    const [worst = {}] = causes.sort((first, second) => (second.exitCode ?? 0) - (first.exitCode ?? 0))
    seen.set(id, worst)
    return worst
  }

  /** Those that a known session is queued behind, and that are not known yet. */
  missing(): string[] {
    const obstacles = [...this.views.values()].flatMap(({ task }) => task?.obstacles ?? [])
    const ids = obstacles.flatMap(({ id, why }) => (why === 'spent' ? [] : id))
    return [...new Set(ids)].filter((id) => !this.views.has(id) && !this.deleted.has(id))
  }
}

/** Follows sessions until all, or any, have ended or need the user, or until it is cut short. It changes none. */
export async function awaitSessions(
  cli: Cli,
  daemon: Daemon,
  sessions: SessionView[],
  { any, offers, cut }: Terms,
): Promise<Awaited[]> {
  const { bide } = daemon
  const watched = new Watched(offers)
  const { views, deleted } = watched
  const tell = (text: string): void => cli.note(`${cli.paintNote('dim', formatTime(Date.now()))} ${text}`)
  let wake = (): void => {}
  let failure: Error | undefined
  let isStale = true
  const take = (session: SessionView): void => {
    const [was, now] = [views.get(session.id), session].map((view) => view && standingLabel(view, cli.paintNote))
    const about = describeSession(session, 100)
    if (was && was !== now) tell(`${oneLine(session.name)}  ${now}${about && ` (${about})`}`)
    views.set(session.id, session)
  }
  const load = (session: string): Promise<void> =>
    bide.get({ session }).then(take, (error: unknown) => {
      if (!(error instanceof BideError) || error.code !== 'unknown_session') throw error
      deleted.add(session)
    })
  const fail = (error: Error): void => {
    failure = error
    wake()
  }
  // A daemon that is only there for a command leaves the sessions asleep, and they would never end.
  const wakeSleepers = async (): Promise<void> => {
    if (daemon.address().transient && (await daemon.ask('daemon.hasUnwatched', {}))) await makeLasting(cli, daemon)
  }

  for (const session of sessions) take(session)
  const stopListening = bide.subscribe((event) => {
    if (event.type === 'snapshot') isStale = true
    else if (event.type === 'session' && views.has(event.session.id)) take(event.session)
    else if (event.type === 'removed') deleted.add(event.id)
    else return
    wake()
  })
  bide.onConnection((_, error) => error && fail(error))
  cut.signal.addEventListener('abort', () => wake())
  const stopKeeping = keepDaemon(cli, daemon, wakeSleepers, fail)
  const standings = (): Awaited[] =>
    sessions.map((one) => ({ session: views.get(one.id) ?? one, ...watched.endOf(one.id) }))
  const left = (): number => standings().filter(({ ending }) => !ending).length
  const heartbeat = setInterval(() => process.stderr.isTTY || tell(`${left()} still going`), HEARTBEAT_MS)
  try {
    for (let isWoken = false; !cut.signal.aborted;) {
      if (failure) throw failure
      const toLoad = isStale ? [...views.keys()] : watched.missing()
      isStale = false
      if (toLoad.length > 0) await Promise.all(toLoad.map(load))
      else if (left() < (any ? sessions.length : 1)) break
      else if (!isWoken) isWoken = await wakeSleepers().then(() => true)
      else await new Promise<void>((resolve) => (wake = resolve))
    }
    return standings()
  } finally {
    clearInterval(heartbeat)
    stopKeeping()
    stopListening()
  }
}
