import { homedir } from 'node:os'
import { resolve } from 'node:path'

export const HOOKED_ENGINES = ['claude', 'codex'] as const
export type HookedEngine = (typeof HOOKED_ENGINES)[number]

export interface HookTarget {
  title: string
  /** The user's own file of hooks. */
  file(env: NodeJS.ProcessEnv): string
  events: string[]
  /** Whether the engine reads a file that starts with a byte order mark. */
  readsBom: boolean
}

const SHARED = [
  'SessionStart',
  'UserPromptSubmit',
  'PreToolUse',
  'PermissionRequest',
  'PostToolUse',
  'Stop',
  'SessionEnd',
]

export const hookTargets: Record<HookedEngine, HookTarget> = {
  claude: {
    title: 'Claude Code',
    file: (env) => resolve(env['CLAUDE_CONFIG_DIR'] || resolve(homedir(), '.claude'), 'settings.json'),
    events: [...SHARED, 'PostToolUseFailure', 'StopFailure', 'SubagentStop', 'Elicitation', 'ElicitationResult'],
    readsBom: true,
  },
  codex: {
    title: 'Codex',
    file: (env) => resolve(env['CODEX_HOME'] || resolve(homedir(), '.codex'), 'hooks.json'),
    events: [...SHARED, 'Interrupt', 'SubagentStop'],
    readsBom: false,
  },
}
