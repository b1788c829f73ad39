import { anyOf, CLAUSE_END, CLAUSE_START, optional, phrase, SENTENCE_START, upTo } from './phrase.js'
import type { Rule } from './rule.js'
import { CONSENT, DO_THIS, I_WILL, ONCE, PERSON, YOU_WANT } from './vocabulary.js'

const TELL_ME = anyOf('let (?:me|us) know|tell me|lmk|ping me|show me|give me a shout|holler')
const WAITING_FOR = anyOf(
  '(?:wait|waiting|waits|standing by|holding|paused|pausing|blocked) (?:here |now |off )?(?:on|for)',
  'awaiting|await|pending',
)
const OBJECT = anyOf('the|a|an|it|this|that|these|those|them|your|me|one|which|whether|what|x+')
const LEAD_IN = optional('now|then|so|just|next|first|and|or|but')
const COURTESY = phrase(
  anyOf(
    'anything else|something else|any(?:thing)? (?:other|further|more)|(?:any|have|further|more) questions',
    'need (?:anything|any help|help|more)|(?:run into|hit|see|notice|spot|encounter) (?:any|anything|something)',
    "(?:like|want|need) (?:me to make )?any (?:changes|adjustments|tweaks)|anything(?:'s| is| looks| seems| comes)",
  ),
)
const NOTHING_ASKED = phrase(
  anyOf(
    "nothing|no (?:action|input|need|decision|approval)s?|(?:don't|do not|won't|not) (?:need|have to|waiting)|no longer",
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
        `${CLAUSE_START}${LEAD_IN}(?:want me to|shall (?:i|we)|should i|may i|do you want|would you)`,
        '(?:do|would) you (?:like|prefer|rather|want) (?:me|us) to',
      ),
    ),
  },
  {
    id: 'tell-me',
    where: 'anywhere',
    pattern: phrase(
      anyOf('let (?:me|us) know|lmk|ping me', `(?:${CLAUSE_START}|(?:and|then|just|or|please|you) )tell me`) +
        '(?! (?:if|should)\\b)',
    ),
    unless: COURTESY,
  },
  {
    id: 'please',
    where: 'anywhere',
    pattern: phrase(`(?:please|kindly)(?! (?:note|be aware|keep in mind|see|wait|stand by|hold|bear|let me know if))`),
  },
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
        "you(?:'ve| have)? (?:confirm(?:ed)?|approved?|say (?:so|go|the word|yes)|tell me|sign(?:ed)? off|decided?)",
        "you(?:'ve| have)? (?:give|given|send|sent) (?:me|the)|you (?:reply|answer|respond|agree)",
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
        `needs? ${upTo(5)}from you`,
        `(?:needs?|requires?|needing|without) your ${optional('explicit')}(?:${CONSENT}|call|go|ok|okay|help|attention)`,
        `(?:questions?|decisions?|choice) for you|${SENTENCE_START}(?:user |manual )?action (?:required|needed)`,
      ),
    ),
    unless: NOTHING_ASKED,
  },
  {
    id: 'reply-with',
    pattern: phrase(
      `${CLAUSE_START}${LEAD_IN}` +
        anyOf(
          '(?:reply|respond|answer) (?:with|yes|x+)|(?:say|type) (?:x+|yes|go)|(?:select|choose|pick)(?= (?:one|an?|which)\\b|:)',
          `(?:paste|confirm|approve|send me|give me|point me) ${OBJECT}`,
        ) +
        '|(?:and|then) (?:paste|send me|report) (?:back|the output|the results?|what you)',
    ),
  },
]

