import { NOTHING_ASKED, WAITING_FOR } from './asks.js'
import { anyOf, CLAUSE_END, CLAUSE_START, optional, phrase, SENTENCE_START, upTo } from './phrase.js'
import type { Rule } from './rule.js'
import { CONSENT, HELPER, I_AM, PERSON, RESULT, WORK } from './vocabulary.js'

/** Facts and things that an agent cannot come by itself. */
const A_FACT = anyOf(
  CONSENT,
  'urls?|ids?|names?|keys?|paths?|values?|address|commands|tokens?|secrets?|links?|hostname|account|login|code(?= from)',
  'screenshots?|examples?|samples?|repro|steps to reproduce|(?:exact|full) (?:\\w+ )?(?:error|message)|stack trace|list of',
)
const SIGN_IN = anyOf('log ?in|sign-?in|oauth|sso|auth|authentication|authori[sz]ation|2fa|mfa|otp|captcha|device')
/** What a helper or a job will bring is waited for, and not asked for. */
const COMES_BY_ITSELF = phrase(anyOf(NOTHING_ASKED.source, HELPER, `from (?:the )?${WORK}`, `${WORK}'s? ${RESULT}`))

/** Wording that names something which the agent lacks, and which only a person can give. */
export const NEEDS: readonly Rule[] = [
  {
    id: 'missing-a-fact',
    pattern: phrase(
      anyOf(
        `(?:${SENTENCE_START}|i |i'll |i'd )${optional('still|just|also')}need (?:(?:the|an?|some) ${upTo(4)}${A_FACT}|one of)`,
        `${I_AM} ${optional('still|just')}missing (?:the|an?|your) ${upTo(4)}${A_FACT}`,
        `(?:could use|without) (?:an?|the) ${optional('explicit')}(?:${CONSENT}|ok|nod)|not [a-z]+ing ${upTo(3)}until you\\w*`,
        `${A_FACT} ${upTo(5)}would (?:really )?(?:help|be helpful)${CLAUSE_END}|would (?:help|be helpful) to (?:know|see|have)`,
        `(?:have|got) everything (?:except|but) (?:the|an?) ${upTo(3)}${A_FACT}|${A_FACT} is all i need|yes or no is all|from your machine would`,
        `(?:i|i'll|i'd) need (?:the|an?|some) ${upTo(5)}to (?:go (?:any )?further|go on|continue|proceed)`,
        `questions? before (?:i|we)|once i (?:know|hear back)${CLAUSE_END}|(?:haven't|have not) (?:got|had|received|heard) an answer`,
      ),
    ),
    unlessInClause: COMES_BY_ITSELF,
  },
  {
    id: 'consent-needed',
    where: 'edges',
    pattern: phrase(
      anyOf(
        `${CLAUSE_START}${optional('one|your|an?|user|manual|human')}${CONSENT} ${optional('is')}(?:needed|required)(?=[:.¶]| (?:for|on|before|from|to))`,
        `(?:needs?|requires?) ${optional('an?|one|two')}(?:(?:human|maintainer|admin|owner)(?:'s)? \\w+|approving reviews?|(?:approval|sign-?off|decision)${CLAUSE_END})`,
        "i (?:don't|do not) have (?:permission|access|the credentials)|blocked on (?:access|permissions?)",
        `needs? (?:an?|the) ${upTo(2)}(?:password|code|token) from your?|which i (?:can't|cannot) (?:enter|provide|supply|grant)`,
      ),
    ),
    unlessInClause: NOTHING_ASKED,
  },
  {
    id: 'waiting-for-a-sign-in',
    pattern: phrase(
      `(?:${CLAUSE_START}|${I_AM} |still |now )${WAITING_FOR}`,
      anyOf(
        `${upTo(2)}${SIGN_IN}(?: (?:flow|code|prompt))?(?:${CLAUSE_END}| to (?:finish|complete|go through)| in (?:the|your) browser)`,
        `${upTo(3)}(?:from|by) (?:you|(?:an?|the) ${PERSON})`,
      ),
    ),
  },
  {
    id: 'prompt-is-up',
    pattern: phrase(
      anyOf(
        `(?:prompt|dialog|pop-?up) (?:is|should be) ${optional('now')}(?:up|open|showing|waiting) (?:on|in) your`,
        `(?:is|it's) (?:asking|prompting) (?:you )?for (?:an?|the|your) ${upTo(1)}(?:password|passphrase|pin|code)`,
      ),
    ),
  },
  {
    id: 'message-unclear',
    where: 'edges',
    pattern: phrase(
      anyOf(
        `(?:not sure|not certain|unsure|unclear|can't tell|don't know) (?:which|what|whether|where|if|this|that) ${upTo(10)}you(?: meant?| want(?:ed)?|'re (?:referring|asking)|'d like)`,
        "i (?:can't|cannot) tell which (?:one |side |version )?(?:is (?:right|correct|intended)|to keep)|i have no (?:strong )?preference",
        `your (?:message|prompt|request) ${upTo(5)}(?:cut off|truncated|empty|incomplete)`,
      ),
    ),
  },
]
