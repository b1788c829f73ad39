import { readFileSync, statSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { homedir } from 'node:os'
import { join } from 'node:path'
import type { Engine, EngineLaunch } from '../../../actors/contract/engine.js'
import { acpCliEngine } from './acp-engine.js'
import type { Dialect } from './dialect.js'
import { toolsHaveStarted } from './tool-mark.js'

const MAX_PLAN_BYTES = 1024 * 1024

const dialect: Dialect = {
  title: 'Gemini CLI',
  capabilities: {
    // A second prompt cancels the turn, and kills its command.
    inputDuringTurn: false,
    wakesItself: false,
    jobEvents: false,
    resume: true,
    cost: false,
    denialText: false,
    namesCommands: true,
    images: true,
    // It fails an MCP call at 10 minutes, whatever progress the call reports.
    maxToolCallMs: 9 * 60_000,
  },
  // A session keeps the environment that it began with, so a new key needs a new session.
  loginHint: 'Run `gemini` once to log in and send a message, or start a new session with a valid GEMINI_API_KEY.',
  titleIsCommand: true,
  forgetsFailedPrompt: true,
  usageMarks: 'end',
  chatter: /^(\[MODE_UPDATE\] \w+$|\[Retry \d+\/\d+\] )/,
  planOf,
  hasServerInstructions: toolsHaveStarted,
  withoutTools: ({ launch }) =>
    `It does that, and ignores GEMINI.md, in a folder that it does not trust: run gemini in ${launch.cwd} once and accept.`,
}

/** Google's Gemini CLI, over ACP. */
export function geminiEngine(): Engine {
  return acpCliEngine({
    name: 'gemini',
    installHint: 'Install it with `npm install -g @google/gemini-cli`.',
    dialect,
    // The second process that it would start only raises its memory limit, and would hide its real pid.
    invocation: async (launch) => ({ env: { GEMINI_CLI_NO_RELAUNCH: 'true', ...(await loginForResume(launch)) } }),
    resumeArgs: (id) => ['--resume', id],
  })
}

/** With no way of logging in chosen, it starts a conversation on an API key, but refuses to load one. */
async function loginForResume({ conversationId, env }: EngineLaunch): Promise<Record<string, string>> {
  if (conversationId === undefined || env.GOOGLE_GEMINI_BASE_URL) return {}
  const path = join(env.GEMINI_CLI_HOME ?? env.HOME ?? homedir(), '.gemini', 'settings.json')
  const settings = await readFile(path, 'utf8').catch(() => '')
  return settings.includes('"selectedType"') ? {} : { GEMINI_CLI_AUTH_OVERRIDE: 'gemini-api-key' }
}

function planOf(title: string): string | undefined {
  const path = /^Requesting plan approval for: (.*)$/s.exec(title)?.[1]
  if (path === undefined) return undefined
  try {
    const file = statSync(path)
    return (file.isFile() && file.size <= MAX_PLAN_BYTES && readFileSync(path, 'utf8').trim()) || title
  } catch {
    return title
  }
}
