import { randomBytes } from 'node:crypto'
import { nanoid } from 'nanoid'
import type { Results } from '../../actors/contract/api.js'
import { BideError } from '../../actors/contract/bide-error.js'
import type { Key } from '../../actors/contract/ports.js'
import type { Core, Handlers } from '../../actors/extension.js'
import { fingerprint } from '../../io/digest.js'
import type { Session } from '../../machines/session/modes.js'

/** For one session. Past it an event is refused before it can stand in the session's queue, ahead of the user. */
const MAX_EVENTS_A_MINUTE = 120

const keyOf = (sessionId: string): Key => ['condition', sessionId, 'event-key']

function deliveryOf(id: string, { turn, mailbox, requests }: Session): Results['event']['delivery'] {
  if (turn?.opener === id) return 'now'
  if (mailbox.find((letter) => letter.id === id)?.state === 'handed') return 'next_step'
  return turn && requests.length === 0 ? 'next_turn' : 'kept'
}

export function eventActions(core: Core): Pick<Handlers, 'event' | 'eventKey'> {
  let minute = { endsAt: 0, counts: new Map<string, number>() }

  function count(sessionId: string): void {
    const now = core.clock.now()
    if (now >= minute.endsAt) minute = { endsAt: now + 60_000, counts: new Map() }
    const events = (minute.counts.get(sessionId) ?? 0) + 1
    minute.counts.set(sessionId, events)
    if (events > MAX_EVENTS_A_MINUTE)
      throw new BideError(
        'limit_reached',
        `A session takes ${MAX_EVENTS_A_MINUTE} events a minute; send it again later.`,
      )
  }

  return {
    async event({ session, text, name = null, clientId = nanoid(), key }) {
      const sessionId = core.resolve(session)
      // Fingerprints are compared, so the time that it takes says nothing of the key.
      if (key !== undefined && fingerprint(key) !== fingerprint(core.store.get(keyOf(sessionId))))
        throw new BideError('unauthorized', 'This key is wrong or revoked; `bide event-url` prints the right address.')
      count(sessionId)
      // A stranger's id must not use up one that the user's next message may have.
      const id = `event-${clientId}`
      const { events, context } = await core.dispatch(sessionId, { type: 'event.arrived', id, name, text })
      return { id, delivery: events.length === 0 ? 'repeat' : deliveryOf(id, context) }
    },
    async eventKey({ session, revoke }) {
      const sessionId = core.resolve(session)
      if (!revoke && core.context(sessionId)?.is('attached'))
        throw new BideError(
          'unsupported',
          `${session} runs in its own terminal, so no event can reach its agent; use \`bide wake\`.`,
        )
      const stored = core.store.get(keyOf(sessionId))
      // It names its session, so that a fleet can route it.
      const key = revoke ? null : (stored ?? `${sessionId}.${randomBytes(24).toString('base64url')}`)
      if (key !== stored) await core.store.commit([{ key: keyOf(sessionId), value: key }])
      return { key }
    },
  }
}
