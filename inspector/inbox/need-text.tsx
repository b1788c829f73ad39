import type { VNode } from 'preact'
import { useLayoutEffect, useRef } from 'preact/hooks'
import { Markdown } from '../parts/markdown.js'
import { Time } from '../parts/time.js'
import { Verbatim } from '../parts/verbatim.js'
import { counted } from '../parts/words.js'
import type { Request, SessionView } from 'bide/client'
import type { Need } from './needs-of.js'
import { QuestionForm } from './question-form.js'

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