/** Wording that hands the reader a step or a choice. Beside a wait it may be only an aside, so the agent is asked. */
export const SOFT_ASKS: readonly Rule[] = [
  { id: 'tell-me-if', pattern: phrase(TELL_ME, 'if'), unless: COURTESY },
  {
    id: 'your-call',
    pattern: phrase(
      anyOf(
        'your (?:call|choice|move|turn|decision|pick|preference)|up to you|over to you|ball is in your court',
        'say the word|just say|say so|on your (?:go|word|signal|ok|say-so)|give (?:me )?the (?:word|go-ahead|go)',
        "when(?:ever)? you(?:'re| are)(?: ready| done)?(?=[.!,¶]| to| -)|when(?:ever)? you want(?: it| me)?",
      ),
    ),
  },
  {
    id: 'if-you-want',
    pattern: phrase(
      anyOf(
        `if (?:${YOU_WANT}|you like),? ${upTo(20)}(?:i can|i could|${I_WILL}|i'd|we can)`,
        `(?:i can|i could|happy to|we can) ${upTo(24)}if (?:${YOU_WANT}|you like|useful|helpful|wanted)`,
        `(?:if|unless|whether) ${YOU_WANT} me to`,
      ),
    ),
    unless: COURTESY,
  },
  {
    id: 'you-must',
    pattern: phrase(
      anyOf(
        `you(?:'ll| will|'d)? ${optional('still|also|just|now|first')}(?:need to|have to|must)`,
        `only you can|(?:on|from) your (?:end|side)|${CLAUSE_START}(?:can|could) you|needs? you`,
      ),
    ),
    unless: NOTHING_ASKED,
  },
  {
    id: 'cannot-go-on',
    where: 'edges',
    pattern: phrase(
      anyOf(
        "(?:i|we) (?:can't|cannot|can not|won't|am unable to) (?:proceed|continue|go (?:on|further|ahead))",
        `(?:i'm|i am|we're) (?:blocked|stuck)|before i (?:proceed|continue|go ahead|start|can)`,
        `i ${optional('still|just')}need (?:to know|${upTo(3)}(?:${CONSENT}|access|token|details|information))`,
        `(?:needs?|requires?) ${optional('an?')}(?:${PERSON} )?(?:approval|sign-?off|decision)${CLAUSE_END}`,
      ),
    ),
  },
  {
    id: 'your-turn-to-try',
    pattern: phrase(
      anyOf(
        `${CLAUSE_START}${LEAD_IN}(?:go ahead and|give it (?:a|another) (?:try|go|shot|spin)|take your time|take a look)`,
        `${CLAUSE_START}${LEAD_IN}(?:try|retry) (?:it|again|now|that|this|the|[a-z]+ing)`,
        `(?:open|opened|up) for (?:you to|your review)`,
      ),
    ),
  },
  {
    id: 'then-i-will',
    pattern: phrase(
      `${CLAUSE_START}${LEAD_IN}(?:${DO_THIS}|drop|share|send|provide) ${OBJECT}`,
      `${upTo(20)}(?:and|then) (?:${I_WILL}|i can)`,
    ),
  },
  {
    id: 'choices',
    pattern: phrase(
      anyOf(
        `${CLAUSE_START}(?:your |the |\\w+ )?(?:options|choices)(?: are)?(?=:?¶)|option [ab12](?=[:)]| -| \\()`,
        'which(?:ever)? (?:one |option |approach )?(?:do |would )?you',
      ),
    ),
  },
]

/** Steps that are put to the reader in a report. They ask for no answer, but a hold would keep them from being read. */
export const INSTRUCTIONS: readonly Rule[] = [
  {
    id: 'instruction',
    where: 'anywhere',
    pattern: phrase(
      `(?:${SENTENCE_START}|(?<=meanwhile, |meantime, ))${LEAD_IN}(?:${DO_THIS}|paste|send|share|provide|confirm|approve|pick|choose)`,
      OBJECT,
    ),
  },
]

/** Words that show a question to be meant for the reader. */
export const TO_THE_READER = phrase(
  anyOf(
    'you|your|yours|want|prefer|preferences?|thoughts|agree|proceed|continue|go ahead|approved?|confirm|(?:ok|okay)',
    '(?:should|shall|can|may|do) (?:i|we)|(?:sounds?|looks?|seems?) (?:good|right|reasonable)|makes? sense|ready (?:to|for)',
    `${CLAUSE_START}(?:or )?(?:which|any|anything)`,
  ),
)
