// An ACP agent that answers "N chunks" with so many of 100 bytes, a few milliseconds apart.
import { randomBytes } from 'node:crypto'
import { createInterface } from 'node:readline'
import { setTimeout as delay } from 'node:timers/promises'

const sessionId = 'streaming'
const write = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }))

async function stream({ prompt }) {
  for (let left = Number(/(\d+) chunks/.exec(JSON.stringify(prompt))[1]); left > 0; left--) {
    const content = { type: 'text', text: `${randomBytes(49).toString('hex')}. ` }
    const update = { sessionUpdate: 'agent_message_chunk', content }
    write({ method: 'session/update', params: { sessionId, update } })
    await delay(10)
  }
  return { stopReason: 'end_turn' }
}

const methods = {
  initialize: () => ({ protocolVersion: 1, agentCapabilities: {} }),
  'session/new': () => ({ sessionId }),
  'session/prompt': stream,
}

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line)
  if (id !== undefined) write({ id, result: (await methods[method]?.(params)) ?? {} })
}
