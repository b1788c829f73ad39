import { DELEGATED } from './delegated.js'
import { NOT_A_JOB, NOT_A_WAIT } from './excuses.js'
import { WAITS_IN_OTHER_LANGUAGES } from './other-languages.js'
import { anyOf, CLAUSE_END, CLAUSE_START, optional, phrase, SENTENCE_START, upTo } from './phrase.js'
import { PROGRESS } from './progress.js'
import type { WaitRule } from './rule.js'
import { COUNT, ENDS, HELPER, I_AM, I_WILL, ONCE, RESULT, WORK } from './vocabulary.js'

const FOR_ANOTHER_DAY = phrase(
  "future|from now on|going forward|next time|in mind|remember|leave|always|never|every|let me know|let you|i'll be here",
)

/** Words in "-ing" that tell how a thing is, and not that work goes on. */
const A_STATE =
  anyOf(
    'pass|fail|miss|us|show|work|exist|stand|point|referenc|return|appear|happen|gett|see|hav|be|look|keep|protect',
    'allow|provid|preserv|maintain|support|ensur|lett|giv|mak|sitt|hitt|expect|[a-z]*th|interest|confus|remain|will|hold',
  ) + 'ing'

/** Words of one who tells why or how well a thing happens, and not that it has yet to end. */
const EXPLAINS = 'because|as (?:expected|intended|designed)|correctly|properly|fine|again|instead'

