import { z } from 'zod'
import type { EngineCheck } from '../../../actors/contract/engine.js'
import { lastWords } from '../process/describe-exit.js'
import { findProgram } from '../process/find-program.js'
import { runProgram } from '../process/run-program.js'

export const INSTALL_HINT = 'Install it with "npm install -g @anthropic-ai/claude-code", or name it with --command.'

export async function checkClaude(env: Record<string, string>): Promise<EngineCheck> {
  const program = findProgram('claude', env)
  if (!program) return { installed: false, problem: `claude is not on the PATH. ${INSTALL_HINT}` }
  const { ok, stdout, stderr } = await runProgram(program, ['--version'], env)
  if (!ok) return { installed: true, problem: `claude --version failed${lastWords(stderr)}. Install it again.` }
  const found = { installed: true, version: /\d+\.\d+\.\d+/.exec(stdout)?.[0] ?? stdout.trim() }
  const loggedIn = readLogin((await runProgram(program, ['auth', 'status', '--json'], env)).stdout)
  if (loggedIn !== false) return { ...found, ...(loggedIn && { loggedIn }) }
  return { ...found, loggedIn, problem: 'It is not logged in; run "claude auth login", or set ANTHROPIC_API_KEY.' }
}

function readLogin(stdout: string): boolean | undefined {
  try {
    return z.object({ loggedIn: z.boolean() }).parse(JSON.parse(stdout)).loggedIn
  } catch {
    return undefined
  }
}
