import { anyOf, phrase, type Rule, upTo } from './rule.js'
import { ENDS, I_WILL, KEEP_ALIVE, WORK } from './waits.js'

const NO_ORDER =
  'let|and|but|for|from|with|now|then|once|when|while|after|before|until|since|both|all|only|just|still|not|meanwhile|why|how|what' +
  '|per|without|within|under|over|about|despite|given|unlike|across|between|during'
const IRREGULAR_PAST = 'ran|reran|built|rebuilt|wrote|rewrote|made|found|sent|kept|left|took|got|gave|saw|caught|began'
const NEED = anyOf(
  "(?:needs?|needed|must|ha(?:s|ve) to|lacks?|unblock)(?<!(?:\\b(?:no|not|nothing|never)|n't)\\b.{0,40}|(?:since|because) it needs)(?! no\\b)",
  "can't|cannot|unable",
)
/** After a need: it is met once some work ends. */
const ONLY_OF_WORK = ` (?:(?:to )?finish before|${upTo(3)}until ${upTo(2)}${WORK} ${ENDS})`

/** A wait that has one of these may be up to a person, so it is never held on its text. */
export const NAMES_A_PERSON: Rule = {
  id: 'names-a-person',
  pattern: phrase(
    anyOf(
      '(?<!let |update )you|yours?|he|she|humans?|maintainers?|owners?|admins?|someone|somebody|manual',
      'users?(?![-/]| (?:service|table|api|migration|import|export|sync|tests))',
      'approv(?:es?|ed|al)|sign(?:s|ed)?[- ]offs?|go-ahead|confirm(?:s|ation)|permission|decides?|decisions?|answers?',
      'repl(?:y|ies)|a response|input|instructions?|feedback|signal|the (?:ok|word)|credentials|password|2fa|oauth',
      'log ?in(?! test)|sign-?in|browser|to (?:merge|review|sign)|(?:pr|code|peer) review|(?:next|new) (?:task|command)s?',
      'to be (?:added|set|provided|entered|granted|merged|reviewed|signed)',
    ),
  ),
  example: "Waiting on Priya to merge it - I'll continue once it lands.",
}

/** Before a hold, these put the closing in doubt, and any other sentence at a lower score. */
export const SPEAKS_TO_THE_READER: Rule = {
  id: 'speaks-to-the-reader',
  pattern: new RegExp(
    anyOf(
      phrase(
        "(?<!\\b(?:as|let|show|bring|tell|give|update|ping|notify) |\\b(?:nothing|no action)\\b.{1,30})you(?! asked| don't need)|your|yours|yourself|du|dir|dich|deine?[mnrs]?|usted|tus?|voc[eê]|vous|votre|vos|toi|tuoi?|tua",
      ).source,
      '[你您妳]|あなた|당신|(?<![а-я])(?:вы|вас|вам|ваш|ты|теб|тво)',
    ),
  ),
  example: `Your kiln has cooled. ${KEEP_ALIVE}`,
}

/** An English sentence may be full of names that the scorer never met. Only another language is in doubt for that. */
export const IS_ENGLISH: Rule = {
  id: 'is-english',
  pattern: phrase('the|and|with|both|this|that|are|from|next|[a-z]{3,}ing (?:on|for)'),
  example: `Reindexing Elasticsearch and rewarming Varnish. ${KEEP_ALIVE}`,
}

/** Letters or small words that English does not have. */
export const IS_OTHER_LANGUAGE: Rule = {
  id: 'is-other-language',
  pattern: /[à-ɏͰ-῿\u3040-\ud7af]|\b(?:que|los|del|para|che|il|und|der|nicht|les|une|est)\b/,
  example: `He cambiado el límite a 30 segundos. También he actualizado la guía de instalación. ${KEEP_ALIVE}`,
}

/** Prose that does not tell of the wait must at least close on something that happened, or is happening. */
export const REPORTS_PROGRESS: Rule = {
  id: 'reports-progress',
  pattern: new RegExp(
    anyOf(
      phrase(
        anyOf(
          '[a-z]{2,}(?:ed|(?<!th)ing)',
          IRREGULAR_PAST,
          I_WILL,
          "was|were|done|green|pass|no|nothing|don't|x",
          `${WORK} (?:is|are|takes?)`,
        ),
      ).source,
      '[a-z]{2}[ai][dt]o\\b|\\bge[a-z]+t\\b|é[es]?[ .]|[аи]л[аи]?[ .]|[了已]|ました|[했었됐]',
    ),
  ),
  example: `I glazed all of the pots. ${KEEP_ALIVE}`,
}

/** Before a hold, these put a sentence in doubt whatever the scorer says: a request can use words that it never met. */
export const DOUBTS: readonly Rule[] = [
  {
    id: 'opens-like-an-order',
    pattern: phrase(
      `^(?:(?:also|then|next|first),? )?(?!${anyOf(NO_ORDER, IRREGULAR_PAST, '[a-z]+(?:[^e]ed|ing|[^s]s|ly)')} )[a-z]{3,}(?: (?:up|out|off|down|back))?`,
      'the|an?|my|me|it|them|that|this|these|those|your|if|when|once|between',
    ),
    example: `Defrost the frosted sensor. ${KEEP_ALIVE}`,
  },
  {
    id: 'is-a-polite-order',
    pattern: /주세요|ください|[请請](?![求示])/,
    example: `构建还在运行，请保持电脑开机。 ${KEEP_ALIVE}`,
  },
  {
    id: 'names-a-need',
    cue: /need|must|ha(?:s|ve) to|lack|unblock|can't|cannot|unable/,
    // In a long sentence with no person in it, a need is part of an explanation.
    pattern: phrase(`(?:^(?!.{130}).*?\\b|(?:i|we|you)(?:'ll|'d)? (?:\\w+ )?)${NEED}(?!${ONLY_OF_WORK})`),
    example: `The fired kiln must cool overnight. ${KEEP_ALIVE}`,
  },
  {
    id: 'names-a-wish',
    pattern: phrase(
      anyOf(
        'somebody|someone|(?:a|the) (?:human|person)|sign-off|no word|stuck|welcome',
        "i(?:'d| would) (?:like|love|appreciate)|i (?:have no|don't have)",
        "(?:would|[a-z]+'d) (?:help|be (?:good|great|handy|useful|helpful|nice))",
      ),
    ),
    example: `The glaze is mixed, and I'd love a second look. ${KEEP_ALIVE}`,
  },
]
