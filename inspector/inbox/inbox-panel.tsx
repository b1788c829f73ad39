import type { Need } from 'bide/client'
import type { VNode } from 'preact'
import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import { loaded, needs, sessions } from '../state/live-sessions.js'
import { hrefOf } from '../state/route.js'
import { choiceOf } from '../widgets/choice-buttons.js'
import { Empty } from '../widgets/elements.js'
import { MessageBox } from '../widgets/message-box.js'
import { counted, previewOf, workplaceOf } from '../widgets/phrases.js'
import { Time } from '../widgets/time.js'
import { VirtualList } from '../widgets/virtual-list.js'
import { NeedBody, NeedLabel } from './need-text.js'

const keyOf = (need: Need): string => need.key

/** One item is open. It stays open whatever arrives, and when it leaves, the one that takes its place opens. */
export function Inbox(): VNode {
  const all = needs.value
  const [, redraw] = useState({})
  const cursor = useRef({ key: '', at: 0 })
  // Until the whole inbox is here, an older demand may still belong on top.
  const found = loaded.value === 'newest' ? 0 : all.findIndex(({ key }) => key === cursor.current.key)
  const at = found >= 0 ? found : cursor.current.at < all.length ? cursor.current.at : 0
  cursor.current = { key: all[at]?.key ?? '', at }
  const open = (to: number): void => {
    const need = all[to]
    if (need) cursor.current = { key: need.key, at: to }
    redraw({})
  }
  const demands = all.filter(({ level }) => level === 'demand').length
  return (
    <section class="inbox pane" aria-labelledby="inbox-title">
      <header class="pane-head">
        <h1 id="inbox-title">Inbox</h1>
        <span class="faint grow" role="status">
          {all.length > 0 && `${demands} waiting on you · ${all.length - demands} to read`}
        </span>
        {all.length > 1 && (
          <span class="steppers">
            <button class="quiet" aria-label="Previous item" aria-keyshortcuts="K" onClick={() => open(at - 1)}>
              ↑
            </button>
            <button class="quiet" aria-label="Next item" aria-keyshortcuts="J" onClick={() => open(at + 1)}>
              ↓
            </button>
          </span>
        )}
      </header>
      {all.length === 0 ? (
        <AllClear />
      ) : (
        <VirtualList label="Inbox items" items={all} keyOf={keyOf} rowPx={66} reveal={cursor.current.key}>
          {(need) => <Entry need={need} isOpen={need === all[at]} onOpen={() => open(all.indexOf(need))} />}
        </VirtualList>
      )}
    </section>
  )
}

function Entry({ need, isOpen, onOpen }: { need: Need; isOpen: boolean; onOpen: () => void }): VNode {
  const { session } = need
  const head = useRef<HTMLButtonElement>(null)
  // The keyboard goes on from here, whether the focus left with an item or stayed on one that has closed.
  useLayoutEffect(() => {
    if (isOpen && document.activeElement?.matches('body, .need-head')) head.current?.focus({ preventScroll: true })
  }, [isOpen])
  const link = (
    <a class="button quiet" href={hrefOf('session', session.id)} aria-keyshortcuts="O">
      Open session <kbd aria-hidden="true">O</kbd>
    </a>
  )
  return (
    <article class={`need is-${need.level}${isOpen ? ' is-open' : ''}`} aria-label={session.name}>
      <button class="need-head" ref={head} aria-expanded={isOpen} onClick={onOpen}>
        <NeedLabel need={need} />
        <strong class="clip">{session.name}</strong>
        <span class="faint clip grow" title={session.cwd}>
          {workplaceOf(session)}
        </span>
        <span class="faint">
          {need.kind === 'countdown' ? (
            <Time at={need.countdown.dueAt ?? 0} as="left" />
          ) : (
            <Time at={need.at} as="ago" />
          )}
        </span>
        {!isOpen && <span class="need-preview clip">{lineOf(need)}</span>}
      </button>
      {isOpen && (
        <div class="need-body">
          <NeedBody need={need} hasKeys link={link}>
            {need.kind === 'item' && choiceOf(session, 'send') && <MessageBox session={session} />}
          </NeedBody>
        </div>
      )}
    </article>
  )
}

function lineOf(need: Need): string {
  if (need.kind === 'countdown') return need.countdown.reason
  return need.kind === 'card' ? previewOf(need.card.kind, need.card.text) : previewOf(need.item.reason, need.item.text)
}

function AllClear(): VNode {
  if (loaded.value === 'nothing' || loaded.value === 'newest') return <Empty title="Loading…" />
  const all = [...sessions.value.values()]
  const held = all.filter(({ status }) => status === 'held').length
  const working = all.filter(({ status }) => ['running', 'probing', 'nudged'].includes(status)).length
  return (
    <Empty title="Nothing needs you">
      <p>
        {held + working > 0 && `${counted(working, 'agent')} working, ${held} waiting quietly. `}
        Questions, permissions and finished work will appear here.
      </p>
    </Empty>
  )
}
