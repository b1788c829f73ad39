import type { Json } from 'bide/client'
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { messageOf } from '../state/toast.js'
import { WithCode } from '../widgets/elements.js'
import { asList } from '../widgets/json-values.js'
import { spaced } from '../widgets/phrases.js'
import type { Field } from './fields-of.js'

interface Props {
  field: Field
  value: Json
  isChanged: boolean
  /** `undefined` unsets it. */
  save: (value: Json | undefined) => Promise<void>
}

/** A change is saved at once. The daemon alone judges it, and its refusal is shown beside the field. */
export function SettingRow({ field, value, isChanged, save }: Props): VNode {
  const [outcome, setOutcome] = useState<{ error: string | null } | null>(null)
  const change = (next: Json | undefined): void =>
    void save(next).then(
      () => setOutcome({ error: null }),
      (error: unknown) => setOutcome({ error: messageOf(error) }),
    )
  const { name, about, range, usual } = field
  const shownUsual = typeof usual === 'boolean' ? (usual ? 'on' : 'off') : String(usual ?? '') || 'none'
  return (
    <div class="setting">
      <div class="grow">
        <p id={`${name}-about`}>{about}</p>
        <p class="faint">
          <samp id={`${name}-name`}>{name}</samp>
          {range && ` · ${range}`} · default {shownUsual}
          <span role="status">{outcome?.error === null && ' · saved'}</span>
        </p>
        <p class="problem" role="alert">
          <WithCode text={outcome?.error ?? ''} />
        </p>
      </div>
      {isChanged && (
        <button class="quiet" aria-label={`Reset ${name}`} onClick={() => change(undefined)}>
          Reset
        </button>
      )}
      <Control
        key={field.kind === 'flag' || field.kind === 'choices' ? '' : String(value)}
        field={field}
        value={value}
        change={change}
      />
    </div>
  )
}

function Control({ field, value, change }: { field: Field; value: Json; change: (value: Json) => void }): VNode {
  const { name, kind, choices } = field
  const named = { 'aria-labelledby': `${name}-name`, 'aria-describedby': `${name}-about` }
  if (kind === 'flag') {
    return <input type="checkbox" role="switch" {...named} checked={value === true} onChange={() => change(!value)} />
  }
  if (kind === 'choice') {
    return (
      <select {...named} value={String(value)} onChange={(event) => change(event.currentTarget.value)}>
        {choices.map((choice) => (
          <option key={choice}>{choice}</option>
        ))}
      </select>
    )
  }
  if (kind === 'choices') {
    const picked = asList(value)
    const toggled = (choice: string): Json[] =>
      picked.includes(choice) ? picked.filter((other) => other !== choice) : [...picked, choice]
    return (
      <div role="group" class="choices" {...named}>
        {choices.map((choice) => (
          <label key={choice}>
            <input type="checkbox" checked={picked.includes(choice)} onChange={() => change(toggled(choice))} />{' '}
            {spaced(choice)}
          </label>
        ))}
      </div>
    )
  }
  return (
    <input
      type="text"
      inputMode={kind === 'number' ? 'decimal' : 'text'}
      {...named}
      placeholder="none"
      defaultValue={kind === 'list' ? asList(value).join(', ') : String(value ?? '')}
      onChange={(event) => change(parsed(event.currentTarget.value.trim(), kind))}
    />
  )
}

/** Text that is no number goes on as text, so that the refusal can quote it. */
function parsed(text: string, kind: Field['kind']): Json {
  if (kind === 'list') return text.split(/[\s,]+/).filter(Boolean)
  if (text === '') return null
  return kind === 'number' && Number.isFinite(Number(text)) ? Number(text) : text
}
