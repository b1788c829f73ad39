import { anyOf, phrase, type Rule, stems, upTo } from './rule.js'
import { WAITING_ON, WORK } from './waits.js'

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
    cue: /[后後면]|たら|ただけ/,
    pattern:
      /(?:确认|確認|验收|驗收)(?:无误|無誤|没问题)?[后後].{0,4}(?:继续|繼續|开始|開始)|(?:終わっ|完了し)たら.{0,2}(?:知らせ|教え)て|教えていただけ|(?:완료되|끝나|마치시|완료하시)면 (?:알려|말씀해) ?주세요/,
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
    cue: / me |confirm|action|say go|reply|await/,
    pattern: phrase(
      anyOf(
        '^(?:then |just )?(?:tell me|ping me|confirm) (?:when|once)|(?<=^|[,-] |just )let me know (?:when|once) (?:the|it|that)',
        '^action required|when you say go|^(?:you can |just )?reply with|awaits? your',
      ),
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

/** The plainest offer, though it has no question mark, and in many languages no "I can". */
export const OPENS_ON_A_WISH: Rule = {
  id: 'opens-on-a-wish',
  pattern:
    /^(?:si (?:quieres|querés|tu veux|vous voulez)|se (?:você )?quiser|se vuoi|wenn (?:du|sie) (?:willst|möchtest|möchten)|если хо(?:чешь|тите)) ?[,-]|^(?:次.{0,9})?必要(?:なら|であれば|に応じて).*(?<!ください|して)ます。?$/,
  example: '名前を変えました。必要に応じて、図や表の体裁も整えられます。',
}

/** Requests that count in the closing paragraphs. Further up, the same words describe a program or a plan. */
export const CLOSING_REQUESTS: readonly Rule[] = [
  OPENS_ON_A_WISH,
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
    '^which(?: one)?\\?',
    '[你您]|(?:ます|しょう)か|까요|quieres|prefieres|quer que|você|soll ich|möchte|veux|vous|vuoi|хо(?:тите|чешь)',
  ),
  example: 'Which colour do you see on the status LED? Green means that it booted.',
}
