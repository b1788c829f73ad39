import { z } from 'zod'
import { messageOf } from '../../../actors/contract/bide-error.js'
import type { EngineCheck } from '../../../actors/contract/engine.js'
import { findProgram } from '../process/find-program.js'
import { runProgram } from '../process/run-program.js'
import { askAppServer } from './ask-app-server.js'

export const INSTALL_HINT = 'Install it with npm install -g @openai/codex.'

const accountResult = z.object({ account: z.object({}).nullish(), requiresOpenaiAuth: z.boolean() })

export async function checkCodex(env: Record<string, string>): Promise<EngineCheck> {
  const program = findProgram('codex', env)
  if (!program) return { installed: false, problem: `codex is not on the PATH. ${INSTALL_HINT}` }
  const { stdout } = await runProgram(program, ['--version'], env)
  const found = { installed: true, version: /\d+\.\d+\.\S+/.exec(stdout)?.[0] }
  try {
    // With a config that it cannot read, Codex starts on its defaults and fails only here.
    await askAppServer(program, env, { method: 'config/read', params: {} })
    // `codex login status` says "Not logged in" also for a provider that needs no login.
    const result = await askAppServer(program, env, { method: 'account/read', params: {} })
    const { account, requiresOpenaiAuth } = accountResult.parse(result)
    if (account) return { ...found, loggedIn: true }
    return requiresOpenaiAuth
      ? { ...found, loggedIn: false, problem: 'Codex is not logged in. Run codex login.' }
      : found
  } catch (error) {
    return { ...found, problem: `Codex does not start: ${messageOf(error)}. Check its config.toml, or update it.` }
  }
}
