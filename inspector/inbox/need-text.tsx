import type { VNode } from 'preact'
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
        {command && !text.includes(command) && <Verbatim text={command} />}
        {change && <Verbatim text={`${change.name}: ${JSON.stringify(change.value)}`} />}
      </>
    )
  }
  const [request, ...later] = need.session.requests
  if (!request) return <Markdown text={need.item.text} />
  return (
    <>
      <RequestText session={need.session} request={request} />
      {later.length > 0 && <p class="faint">{counted(later.length, 'more request')} after this one.</p>}
    </>
  )
}

function RequestText({ session, request }: { session: SessionView; request: Request }): VNode {
  if (request.questions?.length) return <QuestionForm key={request.id} session={session} request={request} />
  if (request.kind !== 'permission') return <Markdown text={request.text} />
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
