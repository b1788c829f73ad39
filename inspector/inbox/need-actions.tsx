import type { InboxItem, Params, SessionView } from 'bide/client'
import type { ComponentChildren, VNode } from 'preact'
import { bide } from '../state/daemon-link.js'
import { daemonTime } from '../state/daemon-status.js'
import { attempt, note } from '../state/toast.js'
import { Action } from '../widgets/action-button.js'
import type { Need } from './need-list.js'

interface Choice {
  label: string
  run: () => unknown
  tone?: 'primary' | 'danger'
  shortcut?: string
}

const SNOOZES = { '15 minutes': 15, '1 hour': 60, '4 hours': 240, '1 day': 1440 }

export function NeedActions(props: { need: Need; hasKeys?: boolean; children?: ComponentChildren }): VNode {
  const { need, hasKeys } = props
  const { session } = need
  const snooze = (select: HTMLSelectElement): void => {
    const until = Math.round(daemonTime() + Number(select.value) * 60_000)
    select.value = ''
    void attempt(() => bide().snooze({ session: session.id, until }))
  }
  return (
    <>
      {need.kind === 'item' && session.control !== 'bide' && (
        <p class="faint">This session is in its own terminal, so answer it there.</p>
      )}
      <div class="actions">
        <Buttons choices={choicesFor(need)} hasKeys={hasKeys} />
        {need.kind === 'item' && (
          <select aria-label="Snooze" aria-keyshortcuts="Z" onChange={(event) => snooze(event.currentTarget)}>
            <option value="" hidden>
              Snooze
            </option>
            {Object.entries(SNOOZES).map(([label, minutes]) => (
              <option key={label} value={minutes}>
                {label}
              </option>
            ))}
          </select>
        )}
        <span class="grow" />
        {props.children}
      </div>
    </>
  )
}

/** A snooze hides an item from the inbox, but it can still be answered in its session. */
export function SnoozedActions({ session }: { session: SessionView }): VNode {
  return <Buttons choices={requestChoices(session) ?? [dismiss({ session: session.id })]} hasKeys />
}

function Buttons({ choices, hasKeys }: { choices: Choice[]; hasKeys?: boolean }): VNode {
  return (
    <>
      {choices.map(({ label, run, tone, shortcut }) => (
        <Action key={label} run={run} tone={tone} shortcut={hasKeys ? shortcut : undefined}>
          {label}
        </Action>
      ))}
    </>
  )
}

function choicesFor(need: Need): Choice[] {
  const session = need.session.id
  if (need.kind === 'item') return requestChoices(need.session) ?? itemChoices(need.session, need.item)
  if (need.kind === 'countdown') return [{ label: 'Abort', tone: 'danger', run: () => bide().abort({ session }) }]
  const { id, kind } = need.card
  if (kind === 'approval') return verdictsOn(session, id)
  if (kind !== 'runaway') return [dismiss({ session, card: id })]
  const stop = async (): Promise<void> => note((await bide().stopCommand({ id })).text)
  return [{ label: 'Stop command', tone: 'danger', run: stop }, dismiss({ session, card: id })]
}

function requestChoices({ id, control, requests: [request] }: SessionView): Choice[] | undefined {
  return request && (request.kind === 'question' || control !== 'bide' ? [] : verdictsOn(id, request.id))
}

function itemChoices({ id: session, control }: SessionView, { reason, detail, raisedAt }: InboxItem): Choice[] {
  const isOurs = control === 'bide'
  if (isOurs && (reason === 'permission' || detail === 'plan')) {
    // The request has outlived its turn, so it has no id to name, and a message answers it.
    const say = (text: string) => () => bide().send({ session, text })
    return [...verdicts(say('Approved. Go ahead.'), say('Not approved.')), dismiss({ session, raisedAt })]
  }
  if (reason !== 'wait_timeout') return [dismiss({ session, raisedAt })]
  return [
    { label: 'Keep waiting', shortcut: 'W', run: () => bide().keepWaiting({ session }) },
    ...(isOurs ? [{ label: 'Check in', shortcut: 'C', run: () => bide().checkIn({ session }) }] : []),
    dismiss({ session, raisedAt }),
  ]
}

/** A request is always named, so that a click can never approve one that arrived after the page was drawn. */
function verdictsOn(session: string, request: string): Choice[] {
  return verdicts(
    () => bide().approve({ session, request }),
    () => bide().deny({ session, request }),
  )
}

function verdicts(approve: Choice['run'], deny: Choice['run']): Choice[] {
  return [
    { label: 'Approve', tone: 'primary', shortcut: 'Shift+A', run: approve },
    { label: 'Deny', shortcut: 'Shift+D', run: deny },
  ]
}

function dismiss(what: Params<'dismiss'>): Choice {
  return { label: 'Dismiss', shortcut: 'E', run: () => bide().dismiss(what) }
}
