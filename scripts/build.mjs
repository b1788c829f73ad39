import { chmodSync, mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { bundlePrograms } from './bundle.mjs'
import { root, tool } from './steps.mjs'

rmSync(join(root, 'dist'), { recursive: true, force: true })
tool('tsc', ['-p', '.'])
const { listTools } = await import('../dist/features/agent-tools/tool-definitions.js')
writeFileSync(join(root, 'dist/features/agent-tools/tools.json'), JSON.stringify(listTools()))
await bundlePrograms()
chmodSync(join(root, 'dist/cli/main.js'), 0o755)
// Agents that release 0.1.0 started have this path as their MCP server, and may start it again after an upgrade.
mkdirSync(join(root, 'dist/io/mcp'), { recursive: true })
writeFileSync(join(root, 'dist/io/mcp/shim.js'), "import '../../features/agent-tools/shim.js'\n")
tool('vite', ['build', 'inspector', '--logLevel', 'warn'])
