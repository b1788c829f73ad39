import type { Question, Request, SessionView } from 'bide/client'
import type { VNode } from 'preact'
import { useId, useState } from 'preact/hooks'
import { Action } from '../widgets/action-button.js'
import { choiceOf, take } from '../widgets/choice-buttons.js'
import { Markdown } from '../widgets/markdown.js'

const KEYED_CHOICES = 9

/** The choices of an engine's question tool. It can be sent once every question has an answer. */
export function QuestionForm({ session, request }: { session: SessionView; request: Request }): VNode {
  const questions = request.questions ?? []
  const formId = useId()
  const [picked, setPicked] = useState(new Map<Question['id'], string[]>())
  const [typed, setTyped] = useState(new Map<Question['id'], string>())
  const answerTo = ({ id, multiple }: Question): string => {
    const own = typed.get(id)?.trim()
    return (own && !multiple ? [own] : [...(picked.get(id) ?? []), ...(own ? [own] : [])]).join(', ')
  }
  const pick = ({ id, multiple }: Question, label: string, isOn: boolean): void => {
    const others = multiple ? (picked.get(id) ?? []).filter((other) => other !== label) : []
    setPicked(new Map(picked).set(id, isOn ? [...others, label] : others))
    if (!multiple) setTyped(new Map(typed).set(id, ''))
  }
  const answers = Object.fromEntries(questions.map((question) => [question.id, answerTo(question)]))
  const answer = choiceOf(session, 'answer')
  const isOnly = questions.length === 1
  return (
    <div class="questions">
      {questions.map((question, at) => (
        <div key={question.id} role="group" aria-labelledby={`${formId}-${at}`}>
          <div id={`${formId}-${at}`}>
            <Markdown text={question.text} />
          </div>
          {question.choices.map(({ label, description }, place) => (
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
                <strong>{label}</strong> <span class="faint">{description}</span>
              </span>
              {isOnly && place < KEYED_CHOICES && <kbd aria-hidden="true">{place + 1}</kbd>}
            </label>
          ))}
          {(!isOnly || question.choices.length === 0) && (
            <input
              type="text"
              aria-label="Your own answer"
              placeholder="Your own answer"
              value={typed.get(question.id) ?? ''}
              onInput={(event) => setTyped(new Map(typed).set(question.id, event.currentTarget.value))}
            />
          )}
        </div>
      ))}
      {answer && (
        <Action
          tone="primary"
          shortcut="Shift+A"
          barredBy={Object.values(answers).includes('') && 'Each question needs an answer.'}
          run={() => take(answer, { answers })}
        >
          {answer.label}
        </Action>
      )}
    </div>
  )
}
