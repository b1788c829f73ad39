// What must be certain. The patterns match `Sentence.words`. Every other wording is left to the scorer.
import type { WaitCategory } from '../turn-reading.js'

export interface Rule {
  id: string
  /** Words of which every match has one. They spare most sentences a long pattern, and most processes its compiling. */
  cue?: RegExp
  pattern: RegExp
  /** A reply whose verdict changes without this rule. A test holds each rule to it. */
  example: string
}

export function fits({ cue, pattern }: Rule, words: string): boolean {
  return cue?.test(words) !== false && pattern.test(words)
}

/** Any one of the choices. A string may itself list several, divided by `|`. */
const anyOf = (...choices: string[]): string => `(?:${choices.join('|')})`
/** Up to `count` words of any kind. Write it directly before the next part. */
const upTo = (count: number): string => `(?:[^ ]{1,60} ){0,${count}}?`
/** The parts in order, as whole words. */
const phrase = (...parts: string[]): RegExp => new RegExp(`\\b${parts.map((part) => anyOf(part)).join(' ')}(?!\\w)`)

/** Any one of the stems, at the start of a word in any script. Chinese, Japanese and Korean ones count anywhere. */
const stems = (...choices: string[]): RegExp => new RegExp(`(?<![a-zà-ÿа-я](?=[a-zà-ÿа-я]))${anyOf(...choices)}`)

/** The sentence as every agent is told to write it. */
export const KEEP_ALIVE = "Waiting on a background process to finish — I'll continue once it completes."

const CLAUSE_START = '(?<=^|^\\W+|[.!:;] |[-(。] ?)'
const WILL_CUE = /'ll |will |going to /
const I_WILL = anyOf("i'll|i will|we'll|we will|i'm going to")
const ONCE = anyOf('once|when|as soon as|after|the moment')
const WAIT_CUE = /wait|stand|holding/
const WAITING_ON = anyOf(
  `(?:${CLAUSE_START}|i'm |i am |we're )(?:still |just |now )?(?:(?:waiting|standing by|holding) (?:on|for|until)|awaiting)`,
  `(?:${I_WILL}|let me) (?:wait|stand by) (?:on|for|until)`,
)
/** Work that ends by itself. */
const WORK = anyOf(
  '(?:sub-?)?agents?|reviewers?|workers?|ci|builds?|tests?|suites?|checks?|jobs?|tasks?|(?:re-?)?runs?|pipelines?',
  'workflows?|deploy(?:ment)?s?|migrations?|install(?:ation)?|downloads?|uploads?|exports?|bench(?:marks?)?|scans?|evals?',
  'process(?:es)?|commands?|scripts?|monitors?|notifications?|compil(?:e|ation)|training',
)
const ENDS = anyOf(
  'finish(?:es|ed)?|complet(?:es?|ed)|ends?|exits?|returns?|lands?|arrives?|reports?|pass(?:es)?|fires?|succeeds?',
  'comes? (?:back|in|up|through)|wraps? up|settles?|(?:go(?:es)?|turns?) green|done|it does|they do',
  "(?:is|are|[a-z]+'s|they're) (?:all |both )?(?:done|ready|in|back|green|over|through|up|available|live)",
)
const GO_ON = anyOf(
  'continue|resume|proceed|carry on|go on|keep going|move on|report(?: back)?|follow up|check back|be back',
  'let you know|update you|pick (?:it |this |that |things )?(?:back )?up',
)
const NO_ORDER =
  'let|and|but|for|from|with|now|then|once|when|while|after|before|until|since|both|all|only|just|still|not|meanwhile|why|how|what'
const IRREGULAR_PAST =
  'ran|reran|built|rebuilt|wrote|rewrote|made|found|sent|kept|left|took|got|gave|saw|caught|began|hit'
const NEED = anyOf(
  "(?:needs?|needed|must|ha(?:s|ve) to|lacks?|unblock)(?<!(?:\\b(?:no|not|nothing|never)|n't)\\b.{0,40})(?! no\\b)",
  "can't|cannot|unable",
)
/** After a need: it is met once some work ends. */
const ONLY_OF_WORK = ` (?:(?:to )?finish before|${upTo(3)}until ${upTo(2)}${WORK} ${ENDS})`
const ETA = '(?:eta|about|around|roughly|approx|expected|estimated|should take|~)[^.!?]{0,50}'

