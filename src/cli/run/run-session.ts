import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { BideError, messageOf } from '../../actors/contract/bide-error.js'
import type { Params } from '../../actors/contract/params.js'
import { VERDICT_MESSAGES } from '../../actors/contract/choices.js'
import type { Permissions, SessionView } from '../../actors/contract/views.js'
import { type Daemon, isStall, reachDaemon } from '../../daemon/find-daemon.js'
import type { Cli } from '../cli.js'
import { SessionFeed } from '../session-feed.js'
import { makeLasting } from '../with-daemon.js'
import { followRun } from './follow-run.js'
import { type Cut, type Ending, finalText, type Offers } from './run-outcome.js'
import { Progress } from './run-progress.js'

interface Resume {
  resume: string
  prompt?: string
  permissions?: Permissions
  env: Record<string, string>
  settings: Record<string, unknown>
}

export type Start = ({ create: Params<'create'> } | Resume) & { offers?: Offers }

interface Begun {
  first: SessionView
  /** The rows that are not this run's to tell. */
  rowsBefore: number
}

const VERDICTS = { ...VERDICT_MESSAGES, ask: undefined }

/** Creates or resumes a run's session. A `leased` one has its processes ended when this command has gone. */
async function beginRun(daemon: Daemon, start: Start, leased: boolean): Promise<Begun> {
  if ('resume' in start) return resumeRun(daemon, start, leased)
  // It need only differ from that of any other run, which is not worth loading Node's crypto for.
  const params = { ...start.create, clientId: `run ${process.pid} ${Date.now()} ${Math.random()}` }
  const first = await (leased ? daemon.ask('daemon.createLeased', params) : daemon.bide.create(params))
  return { first, rowsBefore: 0 }
}

async function resumeRun(daemon: Daemon, start: Resume, leased: boolean): Promise<Begun> {
  const { bide } = daemon
  const { resume, prompt, permissions, env, settings } = start
  const { id: session } = await bide.get({ session: resume })
  if (leased) await daemon.ask('daemon.lease', { session })
  await daemon.ask('daemon.renewEnvironment', { session, env })
  if (Object.keys(settings).length > 0) await bide.configure({ session, set: settings })
  const before = await bide.get({ session })
  // A permission whose turn has ended is answered by a message, which also carries the new policy.
  const hasOutlived = before.inbox?.reason === 'permission' && before.requests.length === 0
  const text = prompt ?? (hasOutlived ? VERDICTS[permissions ?? 'ask'] : undefined)
  if (text === undefined) return { first: before, rowsBefore: 0 }
  if (hasFailedEngine(before)) await bide.stop({ session, keepInbox: true })
  return { first: (await bide.send({ session, text, permissions })).session, rowsBefore: before.rowCount }
}

/** It would fail again on the key that it was started with. One that is due to be parked has nothing to lose. */
function hasFailedEngine({ inbox, next, capabilities }: SessionView): boolean {
  return inbox?.reason === 'error' && capabilities.resume && next.some(({ kind }) => kind === 'park')
}

/** Long enough for a restart to take the start lock first, and for a service manager to bring its daemon back. */
const GRACE_MS = 2000

/**
 * Keeps a run supplied with a daemon: if the daemon goes and none comes back, it starts a transient one, which picks
 * the agent up where it is. `onBack` is called after each reconnection. Returns its cancel.
 */
