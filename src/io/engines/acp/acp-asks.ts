import { z } from 'zod'
import type { Answer, Request } from '../../../actors/contract/engine.js'
import { contentOfForm, formSchema, questionsOfForm } from '../mcp-form.js'
import { lenient } from './rpc.js'

/** A request for a person other than a permission. `result` gets no answer if the turn was cancelled. */
interface Ask {
  read(params: unknown): Pick<Request, 'kind' | 'text' | 'questions'>
  result(params: unknown, answer: Answer | undefined): object
}

const elicitation = z.object({ message: z.string(), url: lenient(z.string()), requestedSchema: formSchema.nullish() })

const cursorQuestions = z.object({
  title: lenient(z.string()),
  questions: z
    .array(
      z.object({
        id: z.string(),
        prompt: z.string(),
        options: z.array(z.object({ id: z.string(), label: z.string() })).default([]),
        allowMultiple: lenient(z.boolean()),
      }),
    )
    .min(1),
})
const cursorPlan = z.object({
  name: lenient(z.string()),
  overview: lenient(z.string()),
  plan: z.string(),
  todos: lenient(z.array(z.object({ content: z.string() }))),
})

const paragraphs = (...parts: (string | undefined)[]): string => parts.filter(Boolean).join('\n\n')

const ASKS = {
  'elicitation/create': {
    read(params) {
      const { message, url, requestedSchema } = elicitation.parse(params)
      const text = paragraphs(message, url)
      const questions = requestedSchema ? questionsOfForm(text, requestedSchema) : []
      return questions.length > 0 ? { kind: 'question', text, questions } : { kind: 'plan', text }
    },
    result(params, answer) {
      if (!answer?.allowed) return { action: answer ? 'decline' : 'cancel' }
      const { requestedSchema } = elicitation.parse(params)
      return { action: 'accept', ...(requestedSchema && { content: contentOfForm(requestedSchema, answer) }) }
    },
  },
  'cursor/ask_question': {
    read(params) {
      const { title, questions: asked } = cursorQuestions.parse(params)
      const questions = asked.map(({ id, prompt, options, allowMultiple }) => ({
        id,
        text: prompt,
        choices: options.map(({ label }) => ({ label })),
        ...(allowMultiple && { multiple: true }),
      }))
      return { kind: 'question', text: paragraphs(title, ...asked.map(({ prompt }) => prompt)), questions }
    },
    result: (params, answer) => ({ outcome: answer ? cursorOutcome(params, answer) : { outcome: 'cancelled' } }),
  },
  'cursor/create_plan': {
    read(params) {
      const { name, overview, plan, todos = [] } = cursorPlan.parse(params)
      const steps = todos.map(({ content }) => `- ${content}`).join('\n')
      return { kind: 'plan', text: paragraphs(name, overview, plan, steps) }
    },
    result(_params, answer) {
      if (!answer) return { outcome: { outcome: 'cancelled' } }
      return { outcome: answer.allowed ? { outcome: 'accepted' } : { outcome: 'rejected', reason: answer.text } }
    },
  },
} satisfies Record<string, Ask>

export function askOf(method: string | undefined): Ask | undefined {
  return Object.entries(ASKS).find(([name]) => name === method)?.[1]
}

/** It takes only the ids of its own options, so the user's own words go as the reason for skipping them. */
function cursorOutcome(params: unknown, { allowed, text, answers: given = {} }: Answer): object {
  if (!allowed) return { outcome: 'skipped', reason: text }
  const { questions } = cursorQuestions.parse(params)
  const answers = questions.map(({ id, options, allowMultiple }) => {
    const find = (part: string): string | undefined =>
      options.find((option) =>
        [option.label, option.id].some((name) => name.toLowerCase() === part.trim().toLowerCase()),
      )?.id
    const whole = given[id] ?? ''
    return { questionId: id, selectedOptionIds: (allowMultiple && !find(whole) ? whole.split(',') : [whole]).map(find) }
  })
  if (answers.every(({ selectedOptionIds }) => !selectedOptionIds.includes(undefined)))
    return { outcome: 'answered', answers }
  const words = questions.map(({ id, prompt }) => `${prompt} ${given[id]}`)
  return { outcome: 'skipped', reason: `The user answered in their own words. ${words.join('\n')}` }
}
