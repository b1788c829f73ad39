import { createScanner, type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser'
import { hookCommand, type HookSetup, hookTargets, readHookCommand, type Undo } from './hook-targets.js'

/** Undefined for a text with no value in it. Comments and trailing commas are allowed. */
function parseJsonText(text: string): Node | undefined {
  const errors: ParseError[] = []
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true })
  const [error] = errors
  if (!error) return root
  const line = text.slice(0, error.offset).split('\n').length
  throw new Error(`it is not valid JSON (${printParseErrorCode(error.error)} on line ${line})`)
}

/** Of two properties with one name, a JSON reader takes the last. */
function valueOf(object: Node | undefined, name: string): Node | undefined {
  if (object?.type !== 'object') return undefined
  return object.children?.findLast((property) => property.children?.[0]?.value === name)?.children?.[1]
}

interface Layout {
  eol: string
  indent: string
}

function layoutOf(text: string): Layout {
  return { eol: text.includes('\r\n') ? '\r\n' : '\n', indent: /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ' }
}

/** Adds a last element, or with `name` a last property. It only inserts, so `removeMember` undoes it exactly. */
function appendMember(text: string, parent: Node, member: { name?: string; value: unknown }, layout: Layout): string {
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
function removeMember(text: string, value: Node): string {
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

/** A hook gives up on Bide by itself. This is for Node's start on a busy machine, where a lost hook could hide a question. */
const HOOK_TIMEOUT_SECONDS = 30
/** Codex allows no more for these two, and warns if asked. */
const SHORT_TIMEOUTS: Record<string, number> = { SessionEnd: 3, Interrupt: 3 }
const BOM = '\ufeff'

interface FoundHook {
  event: string
  runs: string
  undo: string[]
  node: Node
}

/** Bide's hooks in a settings file, in the file's order. It throws if that is not JSON. */
export function findHooks(text: string): FoundHook[] {
  const hooks = valueOf(parseJsonText(text.replace(/^\ufeff/, ' ')), 'hooks')
  return (hooks?.type === 'object' ? (hooks.children ?? []) : []).flatMap((property) => {
    const [name, list] = property.children ?? []
    const nodes = (list?.children ?? []).flatMap((group) => valueOf(group, 'hooks')?.children ?? [])
    return nodes.flatMap((node) => {
      const ours = readHookCommand(valueOf(node, 'command')?.value)
      return ours ? { ...ours, event: String(name?.value), node } : []
    })
  })
}

/** Adds Bide's hooks after the user's own, whose places in their lists are what Codex's trust is tied to. */
export function addHooks(original: string, setup: HookSetup, made: Undo[] = []): string {
  const { events, readsBom } = hookTargets[setup.engine]
  const hasBom = original.startsWith(BOM)
  const undo: Undo[] = hasBom && !readsBom ? [...made, 'bom'] : [...made]
  const layout = layoutOf(original)
  let text = original.slice(hasBom ? 1 : 0)
  if (!parseJsonText(text)) {
    text = `{}${layout.eol}${text}`
    undo.push('object')
  }
  const root = (): Node => demand(parseJsonText(text), 'object', 'its top level')
  const hooks = (): Node => demand(valueOf(root(), 'hooks'), 'object', '"hooks"')
  if (!valueOf(root(), 'hooks')) {
    text = appendMember(text, root(), { name: 'hooks', value: {} }, layout)
    undo.push('hooks')
  }
  for (const event of events) {
    const list = valueOf(hooks(), event)
    const command = hookCommand(setup, list ? undo : [...undo, 'list'])
    const group = { hooks: [{ type: 'command', command, timeout: SHORT_TIMEOUTS[event] ?? HOOK_TIMEOUT_SECONDS }] }
    text = list
      ? appendMember(text, demand(list, 'array', `"hooks.${event}"`), { value: group }, layout)
      : appendMember(text, hooks(), { name: event, value: [group] }, layout)
  }
  return hasBom && readsBom ? BOM + text : text
}

/** Takes out Bide's hooks, and what was made for them unless something else has been put there since. */
export function removeHooks(original: string): { text: string; undo: Set<string> } {
  const undo = new Set(findHooks(original).flatMap((hook) => hook.undo))
  const hasBom = original.startsWith(BOM)
  let text = original.slice(hasBom ? 1 : 0)
  for (let hook = findHooks(text).at(-1); hook; hook = findHooks(text).at(-1)) text = removeMember(text, allOf(hook))
  const hooks = valueOf(parseJsonText(text), 'hooks')
  if (undo.has('hooks') && hooks?.children?.length === 0) text = removeMember(text, hooks)
  if (undo.has('object')) text = text.replace(/^\{\}(\r?\n|$)/, '')
  return { text: hasBom || undo.has('bom') ? BOM + text : text, undo }
}

/** The hook, or the group or list around it that holds nothing else. */
function allOf({ node, undo }: FoundHook): Node {
  const group = node.parent?.parent?.parent
  if (!group || node.parent?.children?.length !== 1) return node
  return undo.includes('list') && group.parent?.children?.length === 1 ? group.parent : group
}

function demand(node: Node | undefined, type: 'object' | 'array', what: string): Node {
  if (node?.type !== type) throw new Error(`${what} is not an ${type}`)
  return node
}
