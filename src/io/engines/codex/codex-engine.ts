import { z } from 'zod'
import { messageOf } from '../../../actors/contract/bide-error.js'
import type { Engine, EngineCheck } from '../../../actors/contract/engine.js'
import { processEngine } from '../process/process-engine.js'
import { checkVersion } from '../process/check-version.js'
import { askAppServer } from './ask-app-server.js'
import { TOOL_TIMEOUT_SECONDS } from './codex-handshake.js'
import { codexTranslator } from './codex-translator.js'

const SETTING_OF = new Map([
  ['-s', 'sandbox_mode'],
  ['--sandbox', 'sandbox_mode'],
  ['-a', 'approval_policy'],
  ['--ask-for-approval', 'approval_policy'],
  ['-m', 'model'],
  ['--model', 'model'],
])

/**
 * The user's arguments as `codex app-server` takes them. It has none of the terminal UI's flags, and ignores them in
 * silence if they come before it. So the common ones become settings, and it refuses any other aloud.
 */
export function appServerArgs(args: string[]): string[] {
  const rest = [...args]
  const result: string[] = []
  const set = (name: string, value: string): number => result.push('-c', `${name}=${JSON.stringify(value)}`)
  for (let arg = rest.shift(); arg !== undefined; arg = rest.shift()) {
    const [flag = '', attached] = arg.split(/=(.*)/s)
    const setting = SETTING_OF.get(flag)
    const value = setting && (attached ?? rest.shift())
    if (setting && value) set(setting, value)
    else if (arg === '--dangerously-bypass-approvals-and-sandbox') {
      set('sandbox_mode', 'danger-full-access')
      set('approval_policy', 'never')
    } else result.push(arg)
  }
  return result
}

const INSTALL_HINT = 'Install it with `npm install -g @openai/codex`.'

const accountResult = z.object({ account: z.object({}).nullish(), requiresOpenaiAuth: z.boolean() })

function checkCodex(env: Record<string, string>): Promise<EngineCheck> {
  return checkVersion('codex', INSTALL_HINT, env, async (program) => {
    try {
      // With a config that it cannot read, Codex starts on its defaults and fails only here.
      await askAppServer(program, env, { method: 'config/read', params: {} })
      // `codex login status` says "Not logged in" also for a provider that needs no login.
      const result = await askAppServer(program, env, { method: 'account/read', params: {} })
      const { account, requiresOpenaiAuth } = accountResult.parse(result)
      if (account) return { loggedIn: true }
      return requiresOpenaiAuth ? { loggedIn: false, problem: 'not logged in. Run `codex login`.' } : {}
    } catch (error) {
      return { problem: `does not start: ${messageOf(error)}. Check its config.toml, or update it.` }
    }
  })
}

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
        namesCommands: true,
        images: true,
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
