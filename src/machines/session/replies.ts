import { classifyReply } from '../../detect/classify-turn.js'
import { readReply, type Reply } from '../../detect/read-reply.js'
import type { TurnReading } from '../../detect/turn-reading.js'
import type { Turn } from './context.js'

// A turn can hold several whole replies, as when a hook sends the agent back to work. Each of them is judged.

/** How Codex marks a plan that it wants approved. */
const PROPOSED_PLAN = /(?:^[^\S\n]*|(?=<proposed_plan>.*<\/proposed_plan>\s*$))<proposed_plan>/m
export const PLAN_TAGS = /<\/?proposed_plan>\n?/g

export function readingOfReply(reply: Reply): TurnReading {
  return PROPOSED_PLAN.test(reply.prose) ? { kind: 'question', patternId: 'proposed-plan' } : classifyReply(reply)
}

const RANKS = { finished: 0, maybe_waiting: 0, waiting: 1, keep_alive: 1, offer: 2, question: 3 }

function rankOf(text: string): number {
  const { kind, offer } = readingOfReply(readReply(text))
  return RANKS[offer ? 'offer' : kind]
}

/** The agent's latest message was a whole reply, and the turn goes on. */
export function keepReply(turn: Turn, now: number): void {
  if (!turn.said) return
  const { text } = turn.said
  turn.said.final = false
  turn.droppedAt = null
  const rank = rankOf(text)
  if (rank >= RANKS.offer) turn.asked = { text: withOpenQuestion(turn, text), at: now }
  else if (rank === RANKS.waiting) turn.awaits = text
}

/** A message that was sent before the question came is no answer to it. */
export function noteAnswered(turn: Turn, sentAt: number): void {
  if (turn.asked && turn.asked.at <= sentAt) delete turn.asked
}

/** The one that needs the user goes last, where a reader, a notification and the rules look first. */
function endingOn(earlier: string, latest: string): string {
  const { prose } = readReply(latest)
  const earlierProse = readReply(earlier).prose
  const joined = prose.includes(earlierProse) ? latest : `${prose}\n\n${earlierProse}`.trim()
  return rankOf(joined) >= rankOf(earlier) ? joined : earlier
}

function withOpenQuestion({ asked }: Turn, latest: string): string {
  return asked ? endingOn(asked.text, latest) : latest
}

/** A turn's last reply, with an earlier one that outranks it: an open question, or a wait in place of finished. */
export function wholeReply(turn: Turn, last: string): string {
  if (turn.asked || !turn.awaits) return withOpenQuestion(turn, last)
  const { hibernate, archive } = readReply(last)
  return hibernate || archive || rankOf(last) > RANKS.finished ? last : endingOn(turn.awaits, last)
}
