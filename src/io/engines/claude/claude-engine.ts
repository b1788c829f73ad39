import type { Engine } from '../../../actors/contract/engine.js'
import { processEngine } from '../process/process-engine.js'
import { checkClaude, INSTALL_HINT } from './check-claude.js'
import { claudeInvocation, conversationArgs, MAX_TOOL_CALL_MS } from './claude-invocation.js'
import { claudeTranslator } from './claude-translator.js'

/** Claude Code, with the user's own installation, login and settings. */
export function claudeEngine(): Engine {
  return {
    ...processEngine({
      name: 'claude',
      title: 'Claude Code',
      capabilities: {
        inputDuringTurn: true,
        wakesItself: true,
        jobEvents: true,
        resume: true,
        cost: true,
        denialText: true,
        maxToolCallMs: MAX_TOOL_CALL_MS,
      },
      command: ['claude'],
      installHint: INSTALL_HINT,
      invocation: claudeInvocation,
      translator: claudeTranslator,
    }),
    check: checkClaude,
    terminalCommand: (launch) => [...(launch.command ?? ['claude']), ...conversationArgs(launch)],
  }
}
