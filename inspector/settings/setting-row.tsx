import type { Json } from 'bide/client'
import type { ComponentChildren, VNode } from 'preact'
import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import { messageOf } from '../state/toast.js'
import { WithCode } from '../widgets/elements.js'
import { asList } from '../widgets/json-values.js'
import { spaced } from '../widgets/phrases.js'
import type { Field } from './fields-of.js'

interface Props {
  field: Field
  value: Json
  isChanged: boolean
  /** For one session: what it has, or would have, from the settings for all. */
  inherited?: Json
  /** What outranks this value, which is always said. */
  outranked: string[]
  /** From when a change counts, if not at once. */
  delay: string | undefined
  children?: ComponentChildren
  /** `undefined` unsets it. */
  save: (value: Json | undefined) => Promise<void>
}

export function inWords(value: Json | undefined): string {
  return typeof value === 'boolean' ? (value ? 'on' : 'off') : String(value ?? '') || 'none'
}

/** A change is saved at once. The daemon alone judges it, and its refusal is shown beside the field. */
export function SettingRow({ field, value, isChanged, inherited, outranked, delay, children, save }: Props): VNode {
  const [outcome, setOutcome] = useState<{ error: string | null } | null>(null)
  const change = (next: Json | undefined): void =>
    void save(next).then(
      () => setOutcome({ error: null }),
      (error: unknown) => setOutcome({ error: messageOf(error) }),
    )
  const { name, about, range, usual } = field
  const source =
    inherited === undefined
      ? `default ${inWords(usual)}`
      : isChanged
        ? `its own; the others have ${inWords(inherited)}`
        : 'inherited from the settings for all sessions'
  return (
    <div class="setting">
      <div class="grow">
        <p id={`${name}-about`}>{about}</p>
        <p class="faint">
          <samp id={`${name}-name`}>{name}</samp>
          {range && ` · ${range}`} · {source}
          <span role="status">{outcome?.error === null && ' · saved'}</span>
        </p>
        {[...outranked, ...(delay && outcome?.error === null ? [delay] : [])].map((text) => (
          <p key={text} class="caveat" role="status">
            {text}
          </p>
        ))}
        <p class="problem" role="alert">
          <WithCode text={outcome?.error ?? ''} />
        </p>
      </div>
      {children}
      {isChanged && (
        <button class="quiet" aria-label={`Reset ${name}`} onClick={() => change(undefined)}>
          Reset
        </button>
      )}
      <Control field={field} value={value} change={change} />
    </div>
  )
}

function Control({ field, value, change }: { field: Field; value: Json; change: (value: Json) => void }): VNode {
  const { name, kind, choices } = field
  const named = { 'aria-labelledby': `${name}-name`, 'aria-describedby': `${name}-about` }
  const text = kind === 'list' ? asList(value).join(', ') : String(value ?? '')
  const input = useRef<HTMLInputElement>(null)
  // Not a controlled field: a refused text stays to be corrected, and so does the focus.
  useLayoutEffect(() => void (input.current && (input.current.value = text)), [text])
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
      ref={input}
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
