import type { Json } from 'bide/client'
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { asObject } from '../parts/json.js'

/** The fields of an object. With `before`, those that differ from it come first, lit. */
export function JsonView({ value, before }: { value: Json; before?: Json }): VNode {
  const fields = Object.entries(Array.isArray(value) ? value : asObject(value)).map(([name, inner]) => ({
    name,
    inner,
    isChanged: before !== undefined && JSON.stringify(inner) !== JSON.stringify(asObject(before)[name]),
  }))
  return (
    <ul class="json">
      {fields
        .sort((a, b) => Number(b.isChanged) - Number(a.isChanged))
        .map((field) => (
          <Field key={field.name} {...field} />
        ))}
    </ul>
  )
}

function Field({ name, inner, isChanged }: { name: string; inner: Json; isChanged: boolean }): VNode {
  const [isOpen, setOpen] = useState(false)
  const label = isChanged ? <mark title="Changed in this step">{name}</mark> : <b>{name}</b>
  const text = JSON.stringify(inner)
  if (typeof inner !== 'object' || inner === null || Object.keys(inner).length === 0) {
    const isInstant = typeof inner === 'number' && /(At|Since|Until|^at|^now)$/.test(name) && inner < 8.64e15
    return (
      <li>
        {label} {isInstant ? <span title={text}>{new Date(inner).toLocaleString('sv')}</span> : text}
      </li>
    )
  }
  return (
    <li>
      <details onToggle={(event) => setOpen(event.currentTarget.open)}>
        <summary class="clip">
          {label} {!isOpen && text.slice(0, 100)}
        </summary>
        {isOpen && <JsonView value={inner} />}
      </details>
    </li>
  )
}
