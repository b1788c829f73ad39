import { readReply } from './read-reply.js'
import type { TurnReading } from './turn-reading.js'

const ASKS = /[?？؟]\W{0,4}$|\b(?:once|when|until) you\b|let me know which|\bfor your\b/i
const KEEP_ALIVE = /waiting (?:on|for) .{1,200}continue (?:once|when)[^.]{1,80}\.?(?: eta (\d+) minutes?\.?)?$/i

/** Says who acts next, from the text of a turn's last message alone. */
export function classifyTurn(text: string): TurnReading {
  const closing = readReply(text).prose.slice(-600)
  if (ASKS.test(closing)) return { kind: 'question', patternId: 'closing-question' }
  const keepAlive = KEEP_ALIVE.exec(closing)
  if (keepAlive) {
    const eta = keepAlive[1] ? { etaMinutes: Number(keepAlive[1]) } : {}
    const matched = keepAlive[0].slice(0, 200)
    return { kind: 'keep_alive', patternId: 'keep-alive', category: 'explicit-hold', matched, ...eta }
  }
  const waiting = /standing by for|waiting (?:on|for)/i.exec(closing)
  if (waiting) return { kind: 'waiting', patternId: 'standing-by', category: 'explicit-hold', matched: waiting[0] }
  const maybe = /won't poll|still (?:going|running)/i.exec(closing)
  if (maybe) return { kind: 'maybe_waiting', patternId: 'under-way', category: 'state-marker', matched: maybe[0] }
  return { kind: 'finished' }
}
