import { LEAD_IN, NOTHING_ASKED, OBJECT } from './asks.js'
import { anyOf, CLAUSE_END, CLAUSE_START, optional, phrase, SENTENCE_START, upTo } from './phrase.js'
import type { Rule } from './rule.js'
import { CONSENT, DO_THIS, I_AM, I_WILL, PERSON, YOU_WANT } from './vocabulary.js'

const HALTING = anyOf('stopping|stopped|pausing|paused|holding(?: off)?|hold(?: off)?|wait|waiting')

/** Wording that hands the reader a choice or a step now, even if the agent also waits on work. */
export const HAND_OVERS: readonly Rule[] = [
  {
    id: 'your-call',
    pattern: phrase(
      anyOf(
        "your (?:call|choice|move|turn|decision|pick|preference)|up to you|over to you|ball(?:'s| is) in your court",
        'for you to (?:decide|choose|pick)|(?:move|step|call|choice|decision) (?:is )?yours|back to you (?:for|on)',
        `yours to (?:review|pick|choose|decide|make|call)|(?:things?|items?|tasks?|asks?|steps?) for you${CLAUSE_END}`,
        `depends on (?:whether|what|which|how) you|defer to you|(?:leave|leaving|left) ${upTo(5)}(?:to|with) you${CLAUSE_END}`,
        `i'd rather you|${SENTENCE_START}go(?: or |/)no-go|is an? (?:decision|call) for|your (?:review|merge|${CONSENT}) is (?:all (?:i|that)|the (?:only|last))`,
      ),
    ),
  },
  {
    id: 'speak-up',
    pattern: phrase(
      anyOf(
        `${CLAUSE_START}${LEAD_IN}(?:say|flag|shout|yell|speak up|correct me|stop me) ${optional('now|it')}(?:if|before)`,
        `${CLAUSE_START}${LEAD_IN}(?:point me|show me|walk me|remind me|help me|get back to me)`,
        '(?:thoughts|feedback|comments) (?:are |is )?welcome|hear (?:what|how|whether) you|matters (?:more |most )?to you',
        `(?:check|checking|confirm) with you|${SENTENCE_START}${optional('just')}(?:(?:checking|confirming) (?:before i|(?:that )?you)|mind [a-z]+ing)`,
        `if you(?:'re| are) (?:happy|ok|okay|fine|good|satisfied|comfortable) ${upTo(6)}(?:${I_WILL}|i can|we can)`,
        `if (?:it|this|that|the plan) (?:looks|sounds|seems) (?:right|good|ok|okay|fine)(?: to you)?, (?:${I_WILL}|i can) (?:start|proceed|go ahead|begin|implement)`,
      ),
    ),
  },
  {
    id: 'halted-for-you',
    pattern: phrase(
      anyOf(
        `${HALTING} ${optional('here')}(?:for ${upTo(3)}review(?<=(?:stop|paus)[^.¶]{1,60})|(?:so|so that|while|until) you|until i hear)`,
        `${CLAUSE_START}${optional(I_AM)}(?:stopping|stopped|pausing|paused) (?:here|there) (?:in case|rather than|before|to (?:check|ask|confirm))`,
        `(?:until|once|as soon as|after) ${upTo(3)}(?:plan|design|proposal|approach|spec) (?:is|has been|gets) (?:approved|confirmed|signed off)|not proceeding (?:until|without)`,
        `(?:rather not|won't|don't want to|not going to) ${upTo(6)}(?:unprompted|unasked|unilaterally|without (?:asking|checking with|being told))`,
      ),
    ),
  },
  {
    id: 'you-must',
    pattern: phrase(
      anyOf(
        `you(?:'ll| will)? ${optional('still|also|just|now|first')}(?:need to|have to|must)`,
        `only you can|(?:which|that) only (?:an?|the) ${upTo(1)}${PERSON} can|(?:on|from) your (?:end|side)|needs? you`,
        `(?:someone|somebody|an? (?:human|maintainer|admin|owner)) ${optional(`with ${upTo(2)}\\w+`)}(?:has to|needs to|must|will (?:have|need) to)`,
        `${DO_THIS} ${upTo(4)}yourself(?<!\\b(?:can|could|how to|(?<!you'll )want to) [^.¶]{1,60})`,
        `(?:has|have|needs?) to be [a-z]+ ${optional('from|in')}(?:by hand|manually|by you|outside (?:of )?the sandbox|an? (?:real|interactive) (?:terminal|shell))`,
        "(?:things?|steps?) (?:remains? )?(?:that )?i (?:can't|cannot) do",
      ),
    ),
    unlessInClause: NOTHING_ASKED,
  },
  {
    id: 'your-turn-to-try',
    pattern: phrase(
      anyOf(
        `${CLAUSE_START}${LEAD_IN}(?:go ahead and|give (?:it|that|x+) (?:a|another) (?:try|go|shot|spin|run|look)|take your time|(?:take|have) a look)`,
        `${CLAUSE_START}${LEAD_IN}(?:try|retry(?! (?:is|was|[a-z]+ing(?: now)?[.¶]))) (?:it|again|now|that|this|the|[a-z]+ing)`,
        '(?:open|opened|up) for (?:you to|your review)',
        `${SENTENCE_START}${LEAD_IN}(?:(?:reload|refresh|restart|retry|log in|sign in),? (?:and|then)|(?:hit|press) enter)`,
        `${SENTENCE_START}${LEAD_IN}${DO_THIS} ${upTo(12)}and (?:see|check) (?:if|whether)`,
      ),
    ),
  },
  {
    id: 'then-i-will',
    pattern: phrase(
      anyOf(
        `${CLAUSE_START}${LEAD_IN}(?:${DO_THIS}|drop|share|send|provide|describe) ${OBJECT} ${upTo(20)}(?:and|then)`,
        `${SENTENCE_START}${LEAD_IN}(?:restart|reload|reconnect|install|enable|unlock|launch|quit) ${upTo(20)}(?:and|then)`,
      ),
      `(?:${I_WILL}|i can|we can)`,
    ),
  },
  {
    id: 'choices',
    pattern: phrase(
      anyOf(
        `${CLAUSE_START}(?:your |the |two |three |some |a few )?options(?: are)?(?=:?¶)`,
        `${SENTENCE_START}option [b2](?=:| -| \\()|${SENTENCE_START}[([]?b[)\\]] \\w+`,
        '(?:things?|left|need|have|has) to decide|needs? a decision|(?:not sure|unsure) (?:whether|which|if) (?:to|i should|we should)',
        `which(?:ever)? (?:one |option |approach )?(?:do |would )?you|if ${YOU_WANT} ${upTo(12)}(?:say|shout|speak up)`,
      ),
    ),
  },
  { id: 'menu', pattern: /\[[a-z]\] [a-z][^[]{1,120}\[[a-z]\] [a-z]/g },
  {
    id: 'question-without-mark',
    pattern: phrase(
      SENTENCE_START +
        anyOf(
          `(?:ok|okay|good|safe) to (?:proceed|continue|go ahead)(?=¶)|(?:sounds?|looks?) good to you`,
          '(?:do|did|are|have|will) you|should we|(?:can|could) i|is (?:it|that|this) (?:ok|okay|fine|alright|what you)',
          '(?:what|which|where|how|who|when) (?:\\w+ ){0,2}(?:do|would|should|shall|did) (?:you|i)',
          '(?:open|remaining|outstanding) questions?(?=:?¶)',
        ),
    ),
    // One that has its mark is judged with what follows it, which may be its answer.
    unless: /\?$/g,
  },
]
