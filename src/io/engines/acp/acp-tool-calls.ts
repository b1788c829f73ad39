import { z } from 'zod'
import { editDiff, editIn, fileDiff, isPartOfEdit, patchDiff } from '../edit-diff.js'
import { scriptIn } from '../shown-command.js'
import { offerJoined, sendQueued } from './acp-prompts.js'
import type { OpenTool } from './acp-state.js'
import { flushText, noteOutput } from './acp-turns.js'
import type { Link } from './dialect.js'
import { lenient } from './rpc.js'

const MAX_TITLE_CHARS = 500
const MAX_COMMAND_CHARS = 100_000
const MAX_OUTPUT_CHARS = 16_384
/** An agent that never reports a call's end must not make the state grow for ever. */
const MAX_OPEN_TOOLS = 64

const contentSchema = z.object({
  content: lenient(z.object({ text: z.string() })),
  path: lenient(z.string()),
  oldText: lenient(z.string()),
  newText: lenient(z.string()),
})

export const toolCallSchema = z.object({
  toolCallId: lenient(z.union([z.string(), z.number().transform(String)])),
  name: lenient(z.string()),
  title: lenient(z.string()),
  kind: lenient(z.string()),
  status: lenient(z.string()),
  content: lenient(z.array(contentSchema)),
  rawInput: lenient(z.json()),
  rawOutput: lenient(z.object({ metadata: z.object({ exit: z.number().nullable() }) })),
  _meta: lenient(
    z.object({
      'gemini-cli': lenient(z.object({ mcp: z.object({ server_name: z.string(), tool_name: z.string() }) })),
      toolName: lenient(z.string()),
      qwenInteractionKind: lenient(z.string()),
    }),
  ),
})

export type ToolCall = z.infer<typeof toolCallSchema>

const commandSchema = z.object({ command: z.union([z.string(), z.array(z.string()).transform(joinWords)]) })

const folderSchema = z.object({
  workdir: lenient(z.string()),
  directory: lenient(z.string()),
  cwd: lenient(z.string()),
})

/** Copilot CLI asks with a patch of its own. */
const patchSchema = z.strictObject({ fileName: z.string(), diff: z.string().regex(/^@@ /m) })

/** Takes a `tool_call` (`opens`) or a `tool_call_update`. */
export function readToolCall(
  link: Link,
  call: ToolCall,
  { opens, subAgent }: { opens: boolean; subAgent: boolean },
): void {
  const { state, wire } = link
  const id = call.toolCallId ?? `${wire.runId}-call`
  const known = state.tools.find((tool) => tool.id === id)
  // OpenCode sends a call's last update after the response to a cancelled prompt.
  if (!known && !opens && (call.title === undefined || state.prompts.length === 0)) return
  const tool = describeTool(link, { ...call, toolCallId: id }, known)
  if (!known && !subAgent) {
    flushText(link)
    noteOutput(link)
  }
  const oldest = !known && state.tools.length >= MAX_OPEN_TOOLS ? state.tools.shift() : undefined
  if (oldest) wire.emit({ type: 'tool.ended', id: oldest.id })
  state.tools = [...state.tools.filter((other) => other !== known), tool]
  if (tool.title === known?.title && tool.command === known.command) wire.emit({ type: 'activity' })
  else {
    const { title, command } = tool
    const summary = command?.slice(0, MAX_TITLE_CHARS) ?? title
    const more = { ...(command && { command }), ...(subAgent && { subAgent }) }
    wire.emit({ type: 'tool.started', id, name: shownName(call, tool), summary, ...more })
  }
  if (call.status === 'completed' || call.status === 'failed') endTool(link, tool, call)
  else sendQueued(link)
}

