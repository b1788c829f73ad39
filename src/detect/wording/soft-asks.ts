import { LEAD_IN, NOTHING_ASKED, OBJECT } from './asks.js'
import { anyOf, CLAUSE_END, CLAUSE_START, optional, phrase, SENTENCE_START, upTo } from './phrase.js'
import type { Rule } from './rule.js'
import { CONSENT, DO_THIS, I_WILL, PERSON, UP_TO_A_PERSON, YOU_WANT } from './vocabulary.js'

/** Wording that hands the reader a step or a choice. Beside a wait it may be only an aside, so the agent is asked. */
export const SOFT_ASKS: readonly Rule[] = [
  {
    id: 'your-call',
    pattern: phrase(
      anyOf(
        'your (?:call|choice|move|turn|decision|pick|preference)|up to you|over to you|ball is in your court',
        `(?:on|without|for|with|after|behind|until) your ${optional('explicit')}(?:go|word|nod|signal|ok|say|say-so|${CONSENT})`,
        'for you to (?:decide|choose|pick)|move (?:is )?yours|yours to (?:review|pick|choose|decide|make|call)|back to you (?:for|on)',
        `(?:stopping|stopped|pausing|paused) ${optional('here')}for ${upTo(3)}review|${CLAUSE_START}(?:say|flag|shout) (?:now )?if`,
        "when(?:ever)? you(?:'re| are)(?: ready| done)?(?=[.!,¶]| to| -)|when(?:ever)? you(?: want|'d like)",
        `unless ${YOU_WANT}|ready for (?:you to|(?:your )?(?:feedback|manual|approval)|your merge)`,
      ),
    ),
  },
  { id: 'will-wait-for-you', where: 'anywhere', pattern: phrase(`(?:${I_WILL}|and|then) (?:wait|pause) for your?`) },
  {
    id: 'you-must',
    pattern: phrase(
      anyOf(
        `you(?:'ll| will)? ${optional('still|also|just|now|first')}(?:need to|have to|must)`,
        'only you can|(?:on|from) your (?:end|side)|needs? you',
      ),
    ),
    unless: NOTHING_ASKED,
  },
  {
    id: 'blocked',
    where: 'edges',
    pattern: phrase(
      anyOf(
        "(?:i'm|i am|we're) (?:blocked|stuck)|before i can(?<!\\b(?:other|others|rest|results?|reports?) [^.¶]{0,40})|i (?:don't|do not) have (?:permission|access|the credentials)",
        `(?:needs?|requires?) (?:an? )?(?:${PERSON} \\w+|(?:approval|sign-?off|decision)${CLAUSE_END})`,
      ),
    ),
    unless: NOTHING_ASKED,
  },
  {
    id: 'missing-a-fact',
    where: 'last',
    pattern: phrase(
      anyOf(
        `(?:${SENTENCE_START}|i )${optional('still|just')}need (?:the|an?) ${upTo(3)}(?:urls?|ids?|names?|keys?|paths?|values?|address|commands|${CONSENT})`,
        `(?:could use|without) (?:an?|the) ${optional('explicit')}(?:${CONSENT}|ok|nod)|not [a-z]+ing ${upTo(3)}until you\\w*`,
        'questions? before (?:i|we)|(?:thoughts|feedback|comments) (?:are |is )?welcome',
      ),
    ),
  },
  {
    id: 'open-offer',
    where: 'last',
    pattern: phrase(`(?:i can|happy to) ${upTo(20)}(?:just ask|if (?:that|it) (?:helps|would help|'d help))`),
  },
  { id: 'menu', pattern: /\[[a-z]\] [a-z][^[]{1,120}\[[a-z]\] [a-z]/g },
  {
    id: 'your-turn-to-try',
    pattern: phrase(
      anyOf(
        `${CLAUSE_START}${LEAD_IN}(?:go ahead and|give it (?:a|another) (?:try|go|shot|spin)|take your time|take a look)`,
        `${CLAUSE_START}${LEAD_IN}(?:try|retry) (?:it|again|now|that|this|the|[a-z]+ing)`,
        '(?:open|opened|up) for (?:you to|your review)',
        `${SENTENCE_START}${LEAD_IN}(?:(?:reload|refresh|restart|retry|log in|sign in),? (?:and|then)|(?:hit|press) enter)`,
      ),
    ),
  },
  {
    id: 'then-i-will',
    pattern: phrase(
      `${CLAUSE_START}${LEAD_IN}(?:${DO_THIS}|drop|share|send|provide|describe) ${OBJECT}`,
      `${upTo(20)}(?:and|then) (?:${I_WILL}|i can|we can)`,
    ),
  },
  {
    id: 'choices',
    pattern: phrase(
      anyOf(
        `${CLAUSE_START}(?:your |the |two |three |some |a few )?options(?: are)?(?=:?¶)`,
        `${SENTENCE_START}option [b2](?=:| -| \\()|${SENTENCE_START}[([]?b[)\\]] \\w+`,
        '(?:things?|left|need|have|has) to decide|needs? a decision|(?:not sure|unsure) (?:whether|which|if) (?:to|i should|we should)',
        'which(?:ever)? (?:one |option |approach )?(?:do |would )?you',
      ),
    ),
  },
  {
    id: 'closing-instruction',
    where: 'last',
    pattern: phrase(`${SENTENCE_START}${LEAD_IN}(?:${DO_THIS}|share|send|provide|describe|make sure)`, OBJECT),
    unless: phrase('if|any ?time|to see|for (?:more|details)'),
  },
]

/** Steps that may be meant for the reader, wherever they stand. A hold would keep them from being read. */
export const INSTRUCTIONS: readonly Rule[] = [
  {
    id: 'instruction',
    where: 'anywhere',
    pattern: phrase(
      `(?:${SENTENCE_START}|(?<=meanwhile, |meantime, |runs, ))${LEAD_IN}` +
        anyOf(
          DO_THIS,
          'paste|send|share|provide|confirm|approve|pick|choose|decide|make sure|remember to',
          'type|hit|scan|insert|connect|copy|replace|close|save|edit|fill in|switch|select|download|complete|follow',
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
