import { NOT_A_JOB, NOT_A_WAIT } from './excuses.js'
import { anyOf, CLAUSE_END, optional, phrase, upTo } from './phrase.js'
import type { WaitRule } from './rule.js'
import { HELPER, WATCHER, WORK } from './vocabulary.js'

/** These may be people as well, so they are never held for. */
const ANY_HELPER = anyOf(HELPER, 'devs?|pm|workers?|specialists?|experts?|builders?|testers?')

/** Wording that leaves the work in other hands. */
export const DELEGATED: readonly WaitRule[] = [
  {
    id: 'handed-over',
    category: 'state-marker',
    where: 'brief',
    pattern: phrase(
      anyOf(
        `(?:handed|delegated|sent|forwarded|assigned|routed) ${upTo(6)}to ${upTo(2)}${ANY_HELPER}`,
        `(?:asked|told|nudged|pinged|resumed) ${upTo(3)}${ANY_HELPER}`,
      ),
    ),
    ...NOT_A_WAIT,
  },
  {
    id: 'helper-at-work',
    category: 'state-marker',
    pattern: phrase(
      anyOf(
        `${ANY_HELPER} ${upTo(5)}(?:is|are) ${optional('now|all|both')}(?:working|busy|on (?:it|them)|making progress|off and running)`,
        `(?:${ANY_HELPER}|(?:round|wave) \\w+) (?:(?:is|are) (?:out|off)(?:${CLAUSE_END}| with)|should (?:now )?be (?:[a-z]+ing|on))|actively working`,
        `(?:${HELPER}|they|each) ?(?:will|'ll|should) (?:report|come back|message|send me)`,
      ),
    ),
    ...NOT_A_JOB,
  },
  {
    id: 'work-goes-on',
    category: 'state-marker',
    pattern: phrase(
      anyOf(
        `while ${anyOf('it|that|this|they|those|these', `the ${upTo(2)}${WORK}`)} (?:runs?|finish(?:es)?|works?|go(?:es)?|builds?|completes?|cooks?|churns?)(?=[,.¶]| -)`,
        `background ${WORK} ${optional('x+')}is (?:live|active)|ci (?:has )?picked (?:it )?up`,
        `(?:${WORK}|${WATCHER}) ${optional('x+')}(?:continues?|keeps? (?:going|running))(?: in the background| to run|${CLAUSE_END})`,
      ),
    ),
    ...NOT_A_JOB,
  },
]