/** All that is known of a call. An update names only what has changed. */
export function describeTool({ dialect }: Link, call: ToolCall, known: OpenTool | undefined): OpenTool {
  const kind = call.kind ?? known?.kind
  const title = (call.title ?? known?.title ?? call.name ?? kind ?? 'tool').slice(0, MAX_TITLE_CHARS)
  const inTitle = dialect.titleIsCommand && kind === 'execute' ? call.title : undefined
  // The `command` of an MCP tool is an argument, which may never be run.
  const inInput = (kind ?? 'execute') === 'execute' ? commandSchema.safeParse(call.rawInput).data?.command : undefined
  const given = inInput ?? inTitle
  const command = given?.slice(0, MAX_COMMAND_CHARS) ?? known?.command
  const unseenChars = given === undefined ? known?.unseenChars : given.length - (command?.length ?? 0) || undefined
  const { workdir, directory, cwd } = folderSchema.safeParse(call.rawInput).data ?? {}
  const inContent = inTitle && /^\[in (.*?)\](?: \(| \[|$)/s.exec(call.content?.[0]?.content?.text ?? '')?.[1]
  const folder = (workdir ?? directory ?? cwd ?? inContent)?.slice(0, MAX_TITLE_CHARS) ?? known?.folder
  const name = (call.name ?? call._meta?.toolName)?.slice(0, MAX_TITLE_CHARS) ?? known?.name ?? title
  // Once a call runs, an update may repeat its edit without the lines around it.
  const hasBegun = call.status === 'in_progress' || call.status === 'completed'
  const diff = (hasBegun ? known?.diff : undefined) ?? diffIn(call, kind) ?? known?.diff
  return { id: call.toolCallId ?? '', name, title, kind, command, unseenChars, folder, diff }
}

function diffIn({ content = [], rawInput }: ToolCall, kind: string | undefined): string | undefined {
  const edit = kind === 'edit' ? editIn(rawInput) : undefined
  const diffs = content.flatMap(({ path, oldText, newText }) => {
    if (path === undefined || newText === undefined) return []
    const isPart = oldText && edit?.old === oldText && edit.text === newText
    return isPart ? editDiff({ ...edit, path }) : fileDiff(path, oldText ?? null, newText)
  })
  if (diffs.length > 0) return diffs.join('\n')
  const patch = patchSchema.safeParse(rawInput).data
  if (patch)
    return patchDiff(
      patch.fileName,
      patch.fileName,
      patch.diff.slice(patch.diff.search(/^@@ /m)).split('\n').filter(Boolean),
    )
  // An input that says more than the edit is shown as it is.
  return edit && Object.keys(Object(rawInput)).every(isPartOfEdit) ? editDiff(edit) : undefined
}

/** A call that has no name but its title is shown under its kind. */
function shownName({ _meta }: ToolCall, { name, title, kind = 'other', command }: OpenTool): string {
  if (command) return 'shell'
  const mcp = _meta?.['gemini-cli']?.mcp
  if (mcp) return `mcp__${mcp.server_name}__${mcp.tool_name}`
  return name === title && kind !== 'other' ? kind : name
}

function endTool(link: Link, { id, diff }: OpenTool, { status, rawOutput, content = [] }: ToolCall): void {
  const { state, wire, dialect } = link
  state.tools = state.tools.filter((tool) => tool.id !== id)
  // Gemini CLI reports a call that a cancel cut off as completed.
  const failed = status === 'failed' || state.cancelled || (rawOutput !== undefined && rawOutput.metadata.exit !== 0)
  const output = content.flatMap((part) => part.content?.text ?? []).join('\n')
  if (dialect.leavesJob?.test(output)) state.hasJob = true
  wire.emit({
    type: 'tool.ended',
    id,
    failed,
    ...(output && { output: output.slice(-MAX_OUTPUT_CHARS) }),
    ...(diff && { diff }),
  })
  if (state.tools.length === 0) offerJoined(link)
}

/** An argument list as a person would have typed it. */
function joinWords(words: string[]): string {
  const quote = (word: string): string => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)
  return scriptIn(words) ?? words.map(quote).join(' ')
}
