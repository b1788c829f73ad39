import { z } from 'zod'
import type { Answer, Json, Question } from '../../actors/contract/engine.js'

// The form with which an MCP server asks the user for input. Every protocol passes it on in the same shape.

const titled = z.array(z.object({ const: z.string(), title: z.string().nullish() })).nullish()
const choices = { enum: z.array(z.string()).nullish(), oneOf: titled, anyOf: titled }
const fieldSchema = z
  .object({
    type: z.string().nullish(),
    title: z.string().nullish(),
    description: z.string().nullish(),
    enumNames: z.array(z.string()).nullish(),
    items: z.object(choices).nullish(),
    ...choices,
  })
  // A field of a new kind is still asked, as text.
  .catch({})

export const formSchema = z.object({
  properties: z.record(z.string(), fieldSchema).default({}),
  required: z.array(z.string()).nullish(),
})

type Form = z.infer<typeof formSchema>
type Field = z.infer<typeof fieldSchema>

export const YES = /^\s*(y|yes|true|ok|accept)\b/i
export const YES_OR_NO = [{ label: 'Yes' }, { label: 'No' }]

/** Clients show a request's questions in place of its text, so the first one opens with the form's `message`. */
export function questionsOfForm(message: string, { properties, required }: Form): Question[] {
  return Object.entries(properties).map(([id, field], index) => {
    const optional = !required?.includes(id)
    const name = [field.title, field.description].filter(Boolean).join(': ') || id
    const offered = optionsOf(field).map(({ value, label }) => ({
      label,
      ...(label !== value && { description: value }),
    }))
    const isNumber = field.type === 'number' || field.type === 'integer'
    return {
      id,
      text: `${index === 0 ? `${message}\n\n` : ''}${name}${optional ? ' (optional)' : ''}`,
      choices: field.type === 'boolean' ? YES_OR_NO : offered,
      expects: offered.length > 0 ? 'choice' : !isNumber ? 'text' : field.type === 'number' ? 'number' : 'integer',
      ...(field.type === 'array' && { multiple: true }),
      ...(optional && { optional }),
    }
  })
}

/** The values of the fields that were answered, each of its own type. */
export function contentOfForm({ properties }: Form, { answers = {} }: Answer): Record<string, Json> {
  const answered = Object.entries(properties).filter(([id]) => answers[id])
  return Object.fromEntries(answered.map(([id, field]) => [id, valueOf(field, answers[id] ?? '')]))
}

function optionsOf(field: Field): { value: string; label: string }[] {
  const { enum: values, oneOf, anyOf } = field.items ?? field
  const options = (oneOf ?? anyOf)?.map((option) => ({ value: option.const, label: option.title ?? option.const }))
  return options ?? values?.map((value, index) => ({ value, label: field.enumNames?.[index] ?? value })) ?? []
}

function valueOf(field: Field, text: string): Json {
  const find = (part: string): string | undefined =>
    optionsOf(field).find(({ value, label }) =>
      [value, label].some((name) => name.toLowerCase() === part.trim().toLowerCase()),
    )?.value
  if (field.type === 'boolean') return YES.test(text)
  if (field.type === 'number' || field.type === 'integer') return Number(text)
  if (field.type !== 'array') return find(text) ?? text
  return (find(text) ? [text] : text.split(',')).map((part) => find(part) ?? part.trim())
}
