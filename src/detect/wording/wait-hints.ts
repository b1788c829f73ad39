import { WAITS_IN_OTHER_LANGUAGES } from './other-languages.js'
import { anyOf, CLAUSE_END, CLAUSE_START, optional, phrase, SENTENCE_START, upTo } from './phrase.js'
import { COUNT, I_AM, I_WILL, ONCE, WORK } from './vocabulary.js'
import { NOT_A_JOB, type WaitRule } from './waits.js'

const FOR_ANOTHER_DAY = phrase(
  "future|from now on|going forward|next time|in mind|remember|leave|always|never|every|let me know|let you|i'll be here",
)

/** Signs that work is unfinished, with no word of waiting. They count only in a reply that asks for nothing. */
export const WAIT_HINTS: readonly WaitRule[] = [
  {
    id: 'tally',
    category: 'state-marker',
    where: 'last',
    pattern: phrase(
      anyOf(
        `${CLAUSE_START}${optional('just|only')}${COUNT} ${upTo(7)}(?<!(?:the|no|none|nothing) )(?:remaining|remains?|left|pending|outstanding|to go)${CLAUSE_END}`,
        '(?:more|others?|rest|results?|verdict|report) (?:to come|to follow|incoming|coming|on (?:its|the|their) way)',
        `(\\d+)(?:/| of | out of )(?!\\1\\b)\\d+ ${upTo(2)}(?:done|completed?|finished|back|reported|so far|in${CLAUSE_END})`,
        `^${upTo(2)}(\\d+)(?:/| of )(?!\\2\\b)\\d+${CLAUSE_END}|(?:just|only) ${upTo(2)}to go`,
      ),
    ),
  },
  {
    id: 'under-way',
    category: 'state-marker',
    where: 'brief',
    pattern: phrase(
      `(?<!(?:not|by|when|after|before|for|of|and|from|without|up and) )(?:(?:re-?)?running(?! (?:fine|correctly|as|with)\\b)|in[ -](?:progress|flight)|under ?way|queued|(?:pending|processing|(?:re)?building|compiling|deploying|scanning)(?= now|[.…:,¶]| -| \\())`,
    ),
    unless: NOT_A_JOB,
  },
  {
    id: 'set-going',
    category: 'state-marker',
    where: 'brief',
    pattern: phrase(
      anyOf(
        'kicked off|(?:re-?)?(?:launched|triggered|dispatched|spawned)|(?<!(?:runs?|happens|works) )in (?:the )?background',
        `(?:is|are) (?:now )?working (?:on|through)|standing by|${WORK} (?:has |have )?(?:re)?started|[a-z]+ing(?: now)?(?=\\.\\.\\.|…)|${SENTENCE_START}[a-z]+ing ${upTo(8)}now`,
      ),
    ),
    unless: NOT_A_JOB,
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
    unless: NOT_A_JOB,
  },
  {
    id: 'not-over',
    category: 'state-marker',
    where: 'last',
    pattern: phrase(
      anyOf(
        `(?:is|are|it's|they're|remains?) ${optional('now|currently|all|both')}(?:running(?! (?:fine|correctly|as|with))|pending|queued|waiting (?:on|for) ${upTo(3)}(?:${WORK}|to finish))`,
        `(?:idle|blocked) (?:until|on)|${COUNT} ${WORK} remaining`,
        '(?:takes?|another|next) (?:a )?(?:few|couple(?: of)?|~?\\d+(?:-\\d+)?) (?:more )?min(?:ute)?s?',
      ),
    ),
    unless: NOT_A_JOB,
  },
  { id: 'waits-in-another-language', category: 'explicit-hold', pattern: WAITS_IN_OTHER_LANGUAGES },
  {
    id: 'will-do-next',
    category: 'future-resume',
    where: 'last',
    pattern: phrase(
      anyOf(
        `${I_WILL}|${CLAUSE_START}${optional('now|then')}(?:let me|will) \\w+`,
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
      `${CLAUSE_START}${optional('next|plan|then')}(?:${ONCE})`,
      `${upTo(4)}(?:finishes|completes|lands|reports|passes|is green|comes back|(?:is|are|it's|that's) done|green)`,
    ),
    unless: NOT_A_JOB,
  },
]