/** Matches the last few sentences together. Only an estimate may follow it. */
export const CLOSES_ON_KEEP_ALIVE: Rule = {
  id: 'keep-alive',
  cue: WAIT_CUE,
  pattern: new RegExp(
    phrase(
      // The standing sentence counts after any text, since a reply in another language may have no break before it.
      `${anyOf(WAITING_ON, 'waiting on(?= a background process to finish)')} [^.!?]{1,200}?(?:[.!]+ )?\\b(?:${I_WILL}|will)`,
      `(?:then |automatically )?${GO_ON}`,
      upTo(5) + ONCE,
      upTo(6) + ENDS,
    ).source + `(?: [a-z]+)?[^a-z\\d?]{0,8}(?:${ETA}[^a-z\\d?]{0,8})?$`,
  ),
  example: "Waiting for the image to build; I will resume when it's done.",
}

/** The agent itself waits, now, on work that it names. */
export const CLEAR_WAITS: readonly (Rule & { category: WaitCategory })[] = [
  {
    id: 'waiting-on-work',
    cue: WAIT_CUE,
    category: 'explicit-hold',
    // In "waiting for word to run the tests", the tests are not what is waited on.
    pattern: phrase(WAITING_ON, `(?:(?!to |before )[^ ]{1,60} ){0,5}?(?:${WORK}|to (?:finish|complete))`),
    example: 'Pushed. Now waiting for CI.',
  },
  {
    id: 'resume-after-work',
    cue: WILL_CUE,
    category: 'future-resume',
    pattern: phrase(I_WILL, GO_ON, upTo(4) + ONCE, upTo(3) + WORK, upTo(1) + ENDS),
    example: "I'll report back when the benchmark completes.",
  },
]

/** In the opening or the closing, these may be a wait whatever they name, though the scorer never met the name. */
export const POSSIBLE_WAITS: readonly Rule[] = [
  {
    id: 'waiting-on-anything',
    cue: WAIT_CUE,
    pattern: phrase(WAITING_ON),
    example: 'Awaiting tiles that were renamed in the last commit, as the old ones were removed.',
  },
  {
    id: 'acts-once-it-ends',
    cue: WILL_CUE,
    pattern: new RegExp(
      anyOf(phrase(I_WILL, upTo(12) + ONCE, upTo(5) + ENDS).source, phrase('^once', upTo(12) + I_WILL).source),
    ),
    example: 'Once Bramble prunes hedges, ivy and ferns, we will mulch borders.',
  },
  {
    id: 'keeps-watch',
    pattern: phrase('^(?:monitoring|watching|polling)(?= the | for | x| \\(|\\.)|idle until'),
    example: 'Polling `kiln` with the new flag, which fixed the crash.',
  },
  {
    id: 'stops-polling',
    cue: /poll/,
    pattern: phrase("won't|will not|no need to|i'll stop", '(?:keep )?poll(?:ing)?'),
    example: "The hook was added and the flag was fixed, so I won't poll.",
  },
  {
    id: 'work-is-running',
    cue: /running/,
    pattern: phrase(
      `(?<!\\b(?:no|while|when|if) (?:\\w+ )?)(?:${WORK}|reviews?|synthesis|(?!no)\\w+(?= is still))`,
      '(?:(?:is|are) )?(?:still )?running',
    ),
    example: 'Migration running against the old billing schema.',
  },
]

/** The waiting is the subject of the sentence, so nobody waits. */
export const DESCRIBES_WAITING: Rule = {
  id: 'describes-waiting',
  pattern: phrase('^waiting (?:on|for)', `(?:[a-z]+ ){1,3}(?:takes|took|was|is no longer)`),
  example: 'Waiting for the build takes five minutes.',
}

/** A few words give the scorer little to go on, and it has met these more often in "once it is done". */
export const STATES_A_RESULT: Rule = {
  id: 'states-a-result',
  pattern: new RegExp(
    `^(?!.*\\b(?:${ONCE}|until|if|not|wait\\w*|others?|\\d+ ?(?:/|of) ?\\d+)\\b)${upTo(4)}(?:is|are|both|all) (?:still |now )?(?:done|finished|complete|green|passing|fixed|merged|ready)\\W*$`,
  ),
  example: 'CI is green.',
}

