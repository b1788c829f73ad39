import type { WaitCategory } from '../turn-reading.js'
import { anyOf, CLAUSE_END, CLAUSE_START, optional, phrase, upTo } from './phrase.js'
import type { Rule } from './rule.js'
import { COUNT, ENDS, HELPER, I_AM, I_WILL, ONCE, WORK } from './vocabulary.js'

export interface WaitRule extends Rule {
  category: WaitCategory
}

const ADVERB = optional('still|just|now|currently|only|simply') + optional('still|just|now')
/** The agent is the subject: it says "I'm", or leaves the subject out. */
const I_AM_NOW = `(?:${CLAUSE_START}|${I_AM} )${ADVERB}`
const I_WILL_NOW = `(?:${CLAUSE_START}will|${I_WILL}|let me|let's|and will) ${ADVERB}`
export const WAITING_ON = anyOf(
  `${I_AM_NOW}(?:(?:waiting|standing by|holding) ${optional('here|now|only')}(?:on|for|until)|awaiting)`,
  `${I_WILL_NOW}(?:(?:wait|stand by) ${optional('here|now')}(?:on|for|until)|await)`,
)
const UNDER_WAY = anyOf(
  'running|going|working|processing|in progress|in flight|in-flight|under ?way|pending|queued|outstanding|ongoing',
  '(?:re-?)?(?:building|running|compiling|deploying|installing|generating|indexing)|executing|downloading|uploading|scanning',
)
const REPORT = anyOf(
  'report|let you know|update you|notify you|ping you|tell you|keep you posted|follow up|get back to you|circle back',
  'check (?:back|again|in|on)|be back|come back|continue|pick (?:it |this |things )?(?:back )?up|resume|relay',
)
const SOON = anyOf(
  'shortly|soon|momentarily|in a (?:moment|minute|bit|few)',
  `in ${optional('about|around|roughly|another')}~?\\d+(?:-\\d+)? ?(?:s|m|min|mins|minutes?|seconds?|hours?)`,
)

const PAST = 'was|were|had been|used to|earlier|previously|leftover|stale'
const SERVICE = 'servers?|localhost|port|daemon|containers?|app|services?'
const DESCRIPTION =
  'every time|each time|whenever|e·g|instead of|no longer|would|while (?:it|the|an?)(?= (?:\\w+ )?is )|, (?:it|the \\w+) (?!is |has )[a-z]+s (?:an?|the|to)'
const PROGRAM_DOES = `^(?:the|this|each|a) ${upTo(2)}(?:script|function|hook|handler|method|loop|code|client|command|worker|cli|tool) ${optional('now|then')}(?!is |has )[a-z]+s`
/** "Waiting for the lock takes a second" speaks of waiting, and does none. */
const WAITING_AS_SUBJECT = phrase(
  "^waiting (?:on|for) (?:(?!that|which|to |until|so |while|before|since|because|and )[\\w'-]+ ){1,4}(?:was|is|isn't|takes|took|adds|makes|made|causes|caused|would)",
)
const ONLY_DESCRIBES = phrase(anyOf(PROGRAM_DOES, WAITING_AS_SUBJECT.source))
const NOT_A_WAIT = phrase(
  anyOf(PAST, DESCRIPTION, ONLY_DESCRIBES.source, "nothing (?:is|else is|'s)|no (?:\\w+ ){1,2}(?:is|are)"),
)
export const NOT_A_JOB = phrase(anyOf(NOT_A_WAIT.source, SERVICE))

/** Wording that leaves no doubt: the agent itself waits, now, on work that it names. */
export const CLEAR_WAITS: readonly WaitRule[] = [
  {
    id: 'waiting-on-work',
    where: 'last',
    category: 'explicit-hold',
    pattern: phrase(`(?!(?<=[,(] ?)waiting)${WAITING_ON}`, `${upTo(5)}(?:${WORK}|to (?:finish|complete))`),
    unless: NOT_A_WAIT,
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
    unless: NOT_A_WAIT,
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
        `${I_AM_NOW}(?:waiting|standing by|holding|idling|pausing|sleeping)`,
        `${I_WILL_NOW}(?:wait|stand by|hold|pause|sit tight|give it)|(?:still|just|and|now) (?:waiting|awaiting)`,
        '(?:continuing|continue|going|time) to wait|(?:keep|continue) waiting|nothing (?:more |else )?to do (?:but wait|until)',
        'hang tight|stay tuned|bear with me|one moment|please (?:wait|stand by|hold)|while (?:i|we) wait',
      ),
    ),
    unless: ONLY_DESCRIBES,
  },
  {
    id: 'not-polling',
    category: 'explicit-hold',
    pattern: phrase("won't|will not|no need to|not going to|rather than|not|stop|stopped|no more", 'poll(?:ing)?'),
  },
  {
    id: 'watching',
    category: 'explicit-hold',
    pattern: phrase(
      anyOf(
        `${I_AM_NOW}(?:watching|monitoring|polling|tailing|keeping an eye)(?! (?:is|stack|setup)\\b)`,
        `${I_WILL_NOW}(?:keep (?:watching|monitoring|polling|checking|an eye)|watch|monitor|poll)`,
      ),
    ),
  },
  {
    id: 'will-be-notified',
    category: 'proxy-notification',
    where: 'anywhere',
    pattern: phrase(
      anyOf(
        `${I_WILL} ${optional('automatically')}(?:be|get) ${optional('automatically')}(?:notified|pinged|woken|alerted|re-?invoked|an? ${upTo(1)}notification)`,
        '(?:notif(?:y|ies)|wakes?|waking|pings?|alerts?|re-?invokes?) me|notification (?:arrives|lands|fires|comes)',
        '(?:monitor|watcher|watch|timer|wake-?up|check-?in|poller)s? (?:is |are )?(?:armed|set|scheduled|watching|active)',
        `(?:armed|scheduled) (?:an?|the) ${upTo(1)}(?:monitor|watcher|wake-?up|check|re-?check)`,
      ),
    ),
  },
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
    unless: NOT_A_WAIT,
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
    unless: NOT_A_JOB,
  },
  {
    id: 'still-going',
    category: 'state-marker',
    where: 'edges',
    pattern: phrase(`still (?:${UNDER_WAY}|out|to come|being [a-z]+ed)(?! (?:fine|correctly|as)\\b)`),
    unless: NOT_A_JOB,
  },
  {
    id: 'work-under-way',
    category: 'state-marker',
    where: 'edges',
    pattern: phrase(
      anyOf(
        `(?:${WORK}|reviews?|phase \\w+|round \\w+):? ${optional('\\([^)¶]{1,80}\\)')}${optional('is|are')}${optional('now|currently|all|both|already')}${UNDER_WAY}(?! (?:fine|correctly|as|directory|tree)\\b)`,
        `${HELPER} (?:is|are) ${ADVERB}[a-z-]+ing`,
        `(?:is|are) ${optional('now')}(?:in flight|under ?way|in progress)`,
      ),
    ),
    unless: NOT_A_JOB,
  },
  {
    id: 'helper-launched',
    category: 'state-marker',
    where: 'edges',
    pattern: phrase(
      anyOf(
        `${HELPER} ${optional('is|are|has been|have been')}${optional('now')}(?:launched|dispatched|spawned|kicked off|on it)`,
        `(?:launched|dispatched|spawned|kicked off|fired off|launching|spawning|dispatching) ${upTo(4)}${HELPER}`,
      ),
    ),
    unless: NOT_A_WAIT,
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
    unless: NOT_A_WAIT,
  },
]
