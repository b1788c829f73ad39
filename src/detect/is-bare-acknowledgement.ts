/** Nobody needs more room than this to say only "understood". */
const MAX_ACKNOWLEDGEMENT_CHARS = 160

const ACKNOWLEDGEMENTS = [
  'ack|acknowledged|understood|noted|received|agreed|got it|will do|sounds good|makes sense|all good',
  'ok|okay|alright|all right|sure|great|perfect|roger(?: that)?|copy(?: that)?|no problem|you re welcome|cheers',
  '(?:thanks|thank you)(?: for (?:the (?:update|heads up|confirmation|release)|confirming|letting me know))?',
  '(?:i m |i am )?(?:standing down|signing off|stopping(?: here)?)|release (?:acknowledged|noted|received)',
  'nothing (?:further|more|else)(?: to (?:do|add))?(?: from me| on my (?:side|end))?|no further action(?: needed)?',
]
const ONLY_ACKNOWLEDGEMENTS = new RegExp(`^(?:(?:${ACKNOWLEDGEMENTS.join('|')}) (?:(?:and|then|now|lead) )?)+$`)

/** Whether the prose of a reply says "understood" or "thanks" and nothing else. */
export function isBareAcknowledgement(prose: string): boolean {
  if (prose.length > MAX_ACKNOWLEDGEMENT_CHARS || /[?？؟]/.test(prose)) return false
  const words = prose
    .toLowerCase()
    .replaceAll('👍', ' ok ')
    .match(/[\p{L}\p{N}]+/gu)
  return words !== null && ONLY_ACKNOWLEDGEMENTS.test(`${words.join(' ')} `)
}
