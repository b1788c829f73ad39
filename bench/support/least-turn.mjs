import { settingsSchema } from '../../dist/actors/contract/settings.js'
import { ActorTree } from '../../dist/actors/host/actor-tree.js'
import { stepSession } from '../../dist/actors/host/step-session.js'

const SETTINGS = settingsSchema.parse({})

/**
 * The least that a turn's end can be: the chart's two steps on a warm actor, and the JSON of what is stored. It reads no
 * record, works out no history or index, and has no queue, feature or client.
 */
export function leastTurns(reply) {
  const tree = new ActorTree(() => {})
  const sessions = new Map()
  const events = [{ type: 'text', text: reply, final: true }, { type: 'turn.ended' }]

  /** Takes the writes of a real turn's end, and gives a function that makes them again at the least cost. */
  return (writes) => {
    const parsed = writes.map(({ key, value }) => ({ key, value, json: value?.startsWith('{') && JSON.parse(value) }))
    const record = parsed.find(({ key }) => key[0] === 'session')
    if (!record) return () => writes
    const session = sessions.get(record.key[1]) ?? { snapshot: record.json.snapshot, steps: 0 }
    sessions.set(record.key[1], session)
    const step = (...given) => tree.step(...given, session.steps++)
    return () => {
      for (const event of events)
        session.snapshot = stepSession(session.snapshot, event, Date.now(), SETTINGS, step).snapshot
      return parsed.map(({ key, value, json }) => ({ key, value: json ? JSON.stringify(json) : value }))
    }
  }
}
