/** Lines in the shapes that Claude Code and Codex write to their session files. */
export const claude = {
  user: (content: unknown) => ({ type: 'user', message: { role: 'user', content } }),
  says: (text: string, id = text, more = {}) => ({
    type: 'assistant',
    timestamp: '2026-03-01T10:00:00.000Z',
    message: { id, model: 'claude', content: [{ type: 'text', text }] },
    ...more,
  }),
  calls: { type: 'assistant', message: { content: [{ type: 'tool_use', name: 'Bash' }] } },
}

export const codex = {
  event: (type: string, more = {}) => ({ type: 'event_msg', payload: { type, ...more } }),
  item: (type: string, more = {}) => ({ type: 'response_item', payload: { type, ...more } }),
  says: (text: string, phase?: string) => [
    codex.event('agent_message', { message: text, phase }),
    codex.item('message', { role: 'assistant', phase, content: [{ type: 'output_text', text }] }),
  ],
}

export function jsonLines(lines: unknown[]): string {
  return lines.map((line) => `${JSON.stringify(line)}\n`).join('')
}
