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
  'let|and|but|for|from|with|now|then|once|when|while|after|before|until|since|both|all|only|just|still|not|meanwhile|why|how|what' +
  '|per|without|within|under|over|about|despite|given|unlike|across|between|during'
const IRREGULAR_PAST = 'ran|reran|built|rebuilt|wrote|rewrote|made|found|sent|kept|left|took|got|gave|saw|caught|began'
const NEED = anyOf(
  "(?:needs?|needed|must|ha(?:s|ve) to|lacks?|unblock)(?<!(?:\\b(?:no|not|nothing|never)|n't)\\b.{0,40}|(?:since|because) it needs)(?! no\\b)",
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
    pattern: phrase(anyOf(WAITING_ON, '^waiting(?=\\W*$)')),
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
    id: 'counts-what-is-left',
    cue: /remaining|running/,
    pattern: phrase(
      anyOf(`\\d+ (?:${WORK} )?remaining(?= ?[(.]|$)`, '(?<=- |^)now running the', `last ${upTo(2)}running`),
    ),
    example: 'The schema review is back and the typo was fixed. 1 agent remaining (the renamed flags).',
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
  cue: /^waiting/,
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

/** Requests that count at any distance from the end, whatever the scorer says. */
export const REQUESTS: readonly Rule[] = [
  {
    id: 'waiting-for-a-decision',
    cue: /(?:wait|stand|holding).{1,25} (?:approval|go-|sign|ok|word|design|user)/,
    pattern: phrase(WAITING_ON, '(?:(?:the|an?) )?(?:approval|go-ahead|sign-off|ok|word|design decision|user to)'),
    example: 'Waiting for word on the build.',
  },
  {
    id: 'please',
    pattern: phrase(
      "please(?! (?:note|be aware|keep in mind|see|wait|stand by|hold|bear|let me know if|feel|don't|reach))",
    ),
    example: 'The index is large, so please keep the laptop plugged in overnight while it is rebuilt.',
  },
  {
    id: 'please-tell-me',
    cue: /세요|ください|[请請]/,
    // After a condition, it is a courtesy close.
    pattern:
      /^[^면ば場若如]*(?:(?:알려|말씀해|보내) ?주세요|(?<!なら、?)(?:教えて|お知らせ)ください|[请請](?:告[诉訴]|提供))/,
    example: '설정을 바꿨고 테스트도 모두 통과했습니다만 추가 수정사항을 알려주세요.',
  },
  {
    id: 'goes-on-once-told',
    cue: /[后後면]/,
    pattern:
      /(?:确认|確認|验收|驗收)(?:无误|無誤|没问题)?[后後].{0,4}(?:继续|繼續|开始|開始)|(?:완료되|끝나|마치시|완료하시)면 (?:알려|말씀해) ?주세요/,
    example: '第二批的三个页面已经改好，样式保持不变。验收无误后继续第三批的改造工作。',
  },
  {
    id: 'is-stuck',
    cue: /stuck|locked/,
    pattern: phrase(
      "i'm|i am|we're|we are",
      `(?:still |now )?(?:stuck|blocked|locked out)(?! (?:on|by|behind|until|waiting) ${upTo(4)}${WORK}\\b)`,
    ),
    example: 'An editor opened, and I am stuck in it.',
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
    cue: /(?:wait|stand|holding).{1,40}you/,
    pattern: phrase(WAITING_ON, '(?:(?:wh[a-z]+ )?you|your(?! (?:ci|build|pipeline|deploy|job|workflow)))'),
    example: 'Waiting for your scan to finish.',
  },
]

/** Where a clause can begin. A verb that stands there is an order. */
const ORDER_START = '(?<=^\\W*|[,:] |\\b(?:et|puis|y|e|poi|und|dann|then|now) | (?:и|или|затем) )'

/** Requests that count in the closing paragraphs. Further up, the same words describe a program or a plan. */
export const CLOSING_REQUESTS: readonly Rule[] = [
  {
    id: 'orders-an-answer',
    pattern: new RegExp(
      ORDER_START +
        anyOf(
          'confirme[rz]?|di[st](?:es)?-(?:le[- ])?moi|envoie|envoyez|rapporte|indique[z-]|réponds|répondez|choisis|conferma(?:re|mi)?|dimmi|indicami|scegli|rispondi',
          'confírm\\w+|dime|dígame|comparte|indícame|elige|me (?:diga|confirme|envie|mande|passe)|escolha|bestätige|(?:sag|schick|gib|nenn)e? mir|wähle',
          '(?:подтверди|укажи|скинь|пришли|выбери|ответь|напиши|скажи)(?:те)?|вы можете ответить',
        ) +
        '(?![a-zà-ÿа-я])(?!.* (?:si|se|wenn|falls|если) )',
    ),
    example: 'Le jeton est remplacé dans le fichier, confirme la valeur du champ.',
  },
  {
    id: 'awaits-an-answer',
    pattern: stems(
      'ready for (?:feedback|review) .{0,40}before|^after confirming,|^sounds? (?:right|good|ok)\\?',
      "(?:attendo|aspetto|j'attends|espero|aguardo|warte auf|жду) (?:\\S+ )?(?:confi?e?rm|bestätig|valid|répon|rispos|respu?o?e?st|antwort|подтвержд|ответ|тво|ваш)",
      '等[你您](?!回[来來]|有)|확인 ?필요 ?-|알려주(?:시)?면 (?!감사)',
    ),
    example: 'Il piano tocca tre file. Attendo conferma.',
  },
  {
    id: 'cannot-go-on',
    pattern: stems(
      'kann erst weiter|je ne peux (?:pas continuer|ni )|no puedo continuar|não (?:posso|consigo) continuar|non posso (?:continuare|procedere)',
      'не могу продолж|无法继续|無法繼續|続行できません|진행할 수 없',
    ),
    example: 'Ich kann erst weitermachen, wenn die Beschreibung vorliegt.',
  },
]

/** After work that is done, these ask for nothing: go and try it, it is ready for its next use, tell me if it fails. */
export const INVITES_TO_USE_IT: Rule = {
  id: 'invites-to-use-it',
  pattern: stems(
    '^\\W*(?:now |just )?(?:try|reload|refresh)\\b|(?:^|is )ready for (?!you\\b|your|approval|feedback|sign)',
    '^if [^,]{0,80}\\b(?:happens|fails|breaks|persists|errors?|issues?|problems?|mismatch\\w*)\\b.{0,40} let me know',
    '试试|試試|刷新|(?:確認|試)してみて|再試行|보세요|попробуйте|можете|prueba|probá|ahora p[ou]e?d[eé]s|tente|essaye|probier|prova\\b',
  ),
  example: 'Fixed the import. Try running it again.',
}
/** Unless the agent wants to hear how it went. */
export const WANTS_WORD_BACK: Rule = {
  id: 'wants-word-back',
  pattern: stems(
    "^(?!if ).*(?:let me know|i'll)|(?:tell|send|show|give) me|paste|share|report",
    '告[诉訴]|[给給]我|[发發]我|[贴貼]|反[馈饋]|回[报報]|教えて|知らせ|共有|알려|말씀|보내|сообщ|напиш|пришл|присл|скаж',
    'dime|d[ií]game|av[ií]s|cu[eé]nta|compart|me (?:diga|fal|cont|mand)|di[st](?:es)?-moi|sag(?:en)?\\b|bescheid|dimmi|fammi sapere',
  ),
  example: 'Fixed the import. Try it again and paste what it prints.',
}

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

// An offer needs one of the next four signs, and the four after them speak against it.

/** Matches the first sentences, or the one before the question. To have looked into something is not to have done it. */
export const SAYS_WORK_IS_DONE: Rule = {
  id: 'says-work-is-done',
  pattern: stems(
    "(?:^\\W*|\\bi(?:'ve| have)? )(?:fixed|added|updated|removed|deleted|committed|pushed|merged|implemented|applied|renamed|created|wrote|moved|replaced|refactored|changed|patched)",
    "(?<!(?:not|n't|be|when|once|plan|diagnosis|analysis|audit|review)(?: is)? )(?:done|complete[d.!]|finished|fixed|resolved|green|merged|pushed|in place|all set|pass(?:es|ed|ing)|(?:tests|checks) pass|now works?|works now)",
    '完成|跑通|搞定|[改修做]好|通[过過]|已(?:经|經)?(?:修|[创創]建|添加|更新|提交|实现|推送)',
    '完了|済み|(?:修正|追加|実装|更新|変更|作成|生成|対応|削除)しました|通りました|완료|성공|통과|(?:수정|추가|구현|변경|반영)했',
    'listo\\b|hecho|corregid|arreglad|resuelt|implementad|pasan|pronto\\b|feito|corrigid|conclu[ií]d|passa(?:m|ndo|ram)|complet(?:[ao]\\b|ad)',
    "fertig|erledigt|behoben|repariert|umgesetzt|grün|c'est fait|corrigé|terminé|implémenté|passent|en place",
    'fatto|aggiornato|risolt|sistemat|ho corrett|passano|готово|исправ(?:ил|лен)|реализова(?:л|н)|сделано|выполн(?:ил|ен)|добав(?:ил|лен)|проходят|заверш[её]н',
  ),
  example: 'Fixed the crash. Want me to remove the old flag?',
}
/** Matches the question: it calls the work additional. */
export const OFFERS_AN_EXTRA: Rule = {
  id: 'offers-an-extra',
  pattern: stems(
    "(?:also|too|as well|else|further|additional|any (?:other|more|of)|while (?:i'm|we're) at it)\\b",
    '顺[便手]|順[便手]|[还還也]可以|[还還]需要|其他|任何|他に|ほかに|さらに|ついでに|も(?:追加|更新|対応|作成)|추가로|부분도|다른',
    'también|además|algo más|otras|também|mais alg|outras|auch|noch (?:etwas|ein)|aussi|autre chose|anche|altro',
    'также|тоже|дополнительны|ещ[её]|друг(?:ой|их|ие|ую)',
  ),
  example: 'The cache is per connection. Want me to also fix the guide?',
}
/** Matches the question: it says that it is optional, or offers only to look, explain or write up. */
export const ONLY_IF_WANTED: Rule = {
  id: 'only-if-wanted',
  pattern: stems(
    "if (?:you(?:'d)? (?:want|like|prefer)|useful|helpful|it helps)|say the word|happy to|unless you|(?:any|some)thing else",
    'to (?:\\w+ly )?(?:check|verify|compute|plot|trace|open|show|explain|walk|pull up|go deeper|look at (?!\\w+ing|it)|write (?:th\\w+|it) up|add (?:this|it|that) as)',
    '如果[你您]|若|如需|需要的话|[你您]要的话|展开|解释|讲解|必要(?:なら|であれば|があれば)|[要希]望が?あれば|よければ|원하시|필요하(?:시|면)',
    'si (?:quieres|querés|lo deseas|te sirve)|se (?:você )?quiser|(?:wenn|falls) (?:du|sie)|bei bedarf|si (?:tu|vous)|se vuoi|если (?:хо|нужно)',
  ),
  example: 'I recommend the second library, and you should avoid the first. If you want, I can draw a diagram.',
}
/** Matches the question: it names what only follows finished work or an answer. */
export const LEAVES_IT_OPTIONAL: Rule = {
  id: 'leaves-it-optional',
  pattern: stems(
    'optional|any (?:adjust|change|specific)|commit|push|pr\\b|changelog|follow-up|explain|clarif|walk|show|suggest|help',
    'an? (?:\\w+ )?(?:test|issue|ticket|todo|bug|note|summary|section|column|plot|chart)\\b|add an?\\b',
    '提交|查看|コミット|커밋|푸시|a[yj]ud|aide|aiut|помо[гч]|(?:за)?коммит',
  ),
  example: 'The cache is per connection. Want me to file a ticket?',
}
/** Matches the first sentence: the user has named a fault, so the question is about mending it. */
export const TAKES_THE_POINT: Rule = {
  id: 'takes-the-point',
  pattern:
    /^\W*(?:good (?:point|instinct|catch|call)|you're (?:absolutely )?right|agreed|understood|found|that error)\b/,
  example: "You're right, I recommend the other store. If you want, I can move it there.",
}
/** Matches the question: the work itself is still to come, whatever was done before. */
export const ASKS_TO_BEGIN: Rule = {
  id: 'asks-to-begin',
  pattern: stems(
    '(?:start|begin|proceed|go ahead\\?|^which|^what(?!.* (?:next|else))|(?:push|go|carry) on|kick (?:\\w+ )?off|before i)(?!\\w)',
    'empiece|empecemos|en qué|comience|proced|comece|prossiga|anfangen|loslegen|commence|inizi\\b|приступ|начать|продолж(?:а|ить)|시작할|진행할|始め|進め',
  ),
  example: 'The spec is done. Want me to also start the server?',
}
/** Matches the question: it names the change that was wanted, unless it calls that an extra. */
export const ASKS_TO_MAKE_THE_CHANGE: Rule = {
  id: 'asks-to-make-the-change',
  pattern: stems(
    '(?:to|can|could|i|and|or) (?:just |now )?(?:fix|patch|apply|implement|change|correct|refactor|rewrite|switch|wire|set (?:\\w+ )?up|force-push|overwrite|revert|reset|make (?:th\\w+|it|either|both))\\b',
    '修[复復改正]|实现|實現|改成|你改|実装|適用|直し|수정|구현|적용|고쳐',
    'implement(?:e|i\\b|ier)|arregl|corr[ie][gj]|corr[ie]gg|apli(?:c|qu)|appli(?:c|qu)|implément|cambi|beheb|umsetz|änder|исправ|реализ|примен|внес',
  ),
  example: 'The key is read twice. If you want, I can fix it.',
}
/** Matches any other sentence: the reply is a diagnosis, a proposal or an obstacle, so the question asks for leave to act on it. */
export const PROPOSES_WORK: Rule = {
  id: 'proposes-work',
  pattern: stems(
    "(?:my|i(?:'d| would)?) (?:recommend|suggest|propos)|recommendation|(?:fix|solution) (?:is|would)|to fix (?:it|this)|(?:problem|issue|cause) is",
    "(?:was|were|is) (?:rejected|denied|refused)|(?:is|are|still) failing|i (?:couldn't|was unable)",
    '[建提]议|问题(?:是|在)|原因は|提案|おすすめ|원인은|제안|추천',
    'recom(?:iend|end[oa]|mand)|prop[ou](?:ngo|nho|esta|sta)|je propose|soluci[oó]n|solução|soluzione|el problema|o problema|il problema|le problème|ursache|empfehl|vorschlag|предлага|рекоменд|проблема в',
  ),
  example: 'The tests pass, but the problem is the pool. Want me to look at it?',
}

/** It only adds an example or another choice to the question before it. */
export const GOES_ON_ASKING: Rule = {
  id: 'goes-on-asking',
  pattern: /^(?:(?:or|ou|oder|или|아니면) |或者|还是|還是|比如)/,
  example: 'Fixed the crash. Want me to add a test? Or shall we stop here?',
}

/** The reply answers its own question: these match the question, or the start of the sentence after it. */
export const SEEKS_EXPLANATION: Rule = {
  id: 'seeks-explanation',
  pattern: stems(
    "^(?:so,? |but |and )?(?:why|which|where|how(?! about| m[au]| long)|what(?! about|(?:'s)? next| now)|(?:the )?(?:\\w+ )?(?:cause|result|fix|catch|reason|problem|culprit|verdict|answer))\\b",
    '^(?:[为為]什[么麼]|なぜ|왜 |¿?por qu[éeê]|warum|pourquoi|perch[ée]|почему)',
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
  pattern: stems(
    '(?:you|your|want|prefer|thoughts|agreed?|proceed|go ahead|approved?|confirm|ok|okay|should|(?:shall|can|may|do) (?:i|we))\\b',
    '[你您]|(?:ます|しょう)か|까요|quieres|prefieres|quer que|você|soll ich|möchte|veux|vous|vuoi|хо(?:тите|чешь)',
  ),
  example: 'Which colour do you see on the status LED? Green means that it booted.',
}
