import type { Question, Request } from '../../actors/contract/engine.js'
import { plainText } from './plain-text.js'

/** All that a person must read to answer: the command, the plan, or each question with its choices. */
export function formatRequest({ text, questions }: Request): string {
  return questions?.length ? questions.map(formatQuestion).join('\n\n') : plainText(text)
}

export function formatQuestion({ text, choices }: Question): string {
  const lines = choices.map(
    ({ label, description }, at) => `  ${at + 1}. ${label}${description ? `: ${description}` : ''}`,
  )
  return plainText([text, ...lines].join('\n'))
}
