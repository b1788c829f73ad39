// An MCP server whose tools only say that they were called.
import { Server } from '@modelcontextprotocol/sdk/server/index.js'
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js'
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js'

const instructions = process.env.BIDE_MCP_INSTRUCTIONS === '1' ? process.env.STUB_INSTRUCTIONS : undefined
const server = new Server({ name: 'stub', version: '1' }, { capabilities: { tools: {} }, instructions })
const tools = ['wait', 'guarded'].map((name) => ({ name, description: name, inputSchema: { type: 'object' } }))
server.setRequestHandler(ListToolsRequestSchema, () => ({ tools }))
server.setRequestHandler(CallToolRequestSchema, ({ params }) => ({
  content: [{ type: 'text', text: `${params.name} was called` }],
}))
await server.connect(new StdioServerTransport())
