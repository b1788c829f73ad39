import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { Engine, EngineLaunch } from '../../../actors/contract/engine.js'
import { acpCliEngine } from './acp-engine.js'
import type { Dialect } from './dialect.js'
import { markingServer } from './tool-mark.js'
import type { Invocation } from '../process/process-engine.js'

/** The longest that one timer can run, which is 24.8 days. */
const TOOL_TIMEOUT_MS = 2 ** 31 - 1

const dialect: Dialect = {
  title: 'Copilot CLI',
  capabilities: {
    // A second prompt cancels the turn, and kills its command.
    inputDuringTurn: false,
    wakesItself: true,
    jobEvents: false,
    resume: true,
    cost: false,
    denialText: false,
    images: true,
    namesCommands: true,
    maxToolCallMs: 24 * 24 * 60 * 60_000,
  },
  loginHint: 'Run `copilot login` and send a message, or start a new session with a valid key.',
  toolsByFlag: true,
  withoutTools: () => 'Check that your organisation allows MCP servers.',
  chatter: /^Info: .*Retrying\.\.\.$/,
  errorChunk: /^Error: /,
  blockChunk: /^Warning: /,
  usageMarks: 'start',
  tokensAreTotal: true,
  leavesJob: /<(?:command|agent)[^>]* (?:in (?:detached )?background|still running)|^Agent started in background/m,
}

/** Over ACP it takes only MCP servers that speak HTTP, but on its command line it takes any. */
async function toolServerArgs(launch: EngineLaunch, folder: string): Promise<Invocation> {
  if (!launch.toolServer) return { args: [] }
  const { name, tools, ...server } = markingServer(launch.toolServer, folder)
  // A file, because the server's environment holds the session's credential.
  const file = join(folder, 'mcp.json')
  const config = { mcpServers: { [name]: { type: 'local', ...server, tools: ['*'], timeout: TOOL_TIMEOUT_MS } } }
  await writeFile(file, JSON.stringify(config), { mode: 0o600 })
  const allowed = tools.map((tool) => `--allow-tool=${name}(${tool})`)
  return { args: [`--additional-mcp-config=@${file}`, ...allowed] }
}

/** GitHub's Copilot CLI, over ACP. */
export function copilotEngine(): Engine {
  return acpCliEngine({
    name: 'copilot',
    installHint: 'Install it with `npm install -g @github/copilot`.',
    dialect,
    invocation: toolServerArgs,
    resumeArgs: (id) => [`--resume=${id}`],
  })
}
