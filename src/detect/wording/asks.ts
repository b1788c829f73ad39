import { ASKS_IN_OTHER_LANGUAGES } from './other-languages.js'
import { anyOf, CLAUSE_END, CLAUSE_START, optional, phrase, SENTENCE_START, upTo } from './phrase.js'
import type { Rule } from './rule.js'
import { CONSENT, ENDS, HELPER, I_WILL, ONCE, PERSON, WORK, YOU_WANT } from './vocabulary.js'

/** Write it directly after "ping me" and the like: in "the monitor will ping me", nothing is asked of the reader. */
const NOT_BY_A_MACHINE = `(?<!${anyOf(
  "(?<!you)(?:'ll| will| should)(?: \\w+ and| then)?",
  '(?:monitor|watcher|timer|armed) to',
)} (?:ping me|tell me|let me know))`
const LET_ME_KNOW = anyOf('let (?:me|us) know|lmk|ping me|give me a shout|holler') + NOT_BY_A_MACHINE
export const WAITING_FOR = anyOf(
  '(?:wait|waiting|waits|standing by|holding|pause|paused|pausing|blocked) (?:here |now |off )?(?:on|for)',
  'awaiting|awaits?|pending',
)
export const OBJECT = anyOf('the|an?|it|this|that|these|those|them|your|me|one|which|whether|what|x+')
export const LEAD_IN = optional('now|then|so|just|next|first|and|or|but')

const COURTESY = phrase(
  anyOf(
    'anything else|something else|any(?:thing)? (?:other|further|more)|(?:any|have|further|more) questions',
    'need (?:anything|any help|help|more)|(?:run into|hit|see|notice|spot|encounter) (?:any|anything|something)',
    "(?:like|want|need) (?:me to make )?(?:any )?(?:changes|adjustments|tweaks)|anything(?:'s| is| looks| seems| comes)",
    'can help|more details?|if (?:something|anything)',
  ),
)
export const NOTHING_ASKED = phrase(
  anyOf(
    `(?<!do )nothing(?! ${upTo(3)}(?:(?:i|we) can do|but|except)\\b)|no (?:\\w+ )?(?:action|input|need|decision|approval)s?|no longer`,
    "(?:don't|do not|won't|doesn't|not) (?:need|have to|waiting|require)",
  ),
)
/** "Once it is green I'll wait for your go" asks nothing yet. */
const AFTER_THE_WORK = phrase(
  `${ONCE} (?:(?:it|they|that|both|all|the ${upTo(2)}${WORK}) ${ENDS}|(?:it's|they're) (?:green|done|back|in))`,
)
const NOT_NOW = phrase(`${NOTHING_ASKED.source}|was|were|had been`)

