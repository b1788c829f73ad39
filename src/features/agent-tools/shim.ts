import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js'
import { systemClock } from '../../io/system-clock.js'
import { createToolServer } from './tool-server.js'

// The program that an engine starts as its `bide` MCP server. It lives as long as the engine, not the supervisor.

const { BIDE_MCP_DATA: dataDir, BIDE_MCP_CALLER: credential, BIDE_MCP_INSTRUCTIONS } = process.env
if (!dataDir || !credential) {
  console.error('This MCP server belongs to a session of Bide, which sets BIDE_MCP_DATA and BIDE_MCP_CALLER for it.')
  process.exit(2)
}

const withInstructions = BIDE_MCP_INSTRUCTIONS === '1'
const server = await createToolServer({ dataDir, credential, withInstructions, clock: systemClock() })
const exit = (): never => process.exit(0)
server.onclose = exit
process.stdin.once('end', exit)
process.stdout.once('error', exit)
await server.connect(new StdioServerTransport())
