import type { Signal } from '@preact/signals'
import type { Request, SessionView } from 'bide/client'
import type { FilledForm } from '../../src/ui-bridge/client/answers-of.js'
import { kept } from '../state/drafts.js'

/** A `FilledForm` as the browser stores it. */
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

export function filledIn(session: SessionView, { id }: Request): FilledForm {
  const form = formOf(session).value
  const { picked, typed } = form.request === id ? form : EMPTY
  return { picked: new Map(picked), typed: new Map(typed) }
}
