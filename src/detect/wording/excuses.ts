// Signs that wording which looks like a wait is none. The last two are spread into a rule.
import { anyOf, optional, phrase, upTo } from './phrase.js'
import { WORK } from './vocabulary.js'

const PAST = 'was|were|had been|used to|earlier|previously|leftover|stale'
const DENIED = "no longer|nothing (?:is|else is|'s)|no (?:\\w+ ){1,2}(?:is|are)"
/** A service is meant to stay up. "The app build" is no service. */
const SERVICE = `(?:servers?|localhost|port|daemon|containers?|app|services?)(?! (?:image|${WORK})\\b)`
const DESCRIPTION = anyOf(
  'every time|each time|whenever|e·g|instead of(?! poll)|would',
  'while (?:it|the|an?)(?= (?:\\w+ )?is )|, (?:it|the \\w+) (?!is |has )[a-z]+s (?:an?|the|to)',
)
const PROGRAM_DOES = `^(?:the|this|each|a) ${upTo(2)}(?:script|function|hook|handler|method|loop|code|client|command|worker|cli|tool) ${optional('now|then')}(?!is |has )[a-z]+s`
/** "Waiting for the lock takes a second" speaks of waiting, and does none. */
const WAITING_AS_SUBJECT =
  "^waiting (?:on|for) (?:(?!that|which|to |until|so |while|before|since|because|and )[\\w'-]+ ){1,4}(?:was|is|isn't|takes|took|adds|makes|made|causes|caused|would)"

export const ONLY_DESCRIBES = phrase(anyOf(PROGRAM_DOES, WAITING_AS_SUBJECT))

export const NOT_A_WAIT = {
  unless: phrase(anyOf(DESCRIPTION, ONLY_DESCRIBES.source)),
  unlessInClause: phrase(anyOf(PAST, DENIED)),
}

export const NOT_A_JOB = { ...NOT_A_WAIT, unlessInClause: phrase(anyOf(PAST, DENIED, SERVICE)) }
