import type { Node } from 'jsonc-parser'
import { hookCommand, type HookSetup, readHookCommand, type Undo } from './hook-command.js'
import { hookTargets } from './hook-targets.js'
import { appendMember, layoutOf, parseJsonText, removeMember, valueOf } from './json-text.js'

/** A hook gives up on Bide by itself. This is for Node's start on a busy machine, where a lost hook could hide a question. */
const HOOK_TIMEOUT_SECONDS = 30
/** Codex allows no more for these two, and warns if asked. */
const SHORT_TIMEOUTS: Record<string, number> = { SessionEnd: 3, Interrupt: 3 }
const BOM = '\ufeff'

export interface FoundHook {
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
