import type { Answer, Json, Request } from '../../../actors/contract/engine.js'
import { ELICITATION, formSchema } from './describe-request.js'

/** The body of a `control_response`. It allows one call, and never adds a rule to the user's settings. */
export function encodeAnswer(request: Request, answer: Answer): object {
  const given = request.questions?.map(({ id }) => [id, answer.answers?.[id] ?? answer.text ?? ''] as const) ?? []
  if (request.tool === ELICITATION) {
    if (!answer.allowed) return { action: 'decline' }
    const fields = formSchema.safeParse(request.input).data?.properties
    return {
      action: 'accept',
      content: Object.fromEntries(given.map(([id, text]) => [id, typed(text, fields?.[id]?.type)])),
    }
  }
  if (!answer.allowed) return { behavior: 'deny', message: answer.text || 'The user did not allow this.' }
  const input = typeof request.input === 'object' ? request.input : {}
  return {
    behavior: 'allow',
    updatedInput: { ...input, ...(given.length > 0 && { answers: Object.fromEntries(given) }) },
  }
}

function typed(text: string, type: string | undefined): Json {
  if (type === 'boolean') return /^(y|yes|true)$/i.test(text.trim())
  if (type === 'array') return text.split(',').map((item) => item.trim())
  return (type === 'number' || type === 'integer') && Number.isFinite(Number(text)) ? Number(text) : text
}
