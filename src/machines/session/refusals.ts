import { edit } from './edit.js'
import { refuse, type Session } from './session.js'
import { refuseSecondWait } from './wait-call.js'

const refusal = (why: (session: Session) => string): ReturnType<typeof edit> =>
  edit((session) => refuse(session, `${session.name} ${why(session)}`))

/** The actions that refuse an event, each with the cause and the cure. */
export const refusals = {
  refuseKeepWaiting: refusal(() => 'has no timed-out wait, and Keep waiting applies only to one.'),
  refuseCheckIn: refusal(
    () => 'is neither held nor timed out, so there is nothing to check in on; send it a message instead.',
  ),
  refuseDismiss: refusal(({ requests, control }) => {
    if (requests.length === 0) return 'has nothing in the inbox to dismiss.'
    const cure = control === 'bide' ? 'approve, deny or answer it' : 'answer it in its terminal'
    return `is blocked on a request, which cannot be dismissed; ${cure}.`
  }),
  refuseSnooze: refusal(() => 'has nothing in the inbox to snooze.'),
  refuseInterrupt: refusal(() => 'has no turn under way to interrupt; use stop to end its wait and its jobs.'),
  refuseAbort: refusal(() => 'has no countdown that can still be aborted.'),
  refuseClosed: refusal(() => 'is stopped or archived, and only a message from the user starts it again.'),
  refuseOutsideTurn: refusal(() => 'has no turn under way, and this tool works only during one.'),
  refuseSecondCountdown: refusal(() => 'has a countdown already, and a session has one at a time.'),
  refuseSecondWait: edit(refuseSecondWait),
  refuseInTerminal: edit((session) => {
    const where = session.control === 'attached' ? 'is attached from its own terminal' : 'was taken over in a terminal'
    refuse(session, `${session.name} ${where}, so Bide cannot reach its agent; do that in the terminal.`, 'unsupported')
  }),
}
