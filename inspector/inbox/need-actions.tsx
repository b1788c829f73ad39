import type { ComponentChildren, VNode } from 'preact'
import { Action } from '../parts/action.js'
import { bide } from '../state/connection.js'
import { daemonTime } from '../state/daemon.js'
import { attempt, note } from '../state/toast.js'
import type { Need } from './needs-of.js'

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
        {choicesFor(need).map(({ label, run, tone, shortcut }) => (
          <Action key={label} run={run} tone={tone} shortcut={hasKeys ? shortcut : undefined}>
            {label}
          </Action>
        ))}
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

function choicesFor(need: Need): Choice[] {
  const session = need.session.id
  // A request is always named, so that a click can never approve one that arrived after the page was drawn.
  const verdicts = (request: string): Choice[] => [
    { label: 'Approve', tone: 'primary', shortcut: 'Shift+A', run: () => bide().approve({ session, request }) },
    { label: 'Deny', shortcut: 'Shift+D', run: () => bide().deny({ session, request }) },
  ]
  const dismiss = (card?: string): Choice => ({
    label: 'Dismiss',
    shortcut: 'E',
    run: () => bide().dismiss({ session, card }),
  })
  if (need.kind === 'countdown') return [{ label: 'Abort', tone: 'danger', run: () => bide().abort({ session }) }]
  if (need.kind === 'card') {
    const { id, kind } = need.card
    if (kind === 'approval') return verdicts(id)
    if (kind !== 'runaway') return [dismiss(id)]
    const stop = async (): Promise<void> => note((await bide().stopCommand({ id })).text)
    return [{ label: 'Stop command', tone: 'danger', run: stop }, dismiss(id)]
  }
  const [request] = need.session.requests
  const isOurs = need.session.control === 'bide'
  if (request) return request.kind === 'question' || !isOurs ? [] : verdicts(request.id)
  if (need.item.reason !== 'wait_timeout') return [dismiss()]
  return [
    { label: 'Keep waiting', shortcut: 'W', run: () => bide().keepWaiting({ session }) },
    ...(isOurs ? [{ label: 'Check in', shortcut: 'C', run: () => bide().checkIn({ session }) }] : []),
    dismiss(),
  ]
}
