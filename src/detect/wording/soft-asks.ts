import { LEAD_IN, NOTHING_ASKED, OBJECT } from './asks.js'
import { anyOf, optional, phrase, SENTENCE_START, upTo } from './phrase.js'
import type { Rule } from './rule.js'
import { CONSENT, DO_THIS, HELPER, I_WILL, PERSON, RESULT, UP_TO_A_PERSON, YOU_WANT } from './vocabulary.js'

/** Write it directly before a verb: in "Run `81` is queued" and "Test one failed", the first word is a noun. */
const AS_A_VERB = '(?![a-z-]+ (?:x+|one) (?:is|are|was|has|had|still|just|passes|fails|[a-z]+[^e]ed)\\b)'

/** Wording that leaves something to the reader. Beside a wait it is often for after the work, so the agent is asked. */
export const SOFT_ASKS: readonly Rule[] = [
  {
    id: 'on-your-word',
    pattern: phrase(
      anyOf(
        `(?:on|without|for|with|after|behind|until) your ${optional('explicit')}(?:go|word|nod|signal|ok|say|say-so|${CONSENT})`,
        'when(?:ever)? you (?:get|have) a (?:chance|moment|minute)',
        "when(?:ever)? you(?:'re| are)(?: ready| done)?(?=[.!,¶]| to| -)|when(?:ever)? you(?: want|'d like)",
        `unless (?:${YOU_WANT}|you (?:object|disagree|have something else))|ready for (?:you to|(?:your )?(?:feedback|manual|approval)|your merge)`,
      ),
    ),
  },
  { id: 'will-wait-for-you', where: 'anywhere', pattern: phrase(`(?:${I_WILL}|and|then) (?:wait|pause) for your?`) },
  {
    id: 'blocked',
    where: 'edges',
    pattern: phrase(
      anyOf(
        `(?:i'm|i am|we're) (?:blocked|stuck)(?! (?:on|until) ${upTo(3)}${HELPER})`,
        `before i can(?<!\\b(?:other|others|rest|${RESULT}) [^.¶]{0,40})`,
        `(?:needs?|requires?) (?:an? )?${PERSON} \\w+`,
      ),
    ),
    unlessInClause: NOTHING_ASKED,
  },
  {
    id: 'open-offer',
    where: 'last',
    pattern: phrase(`(?:i can|happy to) ${upTo(20)}(?:just ask|if (?:that|it) (?:helps|would help|'d help))`),
  },
  {
    id: 'closing-instruction',
    where: 'last',
    pattern: phrase(
      `${SENTENCE_START}${LEAD_IN}${AS_A_VERB}(?:${DO_THIS}|share|send|provide|describe|make sure)`,
      OBJECT,
    ),
    unless: phrase('if|any ?time|to see|for (?:more|details)'),
  },
]

/** Steps that may be meant for the reader. A hold would keep them from being read. */
export const INSTRUCTIONS: readonly Rule[] = [
  {
    id: 'instruction',
    pattern: phrase(
      `(?:${SENTENCE_START}|(?<=meanwhile, |meantime, |runs, ))${LEAD_IN}${AS_A_VERB}` +
        anyOf(
          DO_THIS,
          'paste|send|share|provide|confirm|approve|pick|choose|decide|make sure|remember to',
          'type|hit|scan|insert|connect|copy|replace|close|save|edit|fill in|switch|select|download|complete|follow',
          'plug|unplug|reboot|free up|turn (?:on|off)',
        ),
      OBJECT,
    ),
  },
]

/** Words that, near a wait, leave room for doubt about who is waited on. */
export const MAY_NEED_A_PERSON = phrase(
  anyOf(
    "(?<!let )you|yours?|blocked|needs?|can't|cannot|either|whether|judge?ment call|(?:ways|options) to",
    `browser|editor|gui|dialog|authenticat\\w+|open(?:ed)? ${upTo(3)}(?:in|with|for)`,
    UP_TO_A_PERSON,
    CONSENT,
  ),
)

/** As `MAY_NEED_A_PERSON`, but few enough that an ordinary account of the work before a keep-alive has none. */
export const OBSTACLE = phrase(
  anyOf(
    "i (?:can't|cannot) (?:do|get|access|reach|run|push|fix|decide)|(?:unless|whether|rather) you|unclear (?:whether|which|if)|(?:don't|do not) have (?:an?|the) \\w+ (?:for|to)",
    `until (?:someone|somebody|an? human)|(?:awaiting|pending) (?:review|${CONSENT})|(?:needs?|need) (?:replacing|renewing|rotating)`,
    '(?:should|must|needs? to|has to) be (?:revoked|rotated|renewed|approved|granted)',
  ),
)
