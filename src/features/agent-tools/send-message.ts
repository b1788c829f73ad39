import { BideError } from '../../actors/contract/bide-error.js'
import type { Core } from '../../actors/extension.js'
import type { Caller, CallOf } from './tool-call.js'

const MAX_NAMES_SHOWN = 20

export async function sendMessage(core: Core, caller: Caller, call: CallOf<'send_message'>): Promise<string> {
  const { sessionId: senderId, callId } = caller
  const { session, text, release } = call
  const sender = core.context(senderId)?.name ?? senderId
  const message = { type: 'agent.message', id: callId, text, senderId, sender, release } as const
  const sent = `Sent to ${session}. Any reply will reach you as a message, so do not poll for one.`
  const id = findSession(core, session)
  if (id === undefined) {
    if (await core.deliverElsewhere(session, message)) return sent
    throw new BideError('unknown_session', `There is no session "${session}". ${await others(core, senderId)}`)
  }
  if (id === senderId) {
    throw new BideError('refused', `${session} is your own session. To pause, use wait. ${await others(core, id)}`)
  }
  await core.dispatch(id, message)
  return sent
}

function findSession(core: Core, session: string): string | undefined {
  try {
    return core.resolve(session)
  } catch (error) {
    if (error instanceof BideError && error.code === 'unknown_session') return undefined
    throw error
  }
}

async function others(core: Core, senderId: string): Promise<string> {
  const { items, next } = await core.call('list', { limit: MAX_NAMES_SHOWN })
  const names = items
    .filter(({ id, status }) => id !== senderId && status !== 'archived')
    .map(({ name }) => JSON.stringify(name))
  if (names.length === 0) return 'No other session is open.'
  return `The ${next ? 'newest' : 'other'} sessions are ${names.join(', ')}.`
}
