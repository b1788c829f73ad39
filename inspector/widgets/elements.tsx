import type { SessionView } from 'bide/client'
import type { ComponentChildren, VNode } from 'preact'
import { useLayoutEffect, useRef } from 'preact/hooks'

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

export function StatusBadge({ session }: { session: SessionView }): VNode {
  return (
    <span class={`status is-${session.status}`}>
      {session.status}
      {session.nudge !== null && ` ${session.nudge} of 3`}
    </span>
  )
}

const UNSEEN = /(?![\n\t])[\p{Cc}\p{Cf}]/gu

/** A command as it will run. A character that hides or reorders others is spelt out, so what is approved is what is read. */
export function Verbatim({ text }: { text: string }): VNode {
  return (
    <pre class="verbatim" tabIndex={0}>
      {text.replace(UNSEEN, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`)}
    </pre>
  )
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
