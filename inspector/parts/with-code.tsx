import type { VNode } from 'preact'

/** One of Bide's own messages, which put a command in backticks for a terminal. */
export function WithCode({ text }: { text: string }): VNode {
  return <>{text.split(/`([^`]+)`/).map((part, at) => (at % 2 === 1 ? <code key={at}>{part}</code> : part))}</>
}
