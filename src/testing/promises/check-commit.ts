import { checkDeadlines } from './check-deadlines.js'
import { checkDecisions } from './check-decisions.js'
import { checkInbox } from './check-inbox.js'
import { checkLimits } from './check-limits.js'
import { checkMessages } from './check-messages.js'
import { checkTranscript } from './check-transcript.js'
import type { BrokenPromise, Commit, Memory, Rule } from './commit.js'

/** These rules are a second reading of the promises, so none of them may import from the charts. */
const RULES: [BrokenPromise['promise'], Rule][] = [
  ['P1', checkInbox],
  ['P2', checkDeadlines],
  ['P3', checkLimits],
  ['P4', checkMessages],
  ['P5', checkTranscript],
  ['P6', checkDecisions],
]

/** Checks the commit that follows `memory`, and brings `memory` up to date. */
export function checkCommit(memory: Memory, seen: Omit<Commit, 'before'>): BrokenPromise[] {
  const commit = { ...seen, before: memory.view }
  const broken: BrokenPromise[] = []
  for (const [promise, rule] of RULES)
    for (const text of rule(commit, memory)) broken.push({ promise, sessionId: seen.after.id, text })
  memory.view = seen.after
  return broken
}
