import { type ComponentChild, h, type VNode } from 'preact'
import { useMemo, useState } from 'preact/hooks'
import { buildMarkdown, type Piece } from '../../src/ui-bridge/client/build-markdown.js'
import { counted } from './phrases.js'

/** Laying out more than this at once would stall a scroll. */
const MAX_RENDERED_CHARS = 20_000

const draw = (piece: Piece): ComponentChild =>
  typeof piece === 'string' ? piece : h(piece.tag, piece.attributes ?? null, piece.children.map(draw))

export function Markdown({ text }: { text: string }): VNode {
  const [isWhole, setWhole] = useState(false)
  // The end is what is kept, because that is where a question stands.
  const cutAt = Math.max(0, text.length - MAX_RENDERED_CHARS)
  const body = useMemo(() => buildMarkdown(text.slice(cutAt)).map(draw), [text])
  return (
    <div class="markdown">
      {cutAt > 0 && !isWhole && (
        <button type="button" onClick={() => setWhole(true)}>
          Show the {counted(cutAt, 'character')} before this
        </button>
      )}
      {isWhole ? <pre tabIndex={0}>{text}</pre> : body}
    </div>
  )
}
