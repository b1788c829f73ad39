import type { Choice, Results, SessionView } from 'bide/client'
import type { VNode } from 'preact'
import { useContext, useState } from 'preact/hooks'
import { shortcutOf, SNOOZE_MINUTES, warningOf } from '../../src/ui-bridge/client/choice-manners.js'
import { ReadingContext } from '../inbox/readable.js'
import { AlwaysAllow } from '../rules/always-allow.js'
import { bide } from '../state/daemon-link.js'
import { daemonTime } from '../state/daemon-status.js'
import { hrefOf } from '../state/route.js'
import { attempt, note } from '../state/toast.js'
import { Action } from './action-button.js'
import { Dialog } from './elements.js'
import { type FieldReader, Form } from './form.js'
import { capitalised, spaced } from './phrases.js'

// The daemon says what the user may do, in `SessionView.choices`. This file says only where each stands and how it looks.

/** What a choice stands beside. A `form` has a control of its own, and the page has no `terminal` to give. */
export type Place =
  | 'session'
  | 'details'
  | 'changes'
  | 'item'
  | 'hold'
  | 'countdown'
  | 'form'
  | 'terminal'
  | `card ${string}`
  | `message ${string}`

interface Look {
  place?: Place
  label?: string
  tone?: 'primary' | 'danger'
  after?(result: unknown): void
}

/** An action with no row here is a plain button at the head of its session. */
const LOOKS: Partial<Record<Choice['action'], Look>> = {
  approve: { place: 'item', tone: 'primary' },
  deny: { place: 'item' },
  keepWaiting: { place: 'item' },
  checkIn: { place: 'item' },
  dismiss: { place: 'item' },
  alwaysAllow: { place: 'item' },
  snooze: { place: 'item' },
  unsnooze: { place: 'item' },
  handoff: { place: 'item' },
  abort: { place: 'countdown', tone: 'danger' },
  rename: { place: 'details' },
  send: { place: 'form' },
  answer: { place: 'form' },
  schedule: { place: 'form' },
  takeover: { place: 'terminal' },
  handBack: { place: 'terminal' },
  stopCommand: {
    label: 'Stop command',
    tone: 'danger',
    after: (result) => note((result as Results['stopCommand']).text),
  },
  merge: { place: 'changes', tone: 'primary' },
  discard: {
    place: 'changes',
    tone: 'danger',
    after: (result) => note((result as Results['discard']).text),
  },
  stop: { label: 'Stop session', tone: 'danger' },
  remove: {
    tone: 'danger',
    after: () => void (location.hash = hrefOf('inbox')),
  },
}

/** A host of a fleet that runs an older release lists none. */
const choicesOf = ({ choices = [] }: SessionView): Choice[] => choices

function placeOf({ action, params }: Choice, { cards, hold }: SessionView): Place {
  const named: Record<string, unknown> = params
  const card = cards.find(({ id }) => [named.card, named.request, named.id].includes(id))
  if (card) return `card ${card.id}`
  if (typeof named.message === 'string') return `message ${named.message}`
  return (action === 'checkIn' || action === 'handoff') && hold ? 'hold' : (LOOKS[action]?.place ?? 'session')
}

export function choicesAt(session: SessionView, place: Place): Choice[] {
  return choicesOf(session).filter((choice) => placeOf(choice, session) === place)
}

export function choiceOf(session: SessionView, action: Choice['action']): Choice | undefined {
  return choicesOf(session).find((choice) => choice.action === action)
}

/** Its params name the very item, so a click can never approve one that arrived after the page was drawn. */
export async function take({ action, params }: Choice, needed: object = {}): Promise<void> {
  const call = bide()[action] as (params: object) => Promise<unknown>
  const result = await call({ ...params, ...needed })
  LOOKS[action]?.after?.(result)
}

export function ChoiceButtons(props: { session: SessionView; place: Place; hasKeys?: boolean }): VNode {
  const { session, place, hasKeys } = props
  const choices = choicesAt(session, place)
  const forRule = choices.filter(({ action }) => action === 'alwaysAllow')
  return (
    <>
      {choices.map((choice) =>
        forRule.includes(choice) ? (
          choice === forRule[0] && <AlwaysAllow key={choice.action} session={session} choices={forRule} />
        ) : choice.needs === 'until' ? (
          <UntilSelect key={choice.action} choice={choice} />
        ) : (
          <ChoiceButton
            key={choice.label}
            {...{ session, choice }}
            shortcut={hasKeys ? shortcutOf(choice, choices) : undefined}
          />
        ),
      )}
    </>
  )
}

/** A choice that needs a line of text, or has a warning, opens a dialog first. */
function ChoiceButton({
  session,
  choice,
  shortcut,
}: {
  session: SessionView
  choice: Choice
  shortcut?: string
}): VNode {
  const { needs } = choice
  const { label = choice.label, tone } = LOOKS[choice.action] ?? {}
  const warning = warningOf(choice, session)
  const [isAsking, setAsking] = useState(false)
  const submit = async (field: FieldReader): Promise<void> => {
    await take(choice, needs ? { [needs]: field(needs) ?? '' } : {})
    setAsking(false)
  }
  const asks = Boolean(needs || warning)
  return (
    <>
      <Action
        answers={choice.action !== 'abort'}
        tone={tone}
        shortcut={shortcut}
        run={() => (asks ? setAsking(true) : take(choice))}
      >
        {asks ? `${label}…` : label}
      </Action>
      {isAsking && (
        <Dialog
          title={`${label}${'engine' in choice.params ? ':' : ''} ${session.name}${needs ? '' : '?'}`}
          onClose={() => setAsking(false)}
        >
          <Form submit={submit} buttons={<button class={tone ?? 'primary'}>{label}</button>}>
            {warning && <p class="wide">{warning}</p>}
            {needs && (
              <label class="wide">
                {capitalised(spaced(needs))}
                <input type="text" name={needs} required autofocus />
              </label>
            )}
          </Form>
        </Dialog>
      )}
    </>
  )
}

function UntilSelect({ choice }: { choice: Choice }): VNode {
  const reading = useContext(ReadingContext)
  const pick = (select: HTMLSelectElement): void => {
    const until = Math.round(daemonTime() + Number(select.value) * 60_000)
    select.value = ''
    void attempt(() => (reading?.assertRead(), take(choice, { until })))
  }
  return (
    <select
      aria-disabled={reading?.isReady === false}
      aria-label={choice.label}
      aria-keyshortcuts="Z"
      onChange={(event) => pick(event.currentTarget)}
    >
      <option value="" hidden>
        {choice.label}
      </option>
      {Object.entries(SNOOZE_MINUTES).map(([label, minutes]) => (
        <option key={label} value={minutes}>
          {label}
        </option>
      ))}
    </select>
  )
}
