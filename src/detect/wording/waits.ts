import { NOT_A_JOB, NOT_A_WAIT, ONLY_DESCRIBES } from './excuses.js'
import { anyOf, CLAUSE_END, CLAUSE_START, optional, phrase, SENTENCE_START, upTo } from './phrase.js'
import type { WaitRule } from './rule.js'
import { COUNT, DURATION, ENDS, HELPER, I_AM, I_WILL, ONCE, WORK } from './vocabulary.js'
import { WAKES } from './wakes.js'

const ADVERB = optional('still|just|now|currently|only|simply') + optional('still|just|now')
/** The agent is the subject: it says "I'm", or leaves the subject out. */
const I_AM_NOW = `(?:${CLAUSE_START}|${I_AM} )${ADVERB}`
const I_WILL_NOW = `(?:${CLAUSE_START}will|${I_WILL}|let me|let's|and will) ${ADVERB}`
export const WAITING_ON = anyOf(
  `${I_AM_NOW}(?:(?:waiting|standing by|holding) ${optional('here|now|only')}(?:on|for|until)|awaiting)`,
  `${I_WILL_NOW}(?:(?:wait|stand by) ${optional('here|now')}(?:on|for|until)|await)`,
)
/** In "waiting for word to run the tests", the tests are not what is waited on. */
const WORDS_OF_A_NAME = '(?:(?!to |before |which |what )[^\\s.!?¶]{1,60} ){0,5}?'
const UNDER_WAY = anyOf(
  'running|going|working|processing|in progress|in flight|in-flight|under ?way|pending|queued|outstanding|ongoing',
  '(?:re-?)?(?:building|running|compiling|deploying|installing|generating|indexing)|executing|downloading|uploading|scanning',
)
const REPORT = anyOf(
  'report|let you know|update you|notify you|ping you|tell you|keep you posted|follow up|get back to you|circle back',
  'check (?:back|again|in|on)|be back|come back|continue|pick (?:it |this |things )?(?:back )?up|resume|relay',
  'surface|bring you|come back to you|post (?:an update|the results?)|take it from there',
)
const SOON = anyOf(
  'shortly|soon|momentarily|in a (?:moment|minute|bit|few)',
  `in ${optional('about|around|roughly|another')}~?\\d+(?:-\\d+)? ?(?:s|m|min|mins|minutes?|seconds?|hours?)`,
)

/** Wording that leaves no doubt: the agent itself waits, now, on work that it names. */
export const CLEAR_WAITS: readonly WaitRule[] = [
  {
    id: 'waiting-on-work',
    where: 'last',
    category: 'explicit-hold',
    pattern: phrase(`(?!(?<=[,(] ?)waiting)${WAITING_ON}`, `${WORDS_OF_A_NAME}(?:${WORK}|to (?:finish|complete))`),
    ...NOT_A_WAIT,
  },
  {
    id: 'resume-after-work',
    where: 'last',
    category: 'future-resume',
    pattern: phrase(
      `${I_WILL} (?:continue|proceed|${REPORT})`,
      `${upTo(4)}${ONCE}`,
      `${upTo(3)}${WORK}`,
      `${upTo(1)}${ENDS}`,
    ),
    ...NOT_A_WAIT,
  },
]

