import { NOT_A_JOB, NOT_A_WAIT } from './excuses.js'
import { anyOf, CLAUSE_END, CLAUSE_START, optional, phrase, SENTENCE_START, upTo } from './phrase.js'
import type { WaitRule } from './rule.js'
import { COUNT, DURATION, HELPER, RESULT, WORK } from './vocabulary.js'

const SMALL_NUMBER = '\\d+|one|two|three|four|five|six|seven|eight|nine|ten'
const COME_IN = anyOf('come (?:in|back)|report|land|finish|return|complete|arrive')

/** Wording that measures how much of the work is still to come. */
export const PROGRESS: readonly WaitRule[] = [
  {
    id: 'tally',
    category: 'state-marker',
    where: 'last',
    pattern: phrase(
      anyOf(
        `${CLAUSE_START}${optional('just|only')}(?!both of)${COUNT} ${upTo(7)}(?<!(?:the|no|none|nothing) )(?:remaining|remains?|left|pending|outstanding|to go)${CLAUSE_END}`,
        `(?:more|others?|rest|${RESULT}) ${optional('is|are')}(?:to come|to follow|incoming|inbound|coming|on (?:its|the|their) way)`,
        `[1-9]\\d* (?:pending|running)(?= /|,)|(?:just|only) ${upTo(2)}to go|${CLAUSE_START}${optional('just|only')}${COUNT} more${CLAUSE_END}|${COUNT} ${optional('more')}down${CLAUSE_END}|down to ${optional('the last')}${COUNT} ${upTo(1)}${HELPER}`,
      ),
    ),
  },
  {
    id: 'part-of-all',
    category: 'state-marker',
    where: 'last',
    pattern: phrase(
      anyOf(
        `(${SMALL_NUMBER})(?:/| of | of the | out of )(?!\\1\\b)(?:${SMALL_NUMBER}) ${upTo(3)}(?:done|completed?|finished|back|reported|returned|landed|so far|in${CLAUSE_END})`,
        `(?:^${upTo(2)}|progress ${upTo(3)})(${SMALL_NUMBER})(?:/| of | of the )(?!\\2\\b)(?:${SMALL_NUMBER})(?:${CLAUSE_END}|(?<=progress[^.¶]{1,60}))`,
      ),
    ),
  },
  {
    id: 'yet-to-come',
    category: 'state-marker',
    where: 'last',
    pattern: phrase(
      anyOf(
        `(?:left|yet|still|remains?) to ${COME_IN}|(?:${WORK}|${RESULT}) (?:still )?(?:remains?|remaining|left|outstanding)${CLAUSE_END}(?<!\\bno [^.¶]{1,60})`,
        "(?:hasn't|has not|(?<!i )haven't|(?<!i )have not) (?:yet )?(?:finished|reported|returned|come (?:back|in)|completed|responded|fired|posted|started yet)",
        `still (?:nothing|no (?:${RESULT}|word|news|response))|no ${RESULT} so far|last one standing|is the last one${CLAUSE_END}`,
        `(?:isn't|aren't|not) (?:quite )?(?:done|finished|back|in|through) yet|no ${upTo(2)}${RESULT} yet`,
        `(?:that )?leaves ${optional('just|only')}${upTo(3)}(?:${HELPER}|reviews?)${CLAUSE_END}|remains? (?:active|in flight|working)`,
      ),
    ),
    ...NOT_A_WAIT,
  },
  {
    id: 'list-of-the-rest',
    category: 'state-marker',
    where: 'brief',
    pattern: /(?<=^|[.!] |[¶\n])(?:remaining|outstanding|still to come):|[⏳⌛]/g,
  },
  {
    id: 'part-way',
    category: 'state-marker',
    where: 'brief',
    pattern: phrase(
      `(?:is|are|it's) ${optional('about|now')}(?:part-?way|mid-?way|half-?way|in the queue|on (?:the|its) last)|(?:almost|nearly) (?:there|done)|${CLAUSE_START}(?:part|mid|half)-?way through|(?:third|quarter|thirds|quarters|%) of the way|(?:first|next|second) in the queue|slow but (?:moving|steady|progressing)`,
    ),
    ...NOT_A_JOB,
  },
  {
    id: 'progress-figure',
    category: 'state-marker',
    where: 'brief',
    pattern: phrase(
      anyOf(
        `${WORK} (?:is|are) ${optional('now|currently')}(?:at|on) ${optional('step|epoch|batch|stage|about')}~?\\d[\\d,]*k?(?= ?(?:%|/|of ))`,
        `so far,? ${upTo(2)}\\d+ of \\d+|${WORK} is ${optional('now|currently')}(?:at|in|on) the ${upTo(2)}(?:stage|step|phase)|it's (?:at|in|on) the ${upTo(2)}(?:stage|step|phase)`,
        `(?:\\d[\\d,·]*k?%? ${upTo(2)}|no (?:failures|errors) |healthy )so far${CLAUSE_END}|queue position|(?:in|of) the queue${CLAUSE_END}(?<=\\b(?:still|next|\\d\\w*) [^.¶]{1,30})`,
      ),
    ),
    ...NOT_A_JOB,
  },
  {
    id: 'no-news',
    category: 'state-marker',
    where: 'brief',
    pattern: phrase(
      anyOf(
        '(?:nothing new|no (?:change|news|new output|output|update)s?) (?:since|in|from) the (?:last|previous|job|run)',
        `same (?:state|status) as before|(?:progress|heartbeat) (?:ping|tick|event|update)|${SENTENCE_START}poll #?\\d+`,
      ),
    ),
  },
  {
    id: 'result-is-due',
    category: 'temporal-anchor',
    where: 'last',
    pattern: phrase(
      anyOf(
        `${RESULT} (?:will|should) (?:arrive|land|follow|come (?:in|back|through))|${RESULT} comes? later|any (?:minute|moment|second)(?: now)?${CLAUSE_END}`,
        `(?:should be|usually [a-z]+s|typically [a-z]+s) ${upTo(3)}(?:within|in) ${optional('about|\\d+ to')}(?:\\d+(?:-\\d+)?|a few) (?:min(?:ute)?s|hours)`,
      ),
    ),
    ...NOT_A_WAIT,
  },
  {
    id: 'time-left',
    category: 'temporal-anchor',
    pattern: phrase(
      anyOf(
        `${DURATION} (?:remaining|left|to go)|${CLAUSE_START}${optional('revised|new')}eta|expect(?:ed|ing)? ${upTo(3)}(?!a)${DURATION}`,
        `should (?:finish|land|wrap up|report back|be (?:done|back|finished))|(?:finishes|ends|lands) in ${optional('about|around')}(?:a few|a couple of|another) (?:minutes|hours)`,
        `(?:will|'ll|should|may|might) (?:take|be(?= a while)) (?:a (?:while|moment|bit|minute)|longer|some time|another)`,
        `expect(?:ing)? (?:its|their|the|an?) ${upTo(2)}${RESULT} (?:soon|shortly|any)`,
      ),
    ),
    ...NOT_A_WAIT,
  },
  {
    id: 'status-cell',
    category: 'state-marker',
    pattern: /\|[^\w|¶]{1,5}(?:running|in progress|working|in flight)[.…\s]*(?=\|)/g,
    ...NOT_A_JOB,
  },
]
