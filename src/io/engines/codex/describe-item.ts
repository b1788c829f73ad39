import { parse } from 'unbash'
import { z } from 'zod'
import { scriptIn } from '../shown-command.js'

const MAX_SUMMARY_CHARS = 2000

export const itemSchema = z.looseObject({
  type: z.string(),
  id: z.string(),
  status: z.string().nullish(),
  command: z.string().nullish(),
  exitCode: z.number().nullish(),
  aggregatedOutput: z.string().nullish(),
  server: z.string().nullish(),
  tool: z.string().nullish(),
  changes: z.array(z.object({ path: z.string() })).nullish(),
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

/** Codex reports `/bin/bash -lc 'TEXT'`, and the agent typed only the text. */
export function typedCommand(line: string): string {
  const [statement, ...more] = parse(line).commands
  const command = statement?.command
  if (more.length > 0 || command?.type !== 'Command') return line
  const words = command.suffix.map((word) => (word.type === 'Word' ? word.value : ''))
  return scriptIn([command.name?.value ?? '', ...words]) || line
}