/** Wording that might be a wait. A match costs one hidden question, so these are broad. */
export const POSSIBLE_WAITS: readonly WaitRule[] = [
  {
    id: 'waiting-on',
    category: 'explicit-hold',
    where: 'anywhere',
    pattern: phrase(WAITING_ON),
    unless: ONLY_DESCRIBES,
  },
  {
    id: 'waiting',
    category: 'explicit-hold',
    pattern: phrase(
      anyOf(
        `${I_AM_NOW}(?:waiting|standing by|holding|idling|pausing|sleeping|sitting tight)`,
        `${I_WILL_NOW}(?:wait|stand by|hold|pause|sit tight|give it)|(?:still|just|and|now) (?:waiting|awaiting)`,
        '(?:continuing|continue|going|time) to wait|(?:keep|continue) waiting|nothing (?:more |else )?to do (?:but wait|until)',
        'hang tight|stay tuned|bear with me|(?:one|another|just a) moment|please (?:wait|stand by|hold)|while (?:i|we) wait',
        `${SENTENCE_START}(?:stand by|wait (?:for|on) (?:it|them|all|both|the (?:rest|others)))`,
        'nothing (?:\\w+ ){0,4}until(?= (?:it|they|then|that|those)\\b)',
      ),
    ),
    unless: ONLY_DESCRIBES,
  },
  {
    id: 'letting-it-run',
    category: 'explicit-hold',
    where: 'last',
    pattern: phrase(
      anyOf(
        `(?:${I_AM_NOW}(?:letting|leaving)|${I_WILL_NOW}let|${SENTENCE_START}let) (?:it|them|that|the \\w+(?: \\w+)?) ${optional('to')}(?:run|finish|complete|cook|work|do (?:its|their) thing)`,
        `${I_AM_NOW}(?:giv(?:e|ing) (?:it|them|the \\w+(?: \\w+)?) ${optional('another')}(?:${DURATION}|minute|time)|(?:parked|idling) (?:on|until)|yielding|ending (?:my|the|this) turn)`,
        `let's see (?:what|how|if|whether) ${upTo(2)}${WORK}|see how (?:it|this|that) goes|fingers crossed|on the lookout for`,
      ),
    ),
  },
  {
    id: 'not-polling',
    category: 'explicit-hold',
    pattern: phrase("won't|will not|no need to|not going to|rather than|not|stop|stopped|no more", 'poll(?:ing)?'),
  },
  {
    id: 'watching',
    where: 'edges',
    category: 'explicit-hold',
    pattern: phrase(
      anyOf(
        `${I_AM_NOW}(?:watching|monitoring|polling|tailing|keeping an eye)(?! (?:is|stack|setup|and|&)(?!\\w)|[:¶])`,
        `${I_WILL_NOW}(?:keep (?:watching|monitoring|polling|checking|an eye)|watch|monitor|poll)`,
        '(?:continuing|continue) to (?:watch|monitor|poll)|being (?:watched|monitored|polled)|still (?:watching|monitoring|polling)',
      ),
    ),
  },
  ...WAKES,
  {
    id: 'will-report',
    category: 'future-resume',
    where: 'edges',
    pattern: phrase(`${I_WILL_NOW}${REPORT}`),
  },
  {
    id: 'will-act-once',
    category: 'future-resume',
    where: 'edges',
    pattern: phrase(
      anyOf(
        `${I_WILL_NOW}${upTo(30)}(?:${ONCE}|until|as (?:they|each|it|results))`,
        `${ONCE} ${upTo(24)}(?:${I_WILL}|i can)`,
      ),
    ),
  },
  {
    id: 'once-it-ends',
    category: 'temporal-anchor',
    pattern: phrase(
      anyOf(
        `(?:${ONCE}|until) (?:it|they|that|those|these|both|all|each|everything) ${optional('all|both')}(?:lands?|reports?|finish(?:es)?|completes?|returns?|comes? back|arrives?)`,
        `(?:${ONCE}|until) ${upTo(3)}${HELPER} ${ENDS}`,
      ),
    ),
    ...NOT_A_WAIT,
  },
  {
    id: 'in-the-background',
    category: 'state-marker',
    where: 'edges',
    pattern: phrase(
      anyOf(
        `(?:${I_AM_NOW}|(?:is|are|it's|they're|now|still) )[a-z-]+ing|running|launched|started|kicked off|dispatched|spawned`,
      ),
      `${upTo(8)}in (?:the )?background`,
    ),
    ...NOT_A_JOB,
  },
  {
    id: 'still-going',
    category: 'state-marker',
    where: 'edges',
    pattern: phrase(
      `still[ -](?:${UNDER_WAY}|out(?! of)|to come|at it|being [a-z]+ed)(?! (?:fine|correctly|as|the old)\\b)`,
    ),
    ...NOT_A_JOB,
  },
  {
    id: 'work-under-way',
    category: 'state-marker',
    where: 'edges',
    pattern: phrase(
      anyOf(
        `(?:${WORK}|reviews?|phase \\w+|round \\w+):? ${optional('\\([^)¶]{1,80}\\)')}${optional('is|are')}${optional('now|currently|all|both|already')}${UNDER_WAY}(?! (?:fine|correctly|as|directory|tree|blocks?)\\b)`,
        `${HELPER} (?:is|are) ${ADVERB}[a-z-]+ing`,
        `(?:is|are) ${optional('now')}(?:in flight|under ?way|in progress)`,
      ),
    ),
    ...NOT_A_JOB,
  },
  {
    id: 'helper-launched',
    category: 'state-marker',
    where: 'edges',
    pattern: phrase(
      anyOf(
        `${HELPER} ${optional('is|are|has been|have been')}${optional('now')}(?:(?:re-?)?launched|dispatched|spawned|kicked off|resumed|on it)`,
        `(?:(?:re-?)?launched|dispatched|spawned|kicked off|fired off|fanned out|launching|spawning|dispatching) ${upTo(4)}${HELPER}`,
      ),
    ),
    ...NOT_A_WAIT,
  },
  {
    id: 'some-remain',
    category: 'state-marker',
    pattern: phrase(
      anyOf(
        `${COUNT} ${optional('more')}${upTo(1)}to go|${HELPER} (?:remains?|remaining|left)${CLAUSE_END}`,
        `(?:just|only) ${upTo(3)}left${CLAUSE_END}|(?:nothing|no (?:results?|news|output|verdict|word)) yet`,
      ),
    ),
  },
  {
    id: 'due-soon',
    category: 'temporal-anchor',
    pattern: phrase(
      anyOf(
        `(?:${I_WILL}|should|will|back|again|check|checking|results?|expected) ${upTo(8)}${SOON}`,
        `eta:? ${upTo(1)}~?\\d+\\w*|(?:it|this|that)(?:'ll| will| should| may| might) take (?:a (?:while|bit|few)|some time)`,
      ),
    ),
    ...NOT_A_WAIT,
  },
]
