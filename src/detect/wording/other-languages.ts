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
  ru: 'пожалуйста|подтверди|дай(?:те)? знать|жду (?:ваш|тво)',
  zh: '[请請](?![求稍])|告诉我',
})

export const WAITS_IN_OTHER_LANGUAGES = anywhere({
  de: '\\bwarte (?:noch )?auf\\b|\\bläuft noch\\b|\\bmelde mich\\b',
  es: '\\besperando\\b',
  fr: "\\bj'attends\\b|\\ben attente d",
  ja: '待っています|待機中|実行中です',
  ko: '기다리는 중|기다리고 있|대기 중',
  pt: '\\baguardando\\b',
  ru: '(?<![а-я])(?:жду|ожидаю)(?![а-я])',
  zh: '正在等待|等待.{0,20}(?:完成|结果)',
})
