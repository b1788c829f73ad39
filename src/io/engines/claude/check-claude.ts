import { z } from 'zod'
import type { EngineCheck } from '../../../actors/contract/engine.js'
import { checkVersion } from '../process/check-version.js'
import { runProgram } from '../process/run-program.js'

export const INSTALL_HINT = 'Install it with `npm install -g @anthropic-ai/claude-code`.'

export function checkClaude(env: Record<string, string>): Promise<EngineCheck> {
  return checkVersion('claude', INSTALL_HINT, env, async (program) => {
    const loggedIn = readLogin((await runProgram(program, ['auth', 'status', '--json'], env)).stdout)
    if (loggedIn !== false) return { ...(loggedIn && { loggedIn }) }
    return { loggedIn, problem: 'not logged in. Run `claude auth login`, or set ANTHROPIC_API_KEY.' }
  })
}

function readLogin(stdout: string): boolean | undefined {
  try {
    return z.object({ loggedIn: z.boolean() }).parse(JSON.parse(stdout)).loggedIn
  } catch {
    return undefined
  }
}
