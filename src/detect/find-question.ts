import { sentenceAt, type Outline, type Span } from './text/outline.js'
import { ASKS_ITSELF, NAMES_THE_READER, TO_THE_READER } from './wording/asks.js'
import { anyOf, optional, phrase, SENTENCE_START } from './wording/phrase.js'
import { has } from './wording/rule.js'

/** A sentence with a question mark. A `doubtful` one may be rhetorical: it forbids a hold, but calls nobody. */
export interface Question extends Span {
  id: 'closing-question' | 'question-to-reader' | 'open-question' | 'doubtful'
}

/** A reply with more question marks than this is not held, whatever the earlier ones say. */
const MAX_QUESTIONS_READ = 40
/** How far from the end a closing question mark can stand, before brackets, emoji or a hint such as "(y/n)". */
const MAX_TRAILER_CHARS = 60

const ENDS_ON_QUESTION = /\?(?:[^\p{L}\p{N}]|<\/\w+>)*(?:[([][^()[\]]*[)\]][^\p{L}\p{N}]*)?$/u
const IS_WORDED = /[\p{L}\p{M}\p{N})\]%] ?!?\?$/u
const ENDS_ON_SHORT_CODE = /`[^`\s]*\?[^`\s]*`\W*$/
const SEEKS_EXPLANATION = phrase(
  `^${optional('so,?|but|and|now,?')}(?:why|which|how(?! (?:about|many|much|long))|what(?! about|(?:'s)? next| now)|where|(?:the )?(?:\\w+ )?(?:cause|result|fix|catch|reason|problem|culprit|verdict|answer))`,
)
const GIVES_ANSWER = phrase(
  SENTENCE_START +
    anyOf(
      'yes|no|not|nope|yep|nothing|none|never|probably|possibly|maybe|partly|partially|mostly|almost|sort of|unlikely',
      "because|only|short answer|turns out|apparently|(?:it|they|that) (?:is|was|does|did|are)(?:n't| not)?(?=[.,:;])",
      "i (?:checked|think|believe|suspect|doubt|don't think|looked|tested|tried|measured)",
      "we'll (?:see|know|find out)|let's (?:see|find out)|hard to say|likely|hopefully|(?:it )?(?:looks|seems) (?:like|so)",
    ),
)

/** Finds the question mark that most clearly waits for the reader. */
export function findQuestion(text: Outline, waitStart: number): Question | undefined {
  const { shown, words } = text
  const trailer = shown.slice(-MAX_TRAILER_CHARS)
  const closing = trailer.includes('?') && !ENDS_ON_SHORT_CODE.test(trailer) && ENDS_ON_QUESTION.exec(trailer)
  if (closing && text.blocks.at(-1)?.kind !== 'code') {
    return { id: 'closing-question', ...sentenceAt(text, shown.length - trailer.length + closing.index) }
  }

  let doubtful: Question | undefined
  let at = words.lastIndexOf('?')
  for (let read = 0; at > 0; read++) {
    const sentence = sentenceAt(text, at)
    if (read === MAX_QUESTIONS_READ) return { id: 'doubtful', ...sentence }
    const id = judge(text, sentence, waitStart)
    if (id === 'doubtful') doubtful ??= { id, ...sentence }
    else if (id) return { id, ...sentence }
    at = words.lastIndexOf('?', at - 1)
  }
  return doubtful
}

function judge(text: Outline, { start, end }: Span, waitStart: number): Question['id'] | undefined {
  const question = text.words.slice(start, end)
  const following = text.words.slice(end, Math.min(end + 80, waitStart > start ? waitStart : Infinity))
  const answer = following.replace(/^[^\p{L}]+/u, '')
  const at = text.blocks.findLastIndex((block) => block.start <= start)
  const kind = text.blocks[at]?.kind
  const isFollowedByList = text.blocks[at]?.end === end && text.blocks[at + 1]?.kind === 'item'

  if (kind === 'table' || !IS_WORDED.test(question) || answer.search(GIVES_ANSWER) === 0) return undefined
  if (start < waitStart && waitStart < Infinity && isSetToAHelper(text, at, question)) return 'doubtful'
  const isToReader = has(question, TO_THE_READER)
  if (kind === 'heading' && answer) return isToReader && isFollowedByList ? 'question-to-reader' : undefined
  if (isToReader) return 'question-to-reader'
  if (has(question, SEEKS_EXPLANATION) && (answer || question.startsWith('why'))) {
    return isFollowedByList && start >= text.closingStart ? 'open-question' : undefined
  }
  return !answer || (start >= text.closingStart && waitStart === Infinity) ? 'open-question' : 'doubtful'
}

/** Whether the question's own sentence, or the line that opens its list, says that it is being looked into. */
function isSetToAHelper({ blocks, words }: Outline, at: number, question: string): boolean {
  if (has(question, NAMES_THE_READER)) return false
  const opener = blocks[at]?.kind === 'item' ? blocks.slice(0, at).findLast(({ kind }) => kind !== 'item') : undefined
  const lead = opener ? words.slice(sentenceAt({ words }, opener.end - 1).start, opener.end) : question
  return has(lead, ASKS_ITSELF)
}
