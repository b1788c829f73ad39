import { readFileSync } from 'node:fs'
import { createInterface } from 'node:readline'
import { systemClock } from '../../io/system-clock.js'
import { createToolServer, type McpMessage } from './tool-server.js'

// The program that an engine starts as its `bide` MCP server. It lives as long as the engine, not the supervisor.

const { BIDE_MCP_DATA: dataDir, BIDE_MCP_CALLER: credential, BIDE_MCP_INSTRUCTIONS } = process.env
if (!dataDir || !credential) {
  console.error('This MCP server belongs to a session of Bide, which sets BIDE_MCP_DATA and BIDE_MCP_CALLER for it.')
  process.exit(2)
}

// The build writes this list, so that it takes neither a supervisor nor the schemas' library.
const tools = readFileSync(new URL('tools.json', import.meta.url), 'utf8')
const send = (message: object): void => void process.stdout.write(`${JSON.stringify(message)}\n`)
const take = createToolServer({
  dataDir,
  credential,
  withInstructions: BIDE_MCP_INSTRUCTIONS === '1',
  clock: systemClock(),
  listTools: () => JSON.parse(tools) as unknown[],
  send,
})

// No call is cancelled, since a wait goes on when its engine dies.
const exit = (): never => process.exit(0)
process.stdout.once('error', exit)
createInterface({ input: process.stdin })
  .once('close', exit)
  .on('line', async (line) => {
    try {
      if (line.trim() !== '') await Promise.all([JSON.parse(line) as McpMessage | McpMessage[]].flat().map(take))
    } catch {
      send({ jsonrpc: '2.0', id: null, error: { code: -32700, message: 'Parse error' } })
    }
  })
