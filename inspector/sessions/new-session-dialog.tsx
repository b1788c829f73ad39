import type { Results } from 'bide/client'
import { nanoid } from 'nanoid'
import type { VNode } from 'preact'
import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import { SteeringFields, steeringParams } from '../session/steering.js'
import { bide } from '../state/daemon-link.js'
import { health, settings } from '../state/daemon-status.js'
import { draftOf, kept } from '../state/drafts.js'
import { sessions } from '../state/live-sessions.js'
import { hrefOf } from '../state/route.js'
import { useLoaded } from '../state/use-loaded.js'
import { TaskFields, taskParams } from '../tasks/task-fields.js'
import { Action } from '../widgets/action-button.js'
import { Dialog } from '../widgets/elements.js'
import { type FieldReader, Form } from '../widgets/form.js'
import { startTour } from './tour.js'

/** The engines that a prompt alone can start. Asked each time, as one may have been installed since the page opened. */
export function useEngines(): Results['engines'] | undefined {
  return useLoaded(() => bide().engines(), []).value?.filter(({ name }) => name !== 'demo' && name !== 'acp')
}

const SUGGESTED_FOLDERS = 20

function valueIn(field: HTMLInputElement | HTMLSelectElement): string {
  return field instanceof HTMLInputElement && field.type === 'checkbox' ? String(field.checked) : field.value
}

function restore(form: HTMLFormElement | null | undefined, entered: Record<string, string>): void {
  for (const [name, value] of Object.entries(entered)) {
    const field = form?.elements.namedItem(name)
    if (field instanceof HTMLSelectElement && [...field.options].some((it) => it.value === value && !it.disabled))
      field.value = value
    else if (field instanceof HTMLInputElement && field.type === 'checkbox') field.checked = value === 'true'
    else if (field instanceof HTMLInputElement) field.value = value
  }
}

export function NewSession({ onClose }: { onClose: () => void }): VNode {
  const prompt = draftOf('')
  const [clientId] = useState(nanoid)
  const offered = useEngines()
  const usual = settings.value?.defaultEngine ?? offered?.find(({ installed }) => installed)?.name
  const hosts = health.value?.hosts?.filter(({ lost }) => !lost) ?? []
  const folders = [
    ...new Set([...sessions.peek().values()].map(({ cwd, task }) => task?.worktree?.repository ?? cwd)),
  ].slice(0, SUGGESTED_FOLDERS)
  const entered = kept<Record<string, string>>('', 'fields', {})
  const promptField = useRef<HTMLTextAreaElement>(null)
  // Again when the engines and hosts have come, since a list takes only a value that it offers.
  useLayoutEffect(() => restore(promptField.current?.form, entered.peek()), [offered?.length, hosts.length])
  const keep = ({ target }: Event): void => {
    const isField = target instanceof HTMLInputElement || target instanceof HTMLSelectElement
    if (isField && target.name) entered.value = { ...entered.peek(), [target.name]: valueIn(target) }
  }

  const start = async (field: FieldReader): Promise<void> => {
    const { id } = await bide().create({
      clientId,
      prompt: prompt.value,
      cwd: field('cwd'),
      name: field('name'),
      engine: field('engine'),
      on: field('on'),
      ...taskParams(field),
      ...steeringParams(field),
    })
    prompt.value = ''
    entered.value = { ...entered.peek(), name: '', after: '' }
    location.hash = hrefOf('session', id)
    onClose()
  }
  const tour = (): Promise<void> => {
    location.hash = hrefOf('inbox')
    onClose()
    return startTour()
  }
  const buttons = (
    <>
      <button class="primary">
        Start <kbd aria-hidden="true">Ctrl+Enter</kbd>
      </button>
      <span class="grow" />
      <Action tone="quiet" run={tour}>
        Start the tour instead
      </Action>
    </>
  )
  return (
    <Dialog title="New session" onClose={onClose}>
      <Form submit={start} buttons={buttons} onInput={keep}>
        <label class="wide">
          Prompt
          <textarea
            ref={promptField}
            required
            autofocus
            rows={4}
            value={prompt.value}
            onInput={(event) => (prompt.value = event.currentTarget.value)}
            onKeyDown={(event) =>
              event.key === 'Enter' && (event.ctrlKey || event.metaKey) && event.currentTarget.form?.requestSubmit()
            }
          />
        </label>
        <label class="wide">
          Folder
          <input type="text" name="cwd" list="folders" placeholder="Where Bide was started" />
          <datalist id="folders">
            {folders.map((folder) => (
              <option key={folder} value={folder} />
            ))}
          </datalist>
        </label>
        <label>
          Name
          <input type="text" name="name" maxLength={100} placeholder="Optional" />
        </label>
        <label>
          Engine
          <select name="engine">
            {(!offered || usual === undefined) && <option value="">{offered ? 'None found' : 'Looking…'}</option>}
            {offered?.map(({ name, installed }) => (
              <option key={name} value={name} selected={name === usual} disabled={!installed && hosts.length === 0}>
                {installed ? name : `${name} (not installed)`}
              </option>
            ))}
          </select>
        </label>
        <SteeringFields />
        <TaskFields />
        {hosts.length > 0 && (
          <label>
            Host
            <select name="on">
              {['any', ...hosts.map(({ name }) => name)].map((name) => (
                <option key={name}>{name}</option>
              ))}
            </select>
          </label>
        )}
      </Form>
    </Dialog>
  )
}
