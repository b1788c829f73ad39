import { parse } from 'unbash'
import { z } from 'zod'
import { fileDiff, patchDiff } from '../edit-diff.js'
import { scriptIn } from '../shown-command.js'

const MAX_SUMMARY_CHARS = 2000

/** `diff` is the text of a file that is added or deleted, and the hunks of one that is updated. */
const change = z.object({
  path: z.string(),
  kind: z.object({ type: z.string(), move_path: z.string().nullish() }).catch({ type: 'update' }),
  diff: z.string().catch(''),
})

export const itemSchema = z.looseObject({
  type: z.string(),
  id: z.string(),
  status: z.string().nullish(),
  command: z.string().nullish(),
  exitCode: z.number().nullish(),
  aggregatedOutput: z.string().nullish(),
  server: z.string().nullish(),
  tool: z.string().nullish(),
  changes: z.array(change).nullish(),
})

export type Item = z.infer<typeof itemSchema>

/** An item that is a tool call, in the words of `tool.started`. */
export function describeItem(item: Item): { name: string; summary: string; command?: string } {
  if (item.command) {
    const command = typedCommand(item.command)
    return { name: 'shell', summary: command.slice(0, MAX_SUMMARY_CHARS), command }
  }
  const name = item.server ? `mcp__${item.server}__${item.tool}` : (item.tool ?? item.type)
  const about =
    item.changes?.map(({ path }) => path).join(', ') ??
    item['arguments'] ??
    item['query'] ??
    item['prompt'] ??
    item['path']
  const summary = typeof about === 'string' ? about : (JSON.stringify(about) ?? name)
  return { name, summary: summary.slice(0, MAX_SUMMARY_CHARS) }
}

export function diffOfItem({ changes }: Item): string | undefined {
  const diffs = changes?.map(({ path, kind, diff }) => {
    if (kind.type === 'add') return fileDiff(path, null, diff)
    if (kind.type === 'delete') return fileDiff(path, diff, null)
    const hunks = diff.replace(/\n\nMoved to: .*$/, '').split('\n')
    return patchDiff(path, kind.move_path ?? path, hunks.filter(Boolean))
  })
  return diffs?.join('\n')
}

/** Codex reports `/bin/bash -lc 'TEXT'`, and the agent typed only the text. */
export function typedCommand(line: string): string {
  const [statement, ...more] = parse(line).commands
  const command = statement?.command
  if (more.length > 0 || command?.type !== 'Command') return line
  const words = command.suffix.map((word) => (word.type === 'Word' ? word.value : ''))
  return scriptIn([command.name?.value ?? '', ...words]) || line
}
