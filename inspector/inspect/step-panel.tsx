import type { ActorView, Json, Step } from 'bide/client'
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { statePath } from '../chart/state-value.js'
import { asObject, asText } from '../widgets/json-values.js'
import { Time } from '../widgets/time.js'
import { VirtualList } from '../widgets/virtual-list.js'

/** The fields of an object. With `before`, those that differ from it come first, lit. */
function JsonView({ value, before }: { value: Json; before?: Json }): VNode {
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

const keyOf = (step: Step): string => String(step.seq)

interface Props {
  steps: readonly Step[]
  at: number
  actor: ActorView | undefined
  onPick: (seq: number) => void
}

/** The events, and of the chosen one its rule, its fields and the context that it left. */
export function StepPanel({ steps, at, actor, onPick }: Props): VNode {
  const step = steps[at]
  const before = steps[at - 1]?.actors.find(({ id }) => id === actor?.id)
  const decision = asObject(asObject(step?.actors[0]?.context).decision)
  const rule = step?.rule ?? asText(decision.rule)
  return (
    <>
      {step && (
        <section class="events pane">
          <VirtualList label="Events" items={steps} keyOf={keyOf} rowPx={24} fromEnd reveal={keyOf(step)}>
            {(each) => (
              <button class="event" aria-current={each === step} onClick={() => onPick(each.seq)}>
                <Time at={each.at} as="clock" />
                <samp class="clip grow">
                  {each.event.type}
                  {each.run && ` ×${each.run.count}`}
                </samp>
                {each.event.restarted && (
                  <span class="chip" title="The first step since Bide restarted">
                    restart
                  </span>
                )}
                {each.transitions.some(({ targets }) => targets.length > 0) && (
                  <span class={`status is-${statePath(each.actors[0]?.value).split('.')[0]}`}>
                    {statePath(each.actors[0]?.value).split('.')[0]}
                  </span>
                )}
              </button>
            )}
          </VirtualList>
        </section>
      )}
      <div class="step-facts" role="group" aria-label="This step" tabIndex={0}>
        {rule && (
          <section>
            <h2>{step?.rule ? 'Rule that decided' : 'Last rule before this step'}</h2>
            <p>
              <code>{rule}</code> {decision.rule === rule && asText(decision.summary)}
            </p>
          </section>
        )}
        {step && (
          <section>
            <h2>Event</h2>
            <JsonView value={step.event} />
          </section>
        )}
        {actor && (
          <section>
            <h2>Context</h2>
            <JsonView value={actor.context} before={before?.context} />
          </section>
        )}
      </div>
    </>
  )
}