/** Signs that work is unfinished, with no word of waiting. They count only in a reply that asks for nothing. */
export const WAIT_HINTS: readonly WaitRule[] = [
  ...PROGRESS,
  {
    id: 'under-way',
    category: 'state-marker',
    where: 'brief',
    pattern: phrase(
      `(?<!(?:not|by|when|after|before|for|of|and|from|without|up and) )(?:(?<!long-)(?:re-?)?running(?! (?:fine|correctly|as|with|x+ (?!now[.¶]|in |on |for )\\w+)\\b)|in (?:progress|flight)|in[-_](?:progress|flight)(?! [a-z])|under ?way|queued|pending (?:ci|checks|tests)|(?:pending|processing|(?:re)?building|compiling|deploying|scanning)(?= now|[.…:,¶]| -| \\())`,
    ),
    ...NOT_A_JOB,
  },
  {
    id: 'work-is-doing',
    category: 'state-marker',
    where: 'brief',
    pattern: phrase(
      `(?:${WORK}|shards?|one|it(?='s))(?:'s| is| are) ${optional('now|just')}(?:(?!${A_STATE})[a-z-]+ing|wrapping up)`,
    ),
    ...NOT_A_JOB,
  },
  {
    id: 'something-is-doing',
    category: 'state-marker',
    where: 'brief',
    pattern: phrase(
      `${SENTENCE_START}(?:[^\\s.!?¶,;:]{1,40} ){1,4}?(?<!that |which )(?:is|are)`,
      optional('now|currently') + anyOf(`(?!${A_STATE}|being)[a-z-]{2,}ing`, 'being [a-z]+(?:ed|lt)'),
    ),
    unless: phrase(anyOf(NOT_A_JOB.unless.source, EXPLAINS)),
    unlessInClause: NOT_A_JOB.unlessInClause,
  },
  {
    id: 'nothing-until',
    category: 'temporal-anchor',
    where: 'brief',
    pattern: phrase(
      anyOf(
        `(?:until|once) ${upTo(2)}(?:${WORK}|${RESULT}|others?|rest|${COUNT}) ${ENDS}${CLAUSE_END}`,
        `you'll (?:get|have) ${upTo(6)}${ONCE}|until then,? ${I_AM}`,
      ),
    ),
    ...NOT_A_JOB,
  },
  {
    id: 'set-going',
    category: 'state-marker',
    where: 'brief',
    pattern: phrase(
      anyOf(
        'kicked (?:it |them |that )?off|backgrounded|to the background|(?:phase|wave|round|batch) \\w+ (?:has |is )?(?:started|off)|(?:re-?)?(?:launched|triggered|dispatched|spawned)|(?<!(?:runs?|happens|works) )in (?:the )?background',
        `(?:is|are) (?:now )?working (?:on|through)|standing by|${WORK} (?:has |have )?(?:(?:re)?started|resumed)|re-?requested|[a-z]+ing(?: now)?(?=\\.\\.\\.|…)|${SENTENCE_START}(?!working tree|[a-z]*thing)[a-z]+ing ${upTo(8)}now`,
        `${SENTENCE_START}(?:re-?(?:try|start|launch|check|test|deploy|build|sum)|launch|start|kick|verify|install)ing`,
      ),
    ),
    ...NOT_A_JOB,
  },
  ...DELEGATED,
  {
    id: 'still-at-it',
    category: 'state-marker',
    where: 'last',
    pattern: phrase(
      `still (?:(?!${A_STATE})[a-z-]+ing|active|alive|busy|mid-\\w+|(?:in|on) ${upTo(3)}(?:phase|stage|step|queue))`,
    ),
    ...NOT_A_JOB,
  },
  {
    id: 'being-done',
    category: 'state-marker',
    where: 'edges',
    pattern: phrase(
      anyOf(
        '(?<!(?:is|are) )now (?:running|under ?way|in progress)|(?:running|under ?way|in progress) now',
        `(?:is|are) ${optional('now|currently')}being (?:implemented|built|run|reviewed|verified|investigated|researched|deployed)`,
      ),
    ),
    ...NOT_A_JOB,
  },
  {
    id: 'not-over',
    category: 'state-marker',
    where: 'last',
    pattern: phrase(
      anyOf(
        `(?:is|are|it's|they're|remains?) ${optional('now|currently|all|both')}(?:running(?! (?:fine|correctly|as|with))|pending|queued|waiting (?:on|for) ${upTo(3)}(?:${WORK}|to finish))`,
        `(?:idle|blocked) (?:until|on)|${COUNT} ${WORK} remaining`,
        '(?:take|(?:usually|typically) takes|another|next) (?:about |around |a )?(?:few|couple(?: of)?|five|ten|~?\\d+(?:-\\d+)?) (?:more )?min(?:ute)?s?',
      ),
    ),
    ...NOT_A_JOB,
  },
  { id: 'waits-in-another-language', category: 'explicit-hold', pattern: WAITS_IN_OTHER_LANGUAGES },
  {
    id: 'will-do-next',
    category: 'future-resume',
    where: 'last',
    pattern: phrase(
      anyOf(
        `${I_WILL}|before i can|${CLAUSE_START}${optional('now|then')}(?:let me|will) \\w+`,
        `${I_AM} now [a-z]+ing|${SENTENCE_START}now (?!using|working|passing|showing)[a-z]+ing`,
      ),
    ),
    unless: FOR_ANOTHER_DAY,
  },
  {
    id: 'after-the-work',
    category: 'temporal-anchor',
    where: 'last',
    pattern: phrase(
      `${CLAUSE_START}${optional('next|plan|then')}${ONCE}(?! you)`,
      `${upTo(4)}(?:finish(?:es)?|completes?|lands?|reports?|pass(?:es)?|returns?(?=[,:])|is green|comes? back|(?:is|are|it's|that's|they're) (?:done|back|in(?=[,:]))|green)`,
    ),
    ...NOT_A_JOB,
  },
  {
    id: 'as-results-come',
    category: 'temporal-anchor',
    where: 'last',
    pattern: phrase(
      anyOf(
        `(?:${ONCE}|until|as) ${upTo(3)}(?:${RESULT}|they|each) (?:lands?|arrives?|comes? (?:in|back)|finish(?:es)?|(?:is|are) (?:in|back)${CLAUSE_END})`,
        `${SENTENCE_START}(?:report(?:ing)?|notify|updates?|more|back|merging|continuing|${RESULT}) ${optional('back|to follow')}(?:${ONCE}|as (?:they|each|it))`,
        `(?:follows?|comes?|queued?|parked|held) ${optional('next')}(?:${ONCE}|until|behind) ${upTo(3)}${WORK}`,
        `${CLAUSE_START}if (?:it|that|this|ci) (?:goes|comes back|turns) (?:green|clean|red)`,
      ),
    ),
    ...NOT_A_WAIT,
  },
  {
    id: 'promised-above',
    category: 'future-resume',
    where: 'body',
    pattern: phrase(
      anyOf(
        `${I_WILL} ${upTo(14)}(?:${ONCE}|as) (?:it|they|each|both|all|the ${upTo(2)}(?:${WORK}|${RESULT})) ${ENDS}`,
        `${ONCE} (?:it|they|each|both|all|the ${upTo(2)}(?:${WORK}|${RESULT})) ${ENDS}[,:]? ${I_WILL}`,
        `${I_WILL} (?:report back|bring you|consolidate|synthesi[sz]e)`,
        `(?:${HELPER}|reviews?|runs?|suite) (?:is|are) still (?:running|in flight|going)`,
      ),
    ),
  },
]