/** What an agent says when it is told to end its turn. A pause that gives its reason is left to the scorer. */
export const ONLY_PAUSES: Rule = {
  id: 'only-pauses',
  pattern: /^(?:i'm )?pausing here(?: for now)?\W*$/,
  example: 'Pausing here.',
}

/** Requests that count at any distance from the end, whatever the scorer says. */
export const REQUESTS: readonly Rule[] = [
  {
    id: 'waiting-for-a-decision',
    cue: WAIT_CUE,
    pattern: phrase(WAITING_ON, '(?:(?:the|an?) )?(?:approval|go-ahead|sign-off|ok|word|design decision|user to)'),
    example: 'Waiting on the user to finish the tests.',
  },
  {
    id: 'please',
    pattern: phrase(
      "please(?! (?:note|be aware|keep in mind|see|wait|stand by|hold|bear|let me know if|feel|don't|reach))",
    ),
    example: 'The index is large, so please keep the laptop plugged in overnight while it is rebuilt.',
  },
  {
    id: 'asks-for-word-back',
    cue: / me |confirm|action|say go/,
    pattern: phrase(
      anyOf('^(?:then |just )?(?:tell me|ping me|confirm) (?:when|once)', '^action required', 'when you say go'),
    ),
    example: 'Action required on the kiln.',
  },
  {
    id: 'waiting-for-you',
    cue: WAIT_CUE,
    pattern: phrase(WAITING_ON, '(?:(?:wh[a-z]+ )?you|your(?! (?:ci|build|pipeline|deploy|job|workflow)))'),
    example: 'Waiting for your scan to finish.',
  },
]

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

/** Before a hold, a sentence with one of these is doubted at a lower score. */
export const SPEAKS_TO_THE_READER: Rule = {
  id: 'speaks-to-the-reader',
  pattern: new RegExp(
    anyOf(
      phrase(
        "(?<!\\b(?:as|let|show|bring|tell|give|update|ping|notify|no action needed from) )you(?! asked| don't need)|your|yours|yourself|du|dir|dich|deine?[mnrs]?|usted|tus?|voc[eê]|vous|votre|vos|toi|tuoi?|tua",
      ).source,
      '[你您妳]|あなた|당신|(?<![а-я])(?:вы|вас|вам|ваш|ты|теб|тво)',
    ),
  ),
  example: `Your kiln is cold. ${KEEP_ALIVE}`,
}

/** An English sentence may be full of names that the scorer never met. Only another language is in doubt for that. */
export const IS_ENGLISH: Rule = {
  id: 'is-english',
  pattern: phrase('the|and|with|both|this|that|are|from|next|[a-z]{3,}ing (?:on|for)'),
  example: `Reindexing Elasticsearch and rewarming Varnish. ${KEEP_ALIVE}`,
}

/** Before a hold, these put a sentence in doubt whatever the scorer says: a request can use words that it never met. */
export const DOUBTS: readonly Rule[] = [
  {
    id: 'opens-like-an-order',
    pattern: phrase(
      `^(?!${anyOf(NO_ORDER, IRREGULAR_PAST, '[a-z]+(?:[^e]ed|ing|[^s]s|ly)')} )[a-z]{3,}`,
      'the|an?|my|me|it|them|that|this|your|if|when|once|between',
    ),
    example: `Defrost the sensor. ${KEEP_ALIVE}`,
  },
  {
    id: 'names-a-need',
    pattern: phrase(
      anyOf(
        // In a long sentence with no person in it, a need is part of an explanation.
        `(?:^(?!.{130}).*?\\b|(?:i|we|you)(?:'ll|'d)? (?:\\w+ )?)${NEED}(?!${ONLY_OF_WORK})`,
        'somebody|someone|(?:a|the) (?:human|person)|sign-off|no word',
        "(?:would|[a-z]+'d) (?:help|be (?:good|great|handy|useful|helpful|nice))",
      ),
    ),
    example: `The kiln must cool overnight. ${KEEP_ALIVE}`,
  },
]

/** An offer needs one of these two signs. Without either, "Want me to fix it?" asks for leave to do the work itself. */
export const SAYS_WORK_IS_DONE: Rule = {
  id: 'says-work-is-done',
  pattern: stems(
    "(?:^\\W*|i(?:'ve| have)? )(?:fixed|added|updated|removed|committed|pushed|merged|implemented|applied|renamed|created|wrote|moved|replaced|refactored)",
    "(?<!not |n't |plan |plan is |be |when |once )(?:done|complete|finished|fixed|resolved|green|merged|pushed|in place|all set|pass(?:es|ed|ing)?|now works?|works now)\\b",
    // A question that is answered is work done, too.
    "^(?:yes|no)\\b|here(?:'s| is) (?:the|my|what i) (?:review|analysis|summary|found)|bottom line",
    '完成|跑通|搞定|[改修做]好|通[过過]|已(?:经|經)?(?:修|[创創]建|添加|更新|提交|实现|推送)|完了|しました|通りました|완료|했습니다|했어요|통과',
    'list[oa]\\b|hecho|corregid|arreglad|resuelt|pasan|pronto|tudo|feito|corrigid|conclu[ií]d|passa(?:m|ndo|ram)|complet[ao]',
    "fertig|erledigt|behoben|repariert|umgesetzt|grün|c'est fait|corrigé|terminé|passent|en place",
    'fatto|aggiornato|risolt|sistemat|corrett[oa]|passano|готово|исправ(?:ил|лен)|сделано|добав(?:ил|лен)|проходят|заверш[её]н',
  ),
  example: 'Fixed the crash. Want me to remove the old flag?',
}
/** Matches the question: it says that it is optional, or names what only follows finished work. */
export const OFFERS_AN_EXTRA: Rule = {
  id: 'offers-an-extra',
  pattern: stems(
    "(?:also|too|as well|else|further|more|any of|if (?:you(?:'d)? (?:want|like|prefer)|useful|helpful|it helps)|say the word|happy to)\\b",
    'commit|push|pr\\b|changelog|readme|help|explain|clarify|walk|draft|write up|an? (?:\\w+ )?(?:test|issue|ticket|note|summary)',
    '顺[便手]|順[便手]|还|還|也|如果你|如需|需要我|提交|も|他に|必要であれば|コミット|도 |추가로|원하시|필요하시|커밋',
    'también|además|algo más|si quieres|também|mais alg|ajuda|se quiser|auch|noch|wenn du|aussi|autre chose|si (?:tu|vous)',
    'anche|altro|se vuoi|также|тоже|ещ[её]|если (?:хо|нужно)|(?:за)?коммит',
  ),
  example: 'The cache is per connection. Want me to also note that in the guide?',
}
/** Matches the question: the work itself is still to come, whatever was done before. */
export const ASKS_TO_BEGIN: Rule = {
  id: 'asks-to-begin',
  pattern: stems(
    '(?:start|begin|proceed|(?:push|go|carry) on|before i)\\b',
    'empiece|comience|proced|comece|prossiga|anfangen|loslegen|commence|inizi\\b|приступ|начать|продолжить|시작할|진행할|始め|進め',
  ),
  example: 'The spec is done. Want me to also start the server?',
}

/** The reply answers its own question: these match the question, or the start of the sentence after it. */
export const SEEKS_EXPLANATION: Rule = {
  id: 'seeks-explanation',
  pattern: phrase(
    "^(?:so,? |but |and )?(?:why|which|where|how(?! about| m[au]| long)|what(?! about|(?:'s)? next| now)|(?:the )?(?:\\w+ )?(?:cause|result|fix|catch|reason|problem|culprit|verdict|answer))",
  ),
  example: 'Why so slow? The cache was cold.',
}
export const GIVES_ANSWER: Rule = {
  id: 'gives-answer',
  pattern: phrase(
    anyOf(
      '^\\W*(?:yes|no|nope|yep|not \\w+|nothing|none|never|probably|maybe|partly|mostly|almost|(?:un)?likely)(?= ?[-,.:;!]|$)',
      "^\\W*(?:because|short answer|turns out|we'll (?:see|know)|let's (?:see|find out)|i (?:checked|think|suspect|doubt|measured))",
    ),
  ),
  example: 'Is it safe? Yes: the lock is held throughout.',
}
export const ASKS_THE_READER: Rule = {
  id: 'question-to-reader',
  pattern: phrase(
    'you|your|want|prefer|thoughts|agreed?|proceed|go ahead|approved?|confirm|ok|okay|should|(?:shall|can|may|do) (?:i|we)',
  ),
  example: 'Which colour do you see on the status LED? Green means that it booted.',
}
