import { z } from 'zod'
import { messageOf } from '../../../actors/contract/bide-error.js'
import type { EngineCheck } from '../../../actors/contract/engine.js'
import { checkVersion } from '../process/check-version.js'
import { askAppServer } from './ask-app-server.js'

export const INSTALL_HINT = 'Install it with `npm install -g @openai/codex`.'

const accountResult = z.object({ account: z.object({}).nullish(), requiresOpenaiAuth: z.boolean() })

export function checkCodex(env: Record<string, string>): Promise<EngineCheck> {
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
