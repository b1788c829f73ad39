import type { VNode } from 'preact'
import { ABOUT, spaced } from '../parts/words.js'
import type { Need } from './needs-of.js'

export function NeedLabel({ need }: { need: Need }): VNode {
  return <span class={`chip is-${toneOf(need)}`}>{labelOf(need)}</span>
}

function toneOf(need: Need): string {
  const isAlarm =
    need.kind === 'card' ? need.card.kind === 'runaway' : need.kind === 'item' && need.item.reason === 'error'
  return isAlarm ? 'alarm' : need.level
}

function labelOf(need: Need): string {
  if (need.kind === 'countdown') return 'Countdown'
  if (need.kind === 'card') return ABOUT[need.card.kind]
  const { reason, detail } = need.item
  if (detail === 'plan') return 'Plan'
  return detail && reason === 'wait_timeout' ? `${ABOUT[reason]} · ${spaced(detail)}` : ABOUT[reason]
}
