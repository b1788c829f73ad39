import type { Engine } from '../../../actors/contract/engine.js'
import { processEngine } from '../process/process-engine.js'
import { appServerArgs } from './app-server-args.js'
import { checkCodex, INSTALL_HINT } from './check-codex.js'
import { codexTranslator } from './codex-translator.js'
import { TOOL_TIMEOUT_SECONDS } from './handshake.js'

const SUBCOMMAND = 'app-server'

/** Codex, through `codex app-server`, with the user's own login, config and sandbox. */
export function codexEngine(): Engine {
  return {
    ...processEngine({
      name: 'codex',
      title: 'Codex',
      command: ['codex'],
      installHint: INSTALL_HINT,
      capabilities: {
        inputDuringTurn: true,
        wakesItself: false,
        jobEvents: true,
        resume: true,
        cost: false,
        denialText: false,
        maxToolCallMs: (TOOL_TIMEOUT_SECONDS - 3600) * 1000,
      },
      invocation: ({ command, args }) => ({
        args: [...(command?.includes(SUBCOMMAND) ? [] : [SUBCOMMAND]), ...appServerArgs(args)],
      }),
      translator: codexTranslator,
    }),
    check: checkCodex,
    terminalCommand({ command = ['codex'], args, model, conversationId }) {
      const program = command.filter((word) => word !== SUBCOMMAND)
      // Codex's shared daemon would keep the thread open after the terminal UI exits, and then Bide could not resume it.
      const flags = ['--no-daemon', ...(model ? ['--model', model] : []), ...args]
      return conversationId ? [...program, 'resume', ...flags, conversationId] : [...program, ...flags]
    },
  }
}
