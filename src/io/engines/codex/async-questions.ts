import { z } from 'zod'
import type { Answer, Request } from '../../../actors/contract/engine.js'
import { classifyTurn } from '../../../detect/classify-turn.js'
import type { Wire } from '../process/translator.js'
import { type CodexState, sendInput } from './codex-state.js'

export const asyncQuestions = z.array(z.object({ title: z.string(), options: z.array(z.string()).nullish() }))

/** The default model asks and goes on working, or sleeps. The user must see the question at once either way. */
export function ask(
  state: CodexState,
  message: { id: string; text: string; questions?: z.infer<typeof asyncQuestions> | null },
  wire: Wire,
): void {
  const { id, text } = message
  const titled = message.questions ?? (classifyTurn(text).kind === 'question' ? [{ title: text, options: [] }] : [])
  if (titled.length === 0) return
  const questions = titled.map(({ title, options }, index) => ({
    id: String(index + 1),
    text: title,
    choices: (options ?? []).map((label) => ({ label })),
  }))
  const request = { id: `${wire.runId}:${id}`, kind: 'question', text, questions } as const
  state.asked.push(request.id)
  wire.emit({ type: 'request.opened', request })
}

/** Codex awaits no response to such a question: the answer is a message. */
export function answerAsked(state: CodexState, { id, questions = [] }: Request, answer: Answer, wire: Wire): void {
  if (!state.asked.includes(id)) return
  state.asked = state.asked.filter((other) => other !== id)
  const replies = questions.map(
    (question) => `> ${question.text}\n\n${answer.answers?.[question.id] ?? answer.text ?? 'I will not answer this.'}`,
  )
  sendInput(state, wire, replies.join('\n\n'))
}
