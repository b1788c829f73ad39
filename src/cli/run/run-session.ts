import type { SessionView } from '../../actors/contract/views.js'
import { reachDaemon } from '../../daemon/find-daemon.js'
import type { Cli } from '../cli.js'
import { SessionFeed } from '../session-feed.js'
import { beginRun, type Start } from './begin-run.js'
import type { Cut } from './cut-short.js'
import type { Ending } from './ending-of.js'
import { finalText } from './final-text.js'
import { followRun } from './follow-run.js'
import { keepDaemon } from './keep-daemon.js'
import { Progress } from './progress.js'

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
  const feed = new SessionFeed(bide)
  const lease: { taken: boolean; session?: string } = { taken: found.transient }
  const renewLease = async (): Promise<void> => {
    lease.taken ||= daemon.address().transient
    if (lease.taken && lease.session) await daemon.ask('daemon.lease', { session: lease.session })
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
    const { timeScale } = (await bide.settings({ session: first.id })).values
    progress = new Progress(cli, first, rowsBefore, timeScale)
    const { session, ending = cut.ending ?? 'stopped' } = await followRun(
      { cli, bide, feed, progress, cut: cut.signal, policy: 'resume' in start ? start.permissions : undefined },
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
