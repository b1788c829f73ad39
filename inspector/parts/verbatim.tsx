import type { VNode } from 'preact'

const UNSEEN = /(?![\n\t])[\p{Cc}\p{Cf}]/gu

/** A command as it will run. A character that hides or reorders others is spelt out, so what is approved is what is read. */
export function Verbatim({ text }: { text: string }): VNode {
  return (
    <pre class="verbatim" tabIndex={0}>
      {text.replace(UNSEEN, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`)}
    </pre>
  )
}
