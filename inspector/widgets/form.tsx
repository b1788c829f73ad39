import type { ComponentChildren, ComponentProps, VNode } from 'preact'
import { useState } from 'preact/hooks'
import { messageOf } from '../state/toast.js'
import { WithCode } from './elements.js'

/** A field's trimmed text, or nothing if it is empty. The button that was pressed is a field too, if it has a name. */
export type FieldReader = (name: string) => string | undefined

interface Props extends Pick<ComponentProps<'form'>, 'onInput'> {
  submit(field: FieldReader): Promise<unknown>
  /** Enter presses the first. */
  buttons: ComponentChildren
  children: ComponentChildren
}

/** A dialog's form. It is sent once at a time, and says itself why that failed, since a dialog covers the toast. */
export function Form({ submit, buttons, children, onInput }: Props): VNode {
  const [problem, setProblem] = useState('')
  const [isBusy, setBusy] = useState(false)
  const send = async (fields: FormData): Promise<void> => {
    setBusy(true)
    try {
      await submit((name) => String(fields.get(name) ?? '').trim() || undefined)
    } catch (error) {
      setProblem(messageOf(error))
    }
    setBusy(false)
  }
  return (
    <form
      class="form"
      onInput={onInput}
      onSubmit={(event) => {
        event.preventDefault()
        if (!isBusy) void send(new FormData(event.currentTarget, event.submitter))
      }}
    >
      {children}
      <p class="problem wide" role="alert">
        <WithCode text={problem} />
      </p>
      <div class="actions wide">{buttons}</div>
    </form>
  )
}
