import { z } from 'zod'
import { type EndedCall, type Loop, LoopFinder } from '../../detect/find-loop.js'
import { summarizeTool } from '../../io/engines/claude/describe-request.js'

const claudeLine = z.object({
  type: z.enum(['user', 'assistant']),
  isMeta: z.boolean().optional(),
  isSidechain: z.boolean().optional(),
  message: z.object({
    content: z.union([
      z.string().transform(() => []),
      z.array(
        z.object({
          type: z.string(),
          id: z.string().optional(),
          name: z.string().optional(),
          input: z.record(z.string(), z.unknown()).optional().catch(undefined),
          tool_use_id: z.string().optional(),
          is_error: z.boolean().optional(),
          content: z.unknown().optional(),
        }),
      ),
    ]),
  }),
})

const codexLine = z.object({
  type: z.enum(['response_item', 'event_msg']),
  payload: z.object({
    type: z.string(),
    call_id: z.string().optional(),
    name: z.string().optional(),
    arguments: z.string().optional().catch(undefined),
    input: z.string().optional().catch(undefined),
    output: z.unknown().optional(),
  }),
})

/** Codex puts this before a command's output, and it is new each time. */
const CHUNK_ID = /^Chunk ID: \w+/m

const textOf = (value: unknown): string => (typeof value === 'string' ? value : (JSON.stringify(value) ?? ''))

/** Gives the calls of one transcript, line by line, to the rule that a live session has. */
export class TranscriptLoops {
  /** How many calls have ended. */
  calls = 0
  readonly #open = new Map<string, Pick<EndedCall, 'name' | 'input' | 'isShell'>>()
  #finder = new LoopFinder()

  /** The loops that this line completes. */
  read(line: unknown): Loop[] {
    const claude = claudeLine.safeParse(line).data
    if (claude) return claude.isSidechain ? [] : this.#readClaude(claude)
    const codex = codexLine.safeParse(line).data
    return codex ? this.#readCodex(codex.payload) : []
  }

  #readClaude({ type, isMeta, message: { content } }: z.infer<typeof claudeLine>): Loop[] {
    if (type === 'user' && !isMeta && !content.some((part) => part.type === 'tool_result'))
      this.#finder = new LoopFinder()
    return content.flatMap(({ type, id = '', name = '', input = {}, tool_use_id = '', is_error = false, content }) => {
      if (type === 'tool_result') return this.#end(tool_use_id, is_error, textOf(content))
      const command = name === 'Bash' && typeof input.command === 'string' ? input.command : undefined
      if (type === 'tool_use')
        this.#open.set(id, { name, input: command ?? summarizeTool(name, input), isShell: command !== undefined })
      return []
    })
  }

  #readCodex({ type, call_id = '', name = '', output, ...given }: z.infer<typeof codexLine>['payload']): Loop[] {
    if (type === 'task_started' || type === 'user_message') this.#finder = new LoopFinder()
    if (type.endsWith('_call_output')) return this.#end(call_id, false, textOf(output).replace(CHUNK_ID, ''))
    // A live Codex reports no call for a look at a command that is still running.
    if (type.endsWith('_call') && name !== 'write_stdin')
      this.#open.set(call_id, { name, input: given.arguments ?? given.input ?? '', isShell: /shell|exec/.test(name) })
    return []
  }

  #end(id: string, failed: boolean, output: string): Loop[] {
    const call = this.#open.get(id)
    if (!call) return []
    this.#open.delete(id)
    this.calls += 1
    const loop = this.#finder.note({ ...call, failed, output })
    return loop ? [loop] : []
  }
}
