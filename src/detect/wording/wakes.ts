import { NOT_A_WAIT } from './excuses.js'
import { anyOf, CLAUSE_START, optional, phrase, upTo } from './phrase.js'
import type { WaitRule } from './rule.js'
import { DURATION, I_WILL, WATCHER } from './vocabulary.js'

const AT_A_TIME = anyOf(
  `(?:at|around|by) ${optional('about|around')}~?\\d{1,2}(?::\\d\\d\\w*| ?[ap]m)`,
  `(?:in|after) ${optional('about|around|roughly|another')}${DURATION}`,
  'in ~?\\d+(?=[.¶])|at the top of the hour',
)
/** An aside that names a watcher, such as "(task `b12`)". */
const NAME = optional('\\([^)¶]{1,60}\\)|x+|[a-z]+\\d\\w*')

/** Wording that names what will wake the agent: a notification, a watcher or a time. */
export const WAKES: readonly WaitRule[] = [
  {
    id: 'will-be-notified',
    category: 'proxy-notification',
    where: 'anywhere',
    pattern: phrase(
      anyOf(
        `${I_WILL} ${optional('automatically')}(?:be|get) ${optional('automatically')}(?:notified|pinged|woken|alerted|told|re-?invoked|(?:an?|the) ${upTo(1)}(?:notification|ping))`,
        '(?:notif(?:y|ies)|wakes?|waking|pings?|alerts?|re-?invokes?|resumes?) me|brings? me back',
      ),
    ),
  },
  {
    id: 'word-will-come',
    category: 'proxy-notification',
    pattern: phrase(
      anyOf(
        `(?:will|'ll|should|to|and) (?:let me know|tell me)(?= (?:when|once|as soon|the moment|if it))|${I_WILL} (?:hear|know) (?:back|when|once|as soon)`,
        'notifications? (?:arrives?|lands?|comes?|will (?:arrive|land|come|fire))|(?:will|they|agents) notify (?:when|once|on)',
      ),
    ),
  },
  {
    id: 'watcher-armed',
    category: 'proxy-notification',
    where: 'edges',
    pattern: phrase(
      anyOf(
        `${WATCHER} ${NAME}${optional('is|are|remains?|stays?')}${optional('still|now|already')}(?:(?:re-?)?armed|set(?! to \\d| up with)|scheduled|watching|active|live|running|in place)`,
        `${WATCHER} ${optional(`(?:on|for) ${upTo(2)}\\w+`)}${NAME}(?:will|should) (?:fire|catch|report|check|capture|pick|flag|surface|emit|tell|let)`,
        `(?:(?:re-?)?armed|arming|scheduled|scheduling|set(?:ting)?(?: up)?) (?:an?|the|another) ${upTo(2)}(?:${WATCHER}|re-?check)`,
        `(?:armed|scheduled) (?:an?|the|another) ${upTo(1)}check|(?:still|stays?|remains?|is|are) armed|re-?armed`,
      ),
    ),
    ...NOT_A_WAIT,
  },
  {
    id: 'next-check',
    category: 'temporal-anchor',
    pattern: phrase(
      anyOf(
        `next ${optional('status|scheduled|progress')}(?:check(?:-?in)?|poll|wake(?:-?up)?|tick|look|update|ping|heartbeat|attempt|retry):? ${optional('is|will be|fires|comes')}${optional('due|scheduled|set')}(?:${AT_A_TIME}|(?:for )?~?\\d+:\\d\\d|${DURATION})`,
        `${CLAUSE_START}${optional('so')}(?:re-?check|check (?:back|again)|(?:re-?)?(?:check|poll)ing|looking|retrying|trying|resuming|waking|back) ${upTo(3)}${AT_A_TIME}`,
        `${CLAUSE_START}backing off`,
      ),
    ),
    ...NOT_A_WAIT,
  },
]
