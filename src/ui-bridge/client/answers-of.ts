import type { Question, Request } from '../../actors/contract/engine.js'

/** What has been ticked and typed in the form of one request, by `Question.id`. */
export interface FilledForm {
  picked: Map<string, string[]>
  typed: Map<string, string>
}

export function answerTo({ picked, typed }: FilledForm, { id, multiple }: Question): string {
  const own = typed.get(id)?.trim()
  return (own && !multiple ? [own] : [...(picked.get(id) ?? []), ...(own ? [own] : [])]).join(', ')
}

export function tick({ picked, typed }: FilledForm, { id, multiple }: Question, label: string, isOn: boolean): void {
  const others = multiple ? (picked.get(id) ?? []).filter((other) => other !== label) : []
  picked.set(id, isOn ? [...others, label] : others)
  if (!multiple) typed.delete(id)
}

/**
 * The form's answers. A note answers the questions that have none, and else goes with the last one's. It is `left` over
 * if the form's fields take only values of their own kinds.
 */
export function answersOf(
  form: FilledForm,
  request: Request,
  note: string,
): { answers: Record<string, string>; left: string } {
  const all = (request.questions ?? []).map((question) => ({ ...question, answer: answerTo(form, question) }))
  const given = all.filter(({ optional, answer }) => !optional || answer !== '')
  const [open, last] = [given.filter(({ answer }) => answer === ''), given.at(-1)]
  const isLeft = !last || (all.some(({ expects }) => expects) && open.length !== 1)
  if (!isLeft) for (const question of open) question.answer = note
  if (!isLeft && note && open.length === 0) last.answer += `\n\nNote: ${note}`
  return { answers: Object.fromEntries(given.map(({ id, answer }) => [id, answer])), left: isLeft ? note : '' }
}
