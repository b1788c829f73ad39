import type { Engine } from '../../../actors/contract/engine.js'
import { acpTranslator } from '../acp/acp-translator.js'
import { type Dialect, withModelFlag } from '../acp/dialect.js'
import { processEngine } from '../process/process-engine.js'
import { checkVersion } from '../process/run-program.js'

const installHint = 'Install it with `npm install -g @qwen-code/qwen-code`.'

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
    // It fails an MCP call at 10 minutes.
    maxToolCallMs: 9 * 60_000,
  },
  loginHint: 'Run `qwen` once to log in and send a message, or start a new session with a valid OPENAI_API_KEY.',
  modelByFlag: true,
  withoutTools: ({ launch }) => `Run qwen in ${launch.cwd}, and look at /mcp.`,
}

/** Qwen Code, over ACP. What it adds to the protocol is named in its messages, so every ACP engine reads that. */
export function qwenEngine(): Engine {
  const { title, capabilities } = dialect
  return {
    ...processEngine({
      name: 'qwen',
      title,
      capabilities,
      command: ['qwen'],
      installHint,
      invocation: (launch) => ({
        args: [...(launch.command?.includes('--acp') ? [] : ['--acp']), ...withModelFlag(launch)],
        // The second process that it would start only raises its memory limit, and would hide its real pid.
        env: { QWEN_CODE_NO_RELAUNCH: 'true', ...launch.env },
      }),
      translator: acpTranslator(dialect),
    }),
    check: (env) => checkVersion('qwen', installHint, env),
    terminalCommand: (launch) => [
      ...(launch.command ?? ['qwen']).filter((word) => word !== '--acp'),
      ...(launch.conversationId ? ['--resume', launch.conversationId] : []),
      ...withModelFlag(launch),
    ],
  }
}
