import type { Bide } from '../../actors/contract/api.js'
import { BideError } from '../../actors/contract/bide-error.js'
import type { Permissions, SessionView } from '../../actors/contract/views.js'
import type { Cli } from '../cli.js'
import type { SessionFeed, Update } from '../session-feed.js'
import { plainText } from '../text/plain-text.js'
import { askPerson, type Answering } from './ask-person.js'
import { endingOf, type Ending } from './ending-of.js'
import type { Progress } from './progress.js'

export interface Run {
  cli: Cli
  bide: Bide
  feed: SessionFeed
  progress: Progress
  /** Aborts on a signal or at `--timeout`. */
  cut: AbortSignal
  /** The `--permissions` of a resumed run. Only a message gives it to the session, so without one the run applies it. */
  policy?: Permissions
}

/** Follows a session until the run must end. There is no `ending` if it was cut short. */
export async function followRun(run: Run, first: SessionView): Promise<{ ending?: Ending; session: SessionView }> {
  const hasPerson = process.stdin.isTTY && process.stderr.isTTY
  let update: Update | undefined = { session: first, rows: [] }
  let session = first
  while (update) {
    session = update.session
    run.progress.show(update)
    const ending: Ending | undefined = endingOf(session)
    const decided: Update | undefined = ending === 'permission' ? await applyPolicy(run, session) : undefined
    if (decided) {
      update = decided
      continue
    }
    const canAsk: boolean = hasPerson && (ending === 'question' || ending === 'permission')
    if (ending && !canAsk) return { ending, session }
    update = canAsk ? await getAnswer(run, session) : await run.feed.next(run.cut)
    if (!update && !run.cut.aborted) return { ending, session }
  }
  return { session }
}

async function applyPolicy(run: Run, asking: SessionView): Promise<Update | undefined> {
  const { bide, policy = 'ask' } = run
  const request = asking.requests[0]?.id
  // A countdown's command runs outside the engine's sandbox, so whether a policy covers it is the session's to say.
  if (policy === 'ask' || !request || asking.permissions === policy || asking.countdown?.phase === 'asking')
    return undefined
  return answer(run, asking, () => bide[policy === 'allow' ? 'approve' : 'deny']({ session: asking.id, request }))
}

async function answer({ cli, bide, feed }: Run, asking: SessionView, answering: Answering): Promise<Update> {
  const session = await answering().catch((error: unknown) => {
    if (!(error instanceof BideError) || !['refused', 'not_found', 'unreachable'].includes(error.code)) throw error
    cli.note(plainText(error.message))
    return bide.get({ session: asking.id })
  })
  feed.follow(session)
  return { session, rows: [] }
}

/** Asks the person, unless someone answers from elsewhere first. Nothing, if the person leaves. */
async function getAnswer(run: Run, asking: SessionView): Promise<Update | undefined> {
  const { cli, bide, feed, cut } = run
  const over = new AbortController()
  const signal = AbortSignal.any([cut, over.signal])
  const subject = ({ requests, inbox }: SessionView): unknown => requests[0]?.id ?? inbox?.raisedAt
  const answeredElsewhere = async (): Promise<Update | undefined> => {
    for (;;) {
      const update = await feed.next(signal)
      if (!update || subject(update.session) !== subject(asking)) return update
    }
  }
  const [answering, update] = await Promise.all([
    askPerson(cli, bide, asking, signal).finally(() => over.abort()),
    answeredElsewhere().finally(() => over.abort()),
  ])
  if (update) cli.note(cli.paintNote('dim', 'It was dealt with elsewhere.'))
  if (update || !answering) return update
  return answer(run, asking, answering)
}
