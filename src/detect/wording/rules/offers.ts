import { type Rule, stems } from './rule.js'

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
    '如果[你您]|若|如需|需要的话|[你您]要的话|展开|解释|讲解|必要(?:なら|であれば|があれば|に応じて)|[要希]望が?あれば|よければ|원하시|필요하(?:시|면)',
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
    '(?:start|begin|proceed|go ahead\\?|^may i|^which|^what(?!.* (?:next|else))|(?:push|go|carry) on|kick (?:\\w+ )?off|before i)(?!\\w)',
    'empiece|empecemos|en qué|comience|proced|comece|prossiga|anfangen|loslegen|commence|inizi\\b|приступ|начать|продолж(?:а|ить)|시작할|진행할|始め|進め|如何|それとも|どちら',
  ),
  example: 'The spec is done. Want me to also start the server?',
}
/** Matches the question: it names the change that was wanted, unless it calls that an extra. */
export const ASKS_TO_MAKE_THE_CHANGE: Rule = {
  id: 'asks-to-make-the-change',
  pattern: stems(
    '(?:to|can|could|i|and|or) (?:just |now )?(?:fix|patch|apply|implement|change|correct|refactor|rewrite|switch|wire|set (?:\\w+ )?up|force-push|overwrite|execute|revert|reset|make (?:th\\w+|it|either|both))\\b',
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
