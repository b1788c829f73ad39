import type { Engine } from '../../../actors/contract/engine.js'
import { acpCliEngine } from './acp-engine.js'
import type { Dialect } from './dialect.js'

const dialect: Dialect = {
  title: 'Qwen Code',
  capabilities: {
    inputDuringTurn: false,
    wakesItself: true,
    jobEvents: false,
    resume: true,
    cost: false,
    denialText: false,
    images: true,
    namesCommands: true,
    // It fails an MCP call at 10 minutes.
    maxToolCallMs: 9 * 60_000,
  },
  loginHint: 'Run `qwen` once to log in and send a message, or start a new session with a valid OPENAI_API_KEY.',
  withoutTools: ({ launch }) => `Run qwen in ${launch.cwd}, and look at /mcp.`,
}

/** Qwen Code, over ACP. What it adds to the protocol is named in its messages, so every ACP engine reads that. */
export function qwenEngine(): Engine {
  return acpCliEngine({
    name: 'qwen',
    installHint: 'Install it with `npm install -g @qwen-code/qwen-code`.',
    dialect,
    // As Gemini CLI does, it would start a second process only to raise its memory limit.
    invocation: async () => ({ env: { QWEN_CODE_NO_RELAUNCH: 'true' } }),
    resumeArgs: (id) => ['--resume', id],
  })
}
