import { ASKS_IN_OTHER_LANGUAGES } from './other-languages.js'
import { anyOf, CLAUSE_END, CLAUSE_START, optional, phrase, SENTENCE_START, upTo } from './phrase.js'
import type { Rule } from './rule.js'
import { CONSENT, DO_THIS, I_WILL, ONCE, PERSON, YOU_WANT } from './vocabulary.js'

const LET_ME_KNOW = anyOf('let (?:me|us) know|lmk|ping me|give me a shout|holler')
const WAITING_FOR = anyOf(
  '(?:wait|waiting|waits|standing by|holding|pause|paused|pausing|blocked) (?:here |now |off )?(?:on|for)',
  'awaiting|awaits?|pending',
)
const OBJECT = anyOf('the|an?|it|this|that|these|those|them|your|me|one|which|whether|what|x+')
const LEAD_IN = optional('now|then|so|just|next|first|and|or|but')

const COURTESY = phrase(
  anyOf(
    'anything else|something else|any(?:thing)? (?:other|further|more)|(?:any|have|further|more) questions',
    'need (?:anything|any help|help|more)|(?:run into|hit|see|notice|spot|encounter) (?:any|anything|something)',
    "(?:like|want|need) (?:me to make )?(?:any )?(?:changes|adjustments|tweaks)|anything(?:'s| is| looks| seems| comes)",
    'can help|more details?|if (?:something|anything)',
  ),
)
const NOTHING_ASKED = phrase(
  anyOf(
    `nothing|no (?:\\w+ )?(?:action|input|need|decision|approval)s?|no longer`,
    "(?:don't|do not|won't|doesn't|not) (?:need|have to|waiting|require)",
  ),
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
      anyOf(LET_ME_KNOW, `(?:${CLAUSE_START}|(?:and|then|just|or|you) )tell me`) + '(?! (?:if|should)\\b)',
    ),
  },
  { id: 'tell-me-if', pattern: phrase(anyOf(LET_ME_KNOW, 'tell me'), 'if'), unless: COURTESY },
  { id: 'tell-me-first', pattern: phrase(anyOf(LET_ME_KNOW, 'tell me'), `${upTo(16)}before (?:i|we)`) },
  {
    id: 'please',
    where: 'anywhere',
    pattern: phrase(
      `(?:please|kindly)(?! (?:note|be aware|keep in mind|see|wait|stand by|hold|bear|let me know if|feel|don't hesitate|reach out))`,
    ),
  },
  { id: 'asks-in-another-language', pattern: ASKS_IN_OTHER_LANGUAGES },
  {
    id: 'waiting-for-you',
    where: 'anywhere',
    pattern: phrase(WAITING_FOR, anyOf('you', 'your(?! (?:ci|build|pipeline|deploy|deployment|job|workflow)\\b)')),
    unless: NOT_NOW,
  },
  {
    id: 'waiting-for-consent',
    pattern: phrase(
      `(?:${CLAUSE_START}|(?:i'm|i am|i'll|i will|just|still|now|and) )${WAITING_FOR}`,
      optional('the|an?|further|explicit|final|next') +
        anyOf(`${optional("[a-z]+'s|merge|plan|design")}${CONSENT}(?! (?:from|of) (?:the|ci))`, PERSON),
    ),
    unless: NOT_NOW,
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
        `(?:i|we|i'll|i'd|we'll) ${optional('still|just|also|do|will')}need (?:you|your)`,
        `from you(?<=\\bneed[^.!?¶]{1,50})`,
        `(?:needs?|requires?|needing) your ${optional('explicit')}(?:${CONSENT}|call|go|ok|okay|help|attention)`,
        `(?:questions?|decisions?|choice) for you|${SENTENCE_START}(?:user |manual )?action (?:required|needed)`,
      ),
    ),
    unless: NOTHING_ASKED,
  },
  {
    id: 'reply-with',
    pattern: phrase(
      anyOf(
        `${CLAUSE_START}${LEAD_IN}(?:(?:reply|respond|answer) (?:with|yes|x+)|(?:say|type) (?:x+|yes|go))`,
        `${CLAUSE_START}${LEAD_IN}(?:select|choose|pick)(?= (?:one|an? (?:option|number)|which|x+|[ab1])\\b|:)`,
        `${CLAUSE_START}${LEAD_IN}(?:paste|confirm|approve|send me|give me|point me) (?:${OBJECT}|and|or|back|to)`,
        '(?:and|then) (?:paste|send me|share) (?:back|the (?:output|results?|error|logs?) here|what you)',
        '(?:and|then) (?:paste|send me) the',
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
        "(?:i|we) (?:can't|cannot|can not|won't|am unable to) (?:proceed|continue|go (?:on|further|ahead))(?! until (?:it|they|the))",
        `i ${optional('still|just')}need (?:to know|${upTo(3)}(?:${CONSENT}|access|token|details|information))`,
      ),
    ),
  },
]

/** Wording that hands the reader a step or a choice. Beside a wait it may be only an aside, so the agent is asked. */
export const SOFT_ASKS: readonly Rule[] = [
  {
    id: 'your-call',
    pattern: phrase(
      anyOf(
        'your (?:call|choice|move|turn|decision|pick|preference)|up to you|over to you|ball is in your court',
        `(?:on|without|for|with) your ${optional('explicit')}(?:go|word|signal|ok|say-so|${CONSENT})`,
        "when(?:ever)? you(?:'re| are)(?: ready| done)?(?=[.!,¶]| to| -)|when(?:ever)? you(?: want|'d like)",
        `unless ${YOU_WANT}|ready for (?:you to|(?:your )?(?:feedback|manual|approval)|your merge)`,
      ),
    ),
  },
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
        "(?:i'm|i am|we're) (?:blocked|stuck)|before i can|i (?:don't|do not) have (?:permission|access|the credentials)",
        `(?:needs?|requires?) (?:an? )?(?:${PERSON} \\w+|(?:approval|sign-?off|decision)${CLAUSE_END})`,
      ),
    ),
    unless: NOTHING_ASKED,
  },
  {
    id: 'your-turn-to-try',
    pattern: phrase(
      anyOf(
        `${CLAUSE_START}${LEAD_IN}(?:go ahead and|give it (?:a|another) (?:try|go|shot|spin)|take your time|take a look)`,
        `${CLAUSE_START}${LEAD_IN}(?:try|retry) (?:it|again|now|that|this|the|[a-z]+ing)`,
        '(?:open|opened|up) for (?:you to|your review)',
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
        anyOf(DO_THIS, 'paste|send|share|provide|confirm|approve|pick|choose|decide|make sure|remember to'),
      OBJECT,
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
