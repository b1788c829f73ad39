import type { Request, SessionView } from 'bide/client'
import type { ComponentChildren, VNode } from 'preact'
import { useLayoutEffect, useRef } from 'preact/hooks'
import { ChoiceButtons } from '../widgets/choice-buttons.js'
import { Verbatim } from '../widgets/elements.js'
import { Markdown } from '../widgets/markdown.js'
import { ABOUT, counted, spaced } from '../widgets/phrases.js'
import { Time } from '../widgets/time.js'
import type { Need } from './need-list.js'
import { QuestionForm } from './question-form.js'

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

/** What the user must read in order to act. */
export function NeedText({ need }: { need: Need }): VNode {
  if (need.kind === 'countdown') {
    const { reason, command, dueAt } = need.countdown
    return (
      <>
        <p>
          {reason}. This runs in <strong>{dueAt !== null && <Time at={dueAt} as="left" />}</strong>:
        </p>
        <Verbatim text={command} />
      </>
    )
  }
  if (need.kind === 'card') {
    const { text, command, change } = need.card
    return (
      <>
        <p class="plain">{text}</p>
        {command && <Verbatim text={command} />}
        {change && <Verbatim text={`${change.name}: ${JSON.stringify(change.value)}`} />}
      </>
    )
  }
  const { reason, detail, text } = need.item
  if (need.session.requests.length > 0) return <Requests session={need.session} />
  if (reason === 'permission') return <Verbatim text={text} />
  return <LongText text={text} fromEnd={reason === 'question' && detail !== 'plan'} />
}

export function NeedActions(props: { need: Need; hasKeys?: boolean; children?: ComponentChildren }): VNode {
  const { need, hasKeys } = props
  const { session } = need
  return (
    <>
      {need.kind === 'item' && session.control !== 'bide' && (
        <p class="faint">This session is in its own terminal, so answer it there.</p>
      )}
      <div class="actions">
        <ChoiceButtons
          session={session}
          place={need.kind === 'card' ? `card ${need.card.id}` : need.kind}
          hasKeys={hasKeys}
        />
        <span class="grow" />
        {props.children}
      </div>
    </>
  )
}

/** The oldest open request, which is the one to answer. */
export function Requests({ session }: { session: SessionView }): VNode {
  const [request, ...later] = session.requests
  return (
    <>
      {request && <RequestText session={session} request={request} />}
      {later.length > 0 && <p class="faint">{counted(later.length, 'more request')} after this one.</p>}
    </>
  )
}

/** It scrolls in its own box, so that the actions stay in sight. A question stands at the end of its reply. */
function LongText({ text, fromEnd = false }: { text: string; fromEnd?: boolean }): VNode {
  const box = useRef<HTMLDivElement>(null)
  useLayoutEffect(() => void box.current?.scrollTo(0, fromEnd ? box.current.scrollHeight : 0), [text, fromEnd])
  return (
    <div class="long-text" ref={box} role="group" aria-label="Its text" tabIndex={0}>
      <Markdown text={text} />
    </div>
  )
}

function RequestText({ session, request }: { session: SessionView; request: Request }): VNode {
  if (request.questions?.length) return <QuestionForm key={request.id} session={session} request={request} />
  if (request.kind !== 'permission') return <LongText text={request.text} />
  return (
    <>
      <p>The agent asks to use {request.tool ? <code>{request.tool}</code> : 'a tool'}:</p>
      <Verbatim text={request.text} />
      {request.input !== undefined && (
        <details>
          <summary>Its full input</summary>
          <Verbatim text={JSON.stringify(request.input, null, 2)} />
        </details>
      )}
    </>
  )
}
