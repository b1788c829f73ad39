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

/** The form's answers. A note answers the questions that have none, and else goes with the last one's. */
export function answersOf(session: SessionView, request: Request, note = ''): Record<string, string> {
  const { picked, typed } = filledIn(session, request)
  const answerTo = ({ id, multiple }: Question): string => {
    const own = typed.get(id)?.trim()
    return (own && !multiple ? [own] : [...(picked.get(id) ?? []), ...(own ? [own] : [])]).join(', ')
  }
  const answers = (request.questions ?? []).map((question) => ({ id: question.id, text: answerTo(question) }))
  const [open, last] = [answers.filter(({ text }) => text === ''), answers.at(-1)]
  for (const answer of open) answer.text = note
  if (note && last && open.length === 0) last.text += `\n\nNote: ${note}`
  return Object.fromEntries(answers.map(({ id, text }) => [id, text]))
}
