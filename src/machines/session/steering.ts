import { type Draft, writeNotice } from './draft.js'
import type { Sent } from './events.js'
import { loseProcess } from './failure.js'
import { clearItem, questionStands } from './inbox.js'
import { prompt } from './mailbox.js'
import { hearFromUser } from './messages.js'
import { fromBide } from './prompts.js'

// How the user changes who does a session's work, and how freely.

export function configure(session: Draft, { type, ...changed }: Sent<'user.configure'>): void {
  const { model, permissions } = changed
  Object.assign(session, changed)
  if (permissions) {
    const open = session.requests.length > 0 ? ' A request that is open still needs your answer.' : ''
    writeNotice(session, 'steering', `Its permissions are now "${permissions}".${open}`)
  }
  if (model === undefined) return
  if (!session.is('engineClosed')) session.engineIsStale = true
  const when = session.jobs.length > 0 ? 'the first turn after its jobs have ended' : 'its next turn'
  writeNotice(session, 'steering', `It will use the model ${model} from ${when}.`)
}

export function handOff(session: Draft, { engine, capabilities, digest }: Sent<'user.handoff'>): void {
  writeNotice(session, 'steering', `You handed it from ${session.engine} to ${engine}.`)
  loseProcess(session)
  session.out.effects.push({ type: 'engine.close', forGood: true })
  Object.assign(session, { engine, capabilities, digest, conversationId: null, failures: 0, jobEndedAt: null })
  delete session.model
  delete session.otherEngines
  hearFromUser(session)
  if (!questionStands(session)) clearItem(session)
  const task =
    'Go on where the other agent left off. If it was waiting for an answer from the user, ask for that again.'
  prompt(session, 'continue', fromBide(task))
}