/** Wording that asks the reader for something, even if the agent also waits on work. */
export const ASKS: readonly Rule[] = [
  {
    id: 'offer',
    where: 'anywhere',
    pattern: phrase(
      anyOf(
        `${CLAUSE_START}${LEAD_IN}(?:want me to|shall (?:i|we)|should i|may i|do you want|(?:would|can|could) you)`,
        '(?:do|would) you (?:like|prefer|rather|want) (?:me|us) to',
      ),
    ),
  },
  {
    id: 'tell-me',
    where: 'anywhere',
    pattern: phrase(
      anyOf(LET_ME_KNOW, `(?:${CLAUSE_START}|(?:and|then|just|or|you) )tell me${NOT_BY_A_MACHINE}`) +
        '(?! (?:if|should)\\b)',
    ),
    unless: phrase(`^if ${upTo(3)}(?:anything else|(?:any )?(?:other|further|more) questions|any questions)`),
  },
  { id: 'tell-me-if', pattern: phrase(anyOf(LET_ME_KNOW, 'tell me'), 'if'), unless: COURTESY },
  { id: 'tell-me-first', pattern: phrase(anyOf(LET_ME_KNOW, 'tell me'), `${upTo(16)}before (?:i|we)`) },
  {
    id: 'please',
    where: 'anywhere',
    pattern: phrase(
      `(?:please|kindly)(?! (?:note|be aware|keep in mind|see|wait|stand by|hold|bear|give it a (?:few|moment|minute)|let me know if|feel|don't hesitate|reach out))`,
    ),
  },
  { id: 'asks-in-another-language', pattern: ASKS_IN_OTHER_LANGUAGES },
  {
    id: 'waiting-for-you',
    where: 'anywhere',
    pattern: phrase(WAITING_FOR, anyOf('you', 'your(?! (?:ci|build|pipeline|deploy|deployment|job|workflow)\\b)')),
    unless: phrase(`${AFTER_THE_WORK.source}[^.!?¶]{0,200}(?:${I_WILL}|then) [^.!?¶]{0,200}(?:wait|pause) for you\\w*`),
    unlessInClause: NOT_NOW,
  },
  {
    id: 'waiting-for-consent',
    pattern: phrase(
      `(?:${CLAUSE_START}|(?:i'm|i am|i'll|i will|going to|just|still|now|and) )${WAITING_FOR}`,
      optional('the|an?|further|explicit|final|next') +
        anyOf(
          `(?!${HELPER})${optional("[a-z]+'s|merge|push|deploy|release|plan|design")}${CONSENT}(?! that| (?:from|of) (?:the|ci|both|all|${HELPER}))`,
          `(?:ok|okay|go|word|nod|thumbs[ -]up|yes)(?= to | before |[.¶])`,
          PERSON,
        ),
    ),
    unlessInClause: NOT_NOW,
  },
  {
    id: 'once-you',
    where: 'anywhere',
    pattern: phrase(
      anyOf('once|until|as soon as|after|when|whenever|if|unless'),
      anyOf(
        "you(?:'ve| have)? (?:confirm(?:ed)?|approved?|say (?:so|go|the word|yes)|tell me|sign(?:ed)? off|(?<!if you )decided?)",
        `you(?:'ve| have)? (?:give|given|send|sent) (?:me|the)|you (?:reply|answer|respond|agree|say${CLAUSE_END})`,
        'you (?:can )?(?:paste|share|send|provide|point me|show me) (?:the|an?|me|it|your|that|at|to)',
        'i (?:have|get|hear) (?:your|from you|back from you)',
      ),
    ),
  },
  {
    id: 'resume-after-you',
    pattern: phrase(
      anyOf(
        `${I_WILL} ${upTo(14)}(?:${ONCE}|until) (?:you|the ${PERSON})`,
        `${ONCE} you[a-z']* ${upTo(18)}(?:${I_WILL}|i can|we can)`,
      ),
    ),
  },
  {
    id: 'need-from-you',
    where: 'anywhere',
    pattern: phrase(
      anyOf(
        `(?:i|we|i'll|i'd|we'll|just|still) ${optional('still|just|also|do|will')}need (?:you|your)`,
        `i'd (?:like|want|appreciate|welcome|value|love) (?:your ${upTo(1)}(?:${CONSENT}|call|go|ok|view|take|thoughts|opinion|eyes)|an? (?:steer|pointer|second opinion|${CONSENT}))`,
        `from you(?<=\\bneed[^.!?¶]{1,50})`,
        `(?:needs?|requires?|needing) your ${optional('explicit')}(?:${CONSENT}|call|go|ok|okay|help|attention)`,
        `(?:questions?|decisions?|choice) for you|${SENTENCE_START}(?:user |manual )?action (?:required|needed)`,
      ),
    ),
    unlessInClause: phrase(
      anyOf(NOTHING_ASKED.source, '(?:if|when|or|unless) (?:anything|something) (?:needs|requires)'),
    ),
  },
  {
    id: 'reply-with',
    pattern: phrase(
      anyOf(
        `${CLAUSE_START}${LEAD_IN}(?:(?:reply|respond|answer) (?:with|yes|x+|[1a](?=,| or))|(?:say|type) (?:x+|yes|go))`,
        `${CLAUSE_START}${LEAD_IN}(?:select|choose|pick)(?= (?:one|an? (?:option|number)|which|x+|[ab1])\\b|:)`,
        `${CLAUSE_START}${LEAD_IN}${optional('feel free to')}(?:paste|confirm|approve|send me|send over|give me|point me) (?:${OBJECT}|and|or|back|to)`,
        '(?:and|then) (?:paste|send me|share) (?:back|the (?:output|results?|error|logs?) here|what you)',
        '(?:and|then) (?:paste|send me) the',
      ),
    ),
  },
  {
    id: 'agree-and-i-will',
    pattern: phrase(
      anyOf(
        `${CLAUSE_START}${optional('otherwise|just|or')}(?:approve|confirm|ack|pick|choose|flag|say|(?:review|merge) ${upTo(3)}when|your go) ${upTo(14)}(?:and|then) ${I_WILL}`,
        `(?:on|with|after|upon) ${optional('your')}(?:approval|confirmation|go-ahead|sign-?off),? ${I_WILL}`,
      ),
    ),
  },
  { id: 'say-the-word', pattern: phrase('say the word|just say|say so|give (?:me )?the (?:word|go-ahead|go)') },
  {
    id: 'if-you-want',
    pattern: phrase(
      anyOf(
        `if (?:${YOU_WANT}|you like|helpful|useful),? ${upTo(20)}(?:i can|i could|${I_WILL}|i'd|we can)`,
        `(?:i can|i could|happy to|we can) ${upTo(24)}if (?:${YOU_WANT}|you like|useful|helpful|wanted)`,
        `(?:if|whether) ${YOU_WANT} me to`,
      ),
    ),
    unless: COURTESY,
  },
  {
    id: 'cannot-go-on',
    where: 'edges',
    pattern: phrase(
      anyOf(
        "(?:(?:i|we) (?:can't|cannot|can not|won't)|(?:i'm|i am) (?:unable|not able) to) (?:proceed|continue|go (?:on|further|ahead))(?! until (?:it|they|the))",
        `i ${optional('still|just')}need (?:to know|${upTo(3)}(?:${CONSENT}|access|token|details|information))`,
      ),
    ),
  },
]

/** Words that show a question to be meant for the reader. */
export const TO_THE_READER = phrase(
  anyOf(
    'you|your|yours|want|prefer|preferences?|thoughts|agreed?|proceed|continue|go ahead|approved?|confirm|ok|okay',
    'should|(?:shall|can|may|do|am|are) (?:i|we)|(?:sounds?|looks?|seems?) (?:good|right|reasonable)|makes? sense',
    'ready (?:to|for)|(?:next|quick|clarifying|one|open) question',
    `${CLAUSE_START}(?:or )?(?:which(?! \\w+ (?:[a-z]+[^e]ed|was|were|broke)\\b)|any|anything)`,
  ),
)

/** Words that introduce questions which the agent has set itself or a helper. */
export const ASKS_ITSELF = phrase(
  anyOf(
    `to (?:check|find out|see|test|settle|determine|answer(?: \\w+ questions?)?)(?=:)`,
    `${HELPER} ${optional('is|are')}(?:launched|dispatched|running|checking|investigating)[^.!?¶]{0,40}(?=:)`,
    `(?:launched|dispatched|spawned) ${upTo(4)}${HELPER}[^.!?¶]{0,40}(?=:)`,
  ),
)
export const NAMES_THE_READER = phrase('you|your|yours|want|prefer|ok|okay|(?:shall|should|may|can) i')