export function keepDaemon(
  cli: Cli,
  daemon: Daemon,
  onBack: () => Promise<unknown>,
  onFailure: (error: Error) => void,
): () => void {
  let timer: NodeJS.Timeout | undefined
  let borrowed: Daemon | undefined
  let isCancelled = false
  const fail = (error: unknown): void => onFailure(error instanceof Error ? error : new Error(messageOf(error)))
  const giveBack = (): void => void borrowed?.bide.close()

  async function replace(): Promise<void> {
    giveBack()
    if (!existsSync(join(cli.dataDir, 'store'))) {
      fail(
        new BideError(
          'store_failed',
          `The data folder ${cli.dataDir} was removed, and this run's session with it; run it again.`,
        ),
      )
      return daemon.bide.close()
    }
    // This second connection holds a transient daemon open until the run's own is back.
    borrowed = await reachDaemon(cli.dataDir).catch((error: unknown) => {
      // One that has stalled still holds the folder, and may well go on.
      if (!isStall(error)) throw error
      return undefined
    })
    if (isCancelled || daemon.bide.connection !== 'reconnecting') giveBack()
    else timer = setTimeout(() => replace().catch(fail), 5 * GRACE_MS)
  }

  const stopWatching = daemon.bide.onConnection((state) => {
    clearTimeout(timer)
    if (state === 'reconnecting') {
      cli.note(
        cli.paintNote(
          'dim',
          'The daemon has gone or does not answer; the agent goes on, and this run will pick it up again.',
        ),
      )
      timer = setTimeout(() => replace().catch(fail), GRACE_MS)
    } else {
      giveBack()
      if (state === 'open') onBack().catch(fail)
    }
  })
  return () => {
    isCancelled = true
    stopWatching()
    clearTimeout(timer)
    giveBack()
  }
}

export interface Outcome {
  ending: Ending
  session: SessionView
  text: string
  /** The session stays with a lasting daemon, which goes on supervising it. */
  goesOn: boolean
}

/** Runs one session to the end of the run, and cleans up. There is no outcome if it was cut short before it began. */
export async function runSession(
  cli: Cli,
  start: Start,
  cut: Cut,
  onBegun: (id: string) => void,
): Promise<Outcome | undefined> {
  const daemon = await reachDaemon(cli.dataDir)
  const { bide } = daemon
  const found = daemon.address()
  daemon.outwaitStalls(cut.signal)
  const feed = new SessionFeed(bide)
  const lease: { taken: boolean; session?: string } = { taken: found.transient }
  const renewLease = async (): Promise<void> => {
    lease.taken ||= daemon.address().transient
    if (lease.taken && lease.session) await daemon.ask('daemon.lease', { session: lease.session, pid: process.pid })
  }
  const stopKeeping = keepDaemon(cli, daemon, renewLease, (error) => feed.fail(error))
  let progress: Progress | undefined
  try {
    if (cut.signal.aborted) return undefined
    const { first, rowsBefore } = await beginRun(daemon, start, lease.taken)
    lease.session = first.id
    onBegun(first.id)
    cut.startTimeout()
    await renewLease()
    feed.follow(first)
    // A daemon that is only there for this run leaves the sessions before it asleep.
    if (first.status === 'queued' && (await daemon.ask('daemon.hasUnwatched', {}))) await makeLasting(cli, daemon)
    const { timeScale } = (await bide.settings({ session: first.id })).values
    progress = new Progress(cli, first, rowsBefore, timeScale)
    const { session, ending = cut.ending ?? 'stopped' } = await followRun(
      {
        cli,
        bide,
        feed,
        progress,
        cut: cut.signal,
        offers: start.offers,
        policy: 'resume' in start ? start.permissions : undefined,
      },
      first,
    )
    if (ending === 'interrupted' || ending === 'terminated') {
      cli.note(cli.paintNote('dim', "Ending the session's processes…"))
      const keepInbox = session.inbox?.reason === 'question' || session.requests.length > 0
      const stopped = await bide.stop({ session: session.id, keepInbox })
      progress.show({ session: stopped, rows: [] })
      return { ending, session: stopped, text: '', goesOn: false }
    }
    const text = ending === 'timeout' || ending === 'stopped' ? '' : await finalText(bide, session, rowsBefore)
    return { ending, session, text, goesOn: !lease.taken }
  } finally {
    progress?.close()
    // A lease can only be ended by a daemon, so if that has just gone this waits for the next.
    if (lease.taken && bide.connection === 'reconnecting') await renewLease().catch(() => {})
    stopKeeping()
    await daemon.leave({ leased: lease.taken })
    const left = daemon.address()
    if (found.transient && !left.transient && left.pid === found.pid) {
      cli.note(`The daemon (pid ${left.pid}) stays for another session; \`bide daemon stop\` ends it.`)
    }
  }
}
