import { createScanner, type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser'

/** Undefined for a text with no value in it. Comments and trailing commas are allowed. */
export function parseJsonText(text: string): Node | undefined {
  const errors: ParseError[] = []
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true })
  const [error] = errors
  if (!error) return root
  const line = text.slice(0, error.offset).split('\n').length
  throw new Error(`it is not valid JSON (${printParseErrorCode(error.error)} on line ${line})`)
}

/** Of two properties with one name, a JSON reader takes the last. */
export function valueOf(object: Node | undefined, name: string): Node | undefined {
  if (object?.type !== 'object') return undefined
  return object.children?.findLast((property) => property.children?.[0]?.value === name)?.children?.[1]
}

export interface Layout {
  eol: string
  indent: string
}

export function layoutOf(text: string): Layout {
  return { eol: text.includes('\r\n') ? '\r\n' : '\n', indent: /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ' }
}

/** Adds a last element, or with `name` a last property. It only inserts, so `removeMember` undoes it exactly. */
export function appendMember(
  text: string,
  parent: Node,
  member: { name?: string; value: unknown },
  layout: Layout,
): string {
  const depth = depthOf(parent)
  const lineAt = (level: number): string => layout.eol + layout.indent.repeat(level)
  const value = JSON.stringify(member.value, null, '\t').replace(/\n(\t*)/g, (_, tabs: string) =>
    lineAt(depth + tabs.length),
  )
  const added = lineAt(depth) + (member.name === undefined ? '' : `${JSON.stringify(member.name)}: `) + value
  const last = parent.children?.at(-1)
  const at = last ? endOf(last) : parent.offset + 1
  return text.slice(0, at) + (last ? `,${added}` : added + lineAt(depth - 1)) + text.slice(at)
}

/** Takes out an element, or the property that has this value, with its comma and its indentation. Comments stay. */
export function removeMember(text: string, value: Node): string {
  const node = value.parent?.type === 'property' ? value.parent : value
  const siblings = node.parent?.children ?? []
  const previous = siblings[siblings.indexOf(node) - 1]
  const gapAt = previous ? endOf(previous) : (node.parent?.offset ?? 0) + 1
  const gap = text.slice(gapAt, node.offset)
  // The line break that ends a comment must stay.
  const start = gap.includes('//') ? node.offset : gapAt + gap.trimEnd().length
  const comma = commaAfter(text, endOf(previous ?? node))
  if (comma !== undefined) {
    return previous
      ? cut(cut(text, start, endOf(node)), comma, comma + 1)
      : cut(cut(text, comma, comma + 1), start, endOf(node))
  }
  const [, eol = '', indent = ''] = /(\r?\n)([ \t]*)$/.exec(text.slice(start, node.offset)) ?? []
  const depth = depthOf(node.parent)
  const closing = eol + indent.slice(0, (indent.length / depth) * (depth - 1))
  return cut(text, start, endOf(node) + (text.startsWith(closing, endOf(node)) ? closing.length : 0))
}

function commaAfter(text: string, offset: number): number | undefined {
  const scanner = createScanner(text, true)
  scanner.setPosition(offset)
  scanner.scan()
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined
}

function depthOf(node: Node | undefined): number {
  return node ? depthOf(node.parent) + (node.type === 'property' ? 0 : 1) : 0
}

function endOf({ offset, length }: Node): number {
  return offset + length
}

function cut(text: string, from: number, to: number): string {
  return text.slice(0, from) + text.slice(to)
}
