import type { AuditRow } from 'bide/client'
import type { VNode } from 'preact'
import { useRef } from 'preact/hooks'
import { isDevice } from '../state/daemon-link.js'
import { hrefOf } from '../state/route.js'
import { attempt } from '../state/toast.js'
import { Action } from '../widgets/action-button.js'
import { Time } from '../widgets/time.js'

const TONES: Partial<Record<AuditRow['outcome'], string>> = {
  hold: 'is-held',
  probe: 'is-probing',
  surface: 'is-demand',
}

interface Props {
  row: AuditRow
  mark: (verdict: 'good' | 'bad' | null, reason?: string) => Promise<void>
}

export function AuditEntry({ row, mark }: Props): VNode {
  const marked = row.mark
  // The field's change and a tap on a mark can come in one instant, before the row knows of either.
  const reason = useRef<HTMLInputElement>(null)
  const meant = useRef<'good' | 'bad' | null | undefined>(undefined)
  const save = async (verdict: 'good' | 'bad' | null): Promise<void> => {
    meant.current = verdict
    await mark(verdict, reason.current?.value)
  }
  const button = (verdict: 'good' | 'bad', label: string): VNode => (
    <Action pressed={marked?.verdict === verdict} run={() => save(marked?.verdict === verdict ? null : verdict)}>
      {label}
    </Action>
  )
  return (
    <li>
      <div class="audit-who">
        {row.sessionName ? (
          <a class="clip" href={hrefOf('session', row.sessionId)}>
            {row.sessionName}
          </a>
        ) : (
          <span class="faint">deleted session</span>
        )}
        <span class="faint">
          <Time at={row.at} as="clock" />
        </span>
      </div>
      <div class="audit-what">
        <p>
          <span class={`chip ${TONES[row.outcome] ?? ''}`}>{row.outcome}</span> {row.summary}{' '}
          <code class="rule">{row.rule}</code>
          {row.category && <code class="rule">{row.category}</code>}
        </p>
        {row.replyStart && (
          <blockquote>
            <Matched text={row.replyStart} words={row.matched ?? ''} />
          </blockquote>
        )}
        {marked && (
          <input
            ref={reason}
            type="text"
            aria-label="Reason for the mark"
            placeholder="Why? (optional)"
            maxLength={200}
            readOnly={isDevice.value}
            defaultValue={marked.reason}
            onChange={() => void attempt(() => save(meant.current === undefined ? marked.verdict : meant.current))}
          />
        )}
      </div>
      {!isDevice.value && (
        <div class="actions">
          {button('good', 'Good')}
          {button('bad', 'Bad')}
        </div>
      )}
    </li>
  )
}

/** The matched words are lit where they stand, or added when they lie past the stored start of the reply. */
function Matched({ text, words }: { text: string; words: string }): VNode {
  if (!words) return <>{text}</>
  // The rules read a plainer text, with one kind of dash and quote and no emphasis, so only the words are compared.
  const pattern = words.match(/[\p{L}\p{N}]+/gu)?.join('[^\\p{L}\\p{N}]+')
  const found = pattern ? new RegExp(pattern, 'iu').exec(text) : null
  return (
    <>
      {found ? text.slice(0, found.index) : `${text.replace(/…$/, '')} … `}
      <mark>{found?.[0] ?? words}</mark>
      {found && text.slice(found.index + found[0].length)}
    </>
  )
}
