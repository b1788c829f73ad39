import { loseProcess } from './failure.js'
import { clearItem } from './inbox.js'
import { writeNotice } from './record.js'
import { refuse, type Session } from './session.js'
import { endWait } from './wait.js'

export function takeOver(session: Session): void {
  const { name, turn, probe, jobs, requests, conversationId, control } = session
  if (control !== 'bide')
    return refuse(session, `${name} is in a terminal already; go on with it there, or stop it first.`)
  if (session.stopping) return refuse(session, `${name} is being stopped; try again when it has.`)
  if (!conversationId) return refuse(session, `${name} has no conversation yet; send it a message first.`)
  if (turn || probe || requests.length > 0)
    return refuse(session, `${name} is in a turn; wait for its end, or interrupt it first.`)
  if (jobs.some(({ found }) => !found)) {
    return refuse(
      session,
      `${name} has a background job that would end with its engine; wait for it, or stop the session first.`,
    )
  }
  loseProcess(session)
  session.out.effects.push({ type: 'engine.close' })
  clearItem(session)
  endWait(session)
  Object.assign(session, { control: 'takeover', hold: null, jobEndedAt: null })
  writeNotice(
    session,
    'takeover',
    "You took it over in the engine's own terminal. Automatic turns pause until that exits.",
  )
}
