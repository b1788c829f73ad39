import type { Row } from 'bide/client'
import type { AutoWaitedTag, ReplyEntry, RowEntry } from 'bide/detect'
import type { ComponentChildren, VNode } from 'preact'
import { diffOf } from '../../src/ui-bridge/client/diff-of.js'
import { Fact, Literal, Verbatim, WithCode } from '../widgets/elements.js'
import { Markdown } from '../widgets/markdown.js'
import { firstWords, HOLDS, sizeOfEdit } from '../widgets/phrases.js'
import { Time } from '../widgets/time.js'

type Message = Extract<Row, { kind: 'message' }>

const SENT_BY_BIDE: Record<Exclude<Message['from'], 'user' | 'agent'>, string> = {
  probe: 'Hidden question',
  card_request: 'Asked for a card',
  check_in: 'Check-in',
  auto_check_in: 'Automatic check-in',
  wake: 'Scheduled wake',
  event: 'Event',
  job_ended: 'Job ended',
  continue: 'Told to continue',
  gate: 'Next step',
  notice: 'Notice',
}

/** The bracket that tells the agent who wrote an automatic message. */
const SIGNATURE = /^\[[^\]]*\]/

const REQUESTS = { permission: 'Asked for permission', question: 'Asked a question', plan: 'Proposed a plan' }

export function EntryView({ entry }: { entry: ReplyEntry | RowEntry }): VNode {
  if (entry.kind === 'reply') return <Reply entry={entry} />
  const { row } = entry
  const said = (who: string, text: string, tone = ''): VNode => (
    <Speech who={who} at={row.at} tone={tone}>
      {tone === 'from-user' ? <Literal text={text} /> : <Markdown text={text} />}
    </Speech>
  )
  switch (row.kind) {
    case 'message':
      if (row.from === 'user') return said('You', row.text, 'from-user')
      if (row.from === 'agent') return said(row.sender ?? 'Another agent', row.text, 'from-user')
      return (
        <Aside
          who="Bide"
          at={row.at}
          line={`${SENT_BY_BIDE[row.from]} ${entry.badge ?? ''}`}
          rest={row.text.replace(SIGNATURE, '')}
        >
          <Markdown text={row.text} />
        </Aside>
      )
    case 'text':
      return said(row.subAgent ? 'Sub-agent' : 'Agent', row.text, 'in-turn')
    case 'tool':
      return (
        <Aside
          who=""
          at={row.at}
          line={
            row.state === 'done'
              ? row.diff
                ? `${row.name} ${sizeOfEdit(diffOf(row))}`
                : row.name
              : `${row.name} (${row.state})`
          }
          rest={row.summary === row.name ? '' : row.summary}
          isCode
        >
          <Verbatim text={row.diff ?? row.summary} />
          {row.output && <pre tabIndex={0}>{row.output}</pre>}
        </Aside>
      )
    case 'request':
      return (
        <Speech who="Agent" at={row.at} tone="">
          <span class="chip is-demand">{REQUESTS[row.request]}</span>
          {row.request === 'permission' ? <Verbatim text={row.text} /> : <Literal text={row.text} />}
        </Speech>
      )
    case 'answer':
      return said(
        row.by === 'user' ? 'You' : row.rule ? 'Rule' : 'Policy',
        row.allowed ? row.text || 'Approved.' : `Denied. ${row.text}`,
        'from-user',
      )
    case 'decision':
      return (
        <Speech who="Bide" at={row.at} tone="remark">
          {row.summary} <code class="rule">{row.rule}</code>
        </Speech>
      )
    case 'notice':
      return (
        <Speech who="Bide" at={row.at} tone="remark plain">
          <WithCode text={row.text} />
        </Speech>
      )
    case 'unknown':
      return (
        <Aside who="Engine" at={row.at} line="Unknown message" rest={row.raw} isCode>
          <pre tabIndex={0}>{row.raw}</pre>
        </Aside>
      )
  }
}

function Reply({ entry: { row, prose, card, tag } }: { entry: ReplyEntry }): VNode {
  return (
    <Speech who="Agent" at={row.at} tone="">
      {prose ? <Markdown text={prose} /> : !card && <p class="faint">Ended its turn with nothing to say.</p>}
      {card && (
        <dl class="glance facts">
          <dt>Summary</dt>
          <dd>{card.summary}</dd>
          <dt>Action</dt>
          <dd>{card.action}</dd>
        </dl>
      )}
      {tag && <Tag tag={tag} />}
      {prose !== row.text.trim() && (
        <details class="faint">
          <summary>As written, with its markers</summary>
          <pre tabIndex={0}>{row.text}</pre>
        </details>
      )}
    </Speech>
  )
}

function Tag({ tag }: { tag: AutoWaitedTag }): VNode {
  return (
    <details class="tag">
      <summary>
        <span class="chip is-held">{tag.label}</span> {tag.summary} <code class="rule">{tag.rule}</code>
      </summary>
      <dl class="facts">
        <Fact name="Hold" value={tag.hold && HOLDS[tag.hold]} />
        <Fact name="Category" value={tag.category} />
        <Fact name="Matched" value={tag.matched} />
      </dl>
    </details>
  )
}

function Speech(props: { who: string; at: number; tone: string; children: ComponentChildren }): VNode {
  return (
    <div class={`speech ${props.tone}`}>
      <span class="who clip">{props.who}</span>
      <div class="said">{props.children}</div>
      <Time at={props.at} as="clock" />
    </div>
  )
}

/** One quiet line that opens on the whole of it. */
function Aside(props: {
  who: string
  at: number
  line: string
  rest: string
  isCode?: boolean
  children: ComponentChildren
}): VNode {
  return (
    <Speech who={props.who} at={props.at} tone="remark">
      <details>
        <summary class="clip">
          <strong>{props.line}</strong>{' '}
          {props.isCode ? <samp>{props.rest.slice(0, 300)}</samp> : firstWords(props.rest)}
        </summary>
        {props.children}
      </details>
    </Speech>
  )
}
