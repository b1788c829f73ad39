import type { Question, Request, SessionView } from 'bide/client'
import type { VNode } from 'preact'
import { useId } from 'preact/hooks'
import { answersOf, tick } from '../../src/ui-bridge/client/answers-of.js'
import { spellOut } from '../../src/detect/unseen-characters.js'
import { Action } from '../widgets/action-button.js'
import { choiceOf } from '../widgets/choice-buttons.js'
import { Markdown } from '../widgets/markdown.js'
import { answerForm, noteFor } from '../widgets/message-box.js'
import { filledIn, formOf } from './form-answers.js'

const KEYED_CHOICES = 9

/** The choices of an engine's question tool. */
export function QuestionForm({ session, request }: { session: SessionView; request: Request }): VNode {
  const questions = request.questions ?? []
  const formId = useId()
  const { picked, typed } = filledIn(session, request)
  const keep = (): void =>
    void (formOf(session).value = { request: request.id, picked: [...picked], typed: [...typed] })
  const pick = (question: Question, label: string, isOn: boolean): void => {
    tick({ picked, typed }, question, label, isOn)
    keep()
  }
  const isOnly = questions.length === 1
  return (
    <>
      {questions.map((question, at) => (
        <div class="question" key={question.id} role="group" aria-labelledby={`${formId}-${at}`}>
          <div id={`${formId}-${at}`}>
            <Markdown text={spellOut(question.text)} />
          </div>
          {question.choices.map(({ label, description = '' }, place) => (
            <label class="choice" key={label}>
              <input
                type={question.multiple ? 'checkbox' : 'radio'}
                name={`${formId}-${at}`}
                checked={
                  !!picked.get(question.id)?.includes(label) && (question.multiple || !typed.get(question.id)?.trim())
                }
                aria-keyshortcuts={isOnly && place < KEYED_CHOICES ? String(place + 1) : undefined}
                onChange={(event) => pick(question, label, event.currentTarget.checked)}
              />
              <span class="grow">
                <strong>{spellOut(label)}</strong> <span class="faint">{spellOut(description)}</span>
              </span>
              {isOnly && place < KEYED_CHOICES && <kbd aria-hidden="true">{place + 1}</kbd>}
            </label>
          ))}
          {(question.choices.length === 0 || !(isOnly || question.expects)) && (
            <input
              type="text"
              aria-label="Your own answer"
              placeholder={question.optional ? 'Optional' : 'Your own answer'}
              value={typed.get(question.id) ?? ''}
              onInput={(event) => (typed.set(question.id, event.currentTarget.value), keep())}
            />
          )}
        </div>
      ))}
    </>
  )
}

/** It sends the form once every question has an answer, with the note in the message field. */
export function AnswerButton({ session, hasKeys }: { session: SessionView; hasKeys?: boolean }): VNode | null {
  const [answer, [request]] = [choiceOf(session, 'answer'), session.requests]
  if (!answer || !request) return null
  const { answers } = answersOf(filledIn(session, request), request, noteFor(session).trim())
  return (
    <Action
      tone="primary"
      shortcut={hasKeys ? 'Shift+A' : undefined}
      answers
      barredBy={Object.values(answers).includes('') && 'Each question needs an answer.'}
      run={() => answerForm(session, answer, request)}
    >
      {answer.label}
    </Action>
  )
}
