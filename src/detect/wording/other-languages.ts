// Only the commonest words. A question mark, a marker and the keep-alive need none of this.

/** JavaScript's `\b` knows only English letters, so these match inside words too, and must be long enough to bear it. */
function anywhere(byLanguage: Record<string, string>): RegExp {
  return new RegExp(Object.values(byLanguage).join('|'), 'g')
}

export const ASKS_IN_OTHER_LANGUAGES = anywhere({
  de: '\\bbitte\\b|\\bsag (?:mir )?bescheid|\\bsoll ich\\b|\\bwarte auf (?:dein|ihr)',
  es: '\\bpor favor\\b|\\bavísame|\\bdime si\\b',
  fr: "\\bveuillez\\b|\\bs'il (?:te|vous) plaît|\\bdi(?:s|tes)-moi\\b",
  ja: '(?<!お待ち)ください',
  ko: '(?<!기다려 ?)주세요',
  pt: '\\bme (?:avis[ae]|diga|diz)\\b|\\bquer que eu\\b|\\baguard(?:ando|o) (?:a |o )?(?:sua|seu)\\b',
  ru: 'пожалуйста|подтверди|дай(?:те)? знать|жду (?:ваш|тво)',
  zh: '[请請](?![求稍])|告诉我',
})

export const WAITS_IN_OTHER_LANGUAGES = anywhere({
  de: '\\bwarte (?:noch |jetzt )?(?:auf|bis)\\b|\\b(?:läuft|laufen)(?: noch| jetzt| gerade| im hintergrund|(?=[.¶]))|\\bmelde mich\\b',
  es: '\\besperando\\b|\\bespero al?\\b|\\ba la espera\\b|\\bsiguen? (?:corriendo|en curso|ejecut)|\\baviso (?:cuando|en cuanto|apenas)|\\bespero (?:el|los|las?) ',
  fr: "\\bj'attends\\b|\\ben attente d|\\b(?:toujours|encore|est|sont) en cours\\b|\\bdès qu[^.¶]{1,40}(?:termin|fini)",
  it: '\\bin attesa d|\\battendo\\b|\\bancora in (?:corso|esecuzione)',
  ja: '待っています|待ちます|待機(?:中|します)|お待ちください|(?:実行|進行|処理)中です|(?:完了|終わり)次第|(?:終わっ|完了し)たら[^。]{0,30}ます|残り\\d+.{1,8}です',
  ko: '기다리는 중|기다리고 있|기다리겠|대기 중|(?:실행|진행) 중입니다|(?:완료되|끝나)면 [^.¶]{0,40}겠습니다',
  pt: '\\baguard(?:ando|o)\\b|\\b(?:aviso|reporto) (?:quando|assim que)|\\b(?:segue|ainda|está|estão) rodando|\\brodando(?=[.¶]| -)|\\bassim que (?:voltar|terminar|concluir)|\\brodando em (?:background|segundo plano)',
  ru: '(?<![а-я])(?:жду|жд[её]м|ожидаю|дождусь)(?![а-я])|ещ[её] (?:работа[ею]т|выполня[ею]тся|ид[её]т)|сообщу,? (?:когда|как только)',
  zh: '正在等待|[继繼][续續]等|等待?.{0,20}(?:完成|[结結]果|跑完|返回)|[仍还還]在(?:[运運]行|跑|[进進]行)|[后後]台(?:[运運]行|跑)中|完成[后後]我',
})
