import type { SessionView } from 'bide/client'
import type { ComponentChildren, VNode } from 'preact'
import { useLayoutEffect, useRef } from 'preact/hooks'
import { diffOf } from '../../src/ui-bridge/client/diff-of.js'
import { spellOut } from '../../src/detect/unseen-characters.js'
import { type Standing, standingOf } from '../../src/ui-bridge/client/standing.js'

const TONES: Record<Standing, string> = {
  'needs you': 'demand',
  finished: 'news',
  waiting: 'held',
  working: 'running',
  snoozed: 'resting',
  idle: 'resting',
  stopped: 'stopped',
  archived: 'archived',
}

export function Dialog(props: { title: string; onClose: () => void; children: ComponentChildren }): VNode {
  const dialog = useRef<HTMLDialogElement>(null)
  useLayoutEffect(() => dialog.current?.showModal(), [])
  return (
    <dialog ref={dialog} aria-label={props.title} onClose={props.onClose}>
      <header>
        <h2>{props.title}</h2>
        <button type="button" class="quiet" onClick={() => dialog.current?.close()}>
          Close <kbd aria-hidden="true">Esc</kbd>
        </button>
      </header>
      {props.children}
    </dialog>
  )
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }): VNode {
  return (
    <div class="empty">
      <p class="empty-title">{title}</p>
      {children}
    </div>
  )
}

/** One line of a list of facts, or nothing if it has no value. */
export function Fact({ name, value }: { name: string; value: string | false | null | undefined }): VNode | null {
  if (!value) return null
  return (
    <>
      <dt>{name}</dt>
      <dd>{value}</dd>
    </>
  )
}

/** Where a session stands, in plain words. */
export function StatusBadge({ session }: { session: SessionView }): VNode {
  const standing = standingOf(session)
  return (
    <span
      class={`status is-${session.inbox?.reason === 'error' ? 'alarm' : TONES[standing]}`}
      title={session.description}
    >
      {standing}
    </span>
  )
}

/** A command as it will run, or an edit as it will be written. A character that hides or reorders others is spelt out, so what is approved is what is read. */
export function Verbatim({ text }: { text: string }): VNode {
  const diff = diffOf({ text }).map(({ kind, text: line }, at) => (
    <span key={at} class={`diff-${kind}`}>{`${line}\n`}</span>
  ))
  return (
    <pre class="verbatim" tabIndex={0}>
      {diff.length > 0 ? diff : spellOut(text)}
    </pre>
  )
}

/** A plan or the user's own words, with every character in place. Markdown only sets a heading or code apart. */
export function Literal({ text }: { text: string }): VNode {
  const parts = spellOut(text).split(/(^#{1,6} .*$|^```[^]*?^```|`[^`\n]+`)/m)
  const set = (part: string): VNode => (part.startsWith('#') ? <strong>{part}</strong> : <samp>{part}</samp>)
  return <p class="plain">{parts.map((part, at) => (at % 2 === 1 ? set(part) : part))}</p>
}

/** One of Bide's own messages, which put a command in backticks for a terminal. */
export function WithCode({ text }: { text: string }): VNode {
  return <>{text.split(/`([^`]+)`/).map((part, at) => (at % 2 === 1 ? <code key={at}>{part}</code> : part))}</>
}

/** Hands a text to the browser as a download. */
export function saveFile(name: string, text: string): void {
  const link = document.createElement('a')
  link.href = URL.createObjectURL(new Blob([text], { type: 'text/plain' }))
  link.download = name.replace(/[^\p{L}\p{N}._-]+/gu, '-')
  link.click()
  URL.revokeObjectURL(link.href)
}
