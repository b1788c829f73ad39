import { z } from 'zod'
import { askAppServer } from '../../io/engines/codex/ask-app-server.js'
import { findProgram } from '../../io/files.js'
import { readHookCommand } from './hook-targets.js'

const hook = z.object({ command: z.string().optional(), enabled: z.boolean(), trustStatus: z.string() })
const hookList = z.object({ data: z.array(z.object({ hooks: z.array(hook), warnings: z.array(z.string()) })) })

export const TRUST_CURE =
  'Codex runs no hook until you have reviewed it: start codex, and trust the hooks when it asks.'

/** Asks Codex whether it will run Bide's hooks. Trust is the user's to give, so Bide only reads it. */
export async function codexHookTrust(env: Record<string, string>): Promise<{ trusted: boolean; problem?: string }> {
  const program = findProgram('codex', env)
  if (!program) throw new Error('codex is not on the PATH')
  const { data } = hookList.parse(await askAppServer(program, env, { method: 'hooks/list', params: {} }))
  const ours = data.flatMap(({ hooks }) => hooks).filter(({ command }) => readHookCommand(command))
  if (ours.length === 0) {
    const cause = data.flatMap(({ warnings }) => warnings).join('; ') || 'hooks are turned off in its config'
    return { trusted: false, problem: `Codex does not load them: ${cause}.` }
  }
  if (ours.some(({ trustStatus }) => trustStatus !== 'trusted')) return { trusted: false, problem: TRUST_CURE }
  const allOn = ours.every(({ enabled }) => enabled)
  return allOn
    ? { trusted: true }
    : { trusted: true, problem: 'Some are turned off; turn them on with /hooks in Codex.' }
}
