import type { Need, Request, SessionView } from 'bide/client'
import type { ComponentChildren, VNode } from 'preact'
import { NEED_KINDS } from '../../src/detect/need-kinds.js'
import { keyOf, titleOf } from '../../src/ui-bridge/client/needs-of.js'
import { sessions } from '../state/live-sessions.js'
import { ChoiceButtons } from '../widgets/choice-buttons.js'
import { Literal, Verbatim } from '../widgets/elements.js'
import { Markdown } from '../widgets/markdown.js'
import { counted } from '../widgets/phrases.js'
import { Time } from '../widgets/time.js'
import { AnswerButton, QuestionForm } from './question-form.js'
import { Readable } from './readable.js'

export function NeedLabel({ need }: { need: Need }): VNode {
  return <span class={`chip is-${toneOf(need)}`}>{titleOf(need)}</span>
}

function toneOf(need: Need): string {
  const about = need.kind === 'card' ? need.card.kind : need.kind === 'item' && need.item.reason
  return about && NEED_KINDS[about].isAlarm ? 'alarm' : need.level
}

interface Props {
  need: Need
  hasKeys?: boolean
  /** In place of its text. */
  instead?: ComponentChildren
  /** At the end of its row of actions. */
  link?: ComponentChildren
  /** What else answers it. */
  children?: ComponentChildren
}

/** What the user must read, and the ways to act on it. */
export function NeedBody({ need, hasKeys, instead, link, children }: Props): VNode {
  const { session } = need
  const key = keyOf(need)
  const stands = (): boolean => {
    const { inbox, snoozed, cards = [] } = sessions.peek().get(session.id) ?? {}
    return [inbox, snoozed, ...cards].some((shown) => shown?.key === key)
  }
  const isReply = need.kind === 'item' && session.requests.length === 0 && need.item.detail !== 'plan'
  return (
    <Readable
      name={`${session.id} ${key}`}
      text={instead || <NeedText need={need} />}
      fromEnd={isReply && need.item.reason === 'question'}
      stands={stands}
    >
      {need.kind === 'item' && need.item.earlier && (
        <details open>
          <summary class="faint">Earlier, while a job kept it back</summary>
          <Markdown text={need.item.earlier} />
        </details>
      )}
      {need.kind === 'item' && session.control !== 'bide' && (
        <p class="faint">This session is in its own terminal, so answer it there.</p>
      )}
      <div class="actions">
        {need.kind === 'item' && <AnswerButton session={session} hasKeys={hasKeys} />}
        <ChoiceButtons
          key={key}
          session={session}
          place={need.kind === 'card' ? `card ${need.card.id}` : need.kind}
          hasKeys={hasKeys}
        />
        <span class="grow" />
        {link}
      </div>
      {children}
    </Readable>
  )
}

function NeedText({ need }: { need: Need }): VNode {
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
  const { session, item } = need
  const [request, ...later] = session.requests
  if (request) {
    return (
      <>
        <RequestText session={session} request={request} />
        {later.length > 0 && <p class="faint">{counted(later.length, 'more request')} after this one.</p>}
      </>
    )
  }
  if (item.reason === 'permission') return <Verbatim text={item.text} />
  return item.detail === 'plan' ? <Literal text={item.text} /> : <Markdown text={item.text} />
}

function RequestText({ session, request }: { session: SessionView; request: Request }): VNode {
  const { kind, text, tool, input, warning, questions } = request
  if (questions?.length) return <QuestionForm session={session} request={request} />
  if (kind !== 'permission') return <Literal text={text} />
  // The engine's warning is also the end of the text, for clients that know of no other place.
  const ending = `\n\nWarning: ${warning}`
  return (
    <>
      {warning && (
        <p class="callout is-alarm">
          <strong>The engine wants you to judge this.</strong> {warning}
        </p>
      )}
      <p>The agent asks to use {tool ? <code>{tool}</code> : 'a tool'}:</p>
      <Verbatim text={warning && text.endsWith(ending) ? text.slice(0, -ending.length) : text} />
      {input !== undefined && (
        <details open={/… \(\d+ more characters\)/.test(text)}>
          <summary>Its full input</summary>
          <Verbatim text={JSON.stringify(input, null, 2)} />
        </details>
      )}
    </>
  )
}
