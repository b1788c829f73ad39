import type { Signal } from '@preact/signals'
import type { Question, Request, SessionView } from 'bide/client'
import { kept } from '../state/drafts.js'

/** What has been ticked and typed in the form of one request, by `Question.id`. */
interface Filled {
  request: string
  picked: [question: string, labels: string[]][]
  typed: [question: string, text: string][]
}

const EMPTY: Filled = { request: '', picked: [], typed: [] }

export const formOf = (session: SessionView): Signal<Filled> => kept(session.id, 'form', EMPTY)

export function clearForm(session: SessionView): void {
  formOf(session).value = EMPTY
}

export function filledIn(
  session: SessionView,
  { id }: Request,
): { picked: Map<string, string[]>; typed: Map<string, string> } {
  const form = formOf(session).value
  const { picked, typed } = form.request === id ? form : EMPTY
  return { picked: new Map(picked), typed: new Map(typed) }
}

/**
 * The form's answers. A note answers the questions that have none, and else goes with the last one's. It is `left` over
 * if the form's fields take only values of their own kinds.
 */
export function answersOf(
  session: SessionView,
  request: Request,
  note: string,
): { answers: Record<string, string>; left: string } {
  const { picked, typed } = filledIn(session, request)
  const answerTo = ({ id, multiple }: Question): string => {
    const own = typed.get(id)?.trim()
    return (own && !multiple ? [own] : [...(picked.get(id) ?? []), ...(own ? [own] : [])]).join(', ')
  }
  const all = (request.questions ?? []).map((question) => ({ ...question, answer: answerTo(question) }))
  const given = all.filter(({ optional, answer }) => !optional || answer !== '')
  const [open, last] = [given.filter(({ answer }) => answer === ''), given.at(-1)]
  const isLeft = !last || (all.some(({ expects }) => expects) && open.length !== 1)
  if (!isLeft) for (const question of open) question.answer = note
  if (!isLeft && note && open.length === 0) last.answer += `\n\nNote: ${note}`
  return { answers: Object.fromEntries(given.map(({ id, answer }) => [id, answer])), left: isLeft ? note : '' }
}
