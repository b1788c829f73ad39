import { homedir } from 'node:os'
import { resolve } from 'node:path'
import { shellWord } from '../../detect/command/shell-word.js'

/** What a hook runs, and which supervisor it tells. */
export interface HookSetup {
  engine: HookedEngine
  /** Node and Bide's own script, as absolute paths, because an agent's PATH may have neither. */
  program: string[]
  dataDir: string
}

/** What an install had to make to hold a hook, from the inside out, and `bom` if it had to take that away. */
export type Undo = 'list' | 'hooks' | 'object' | 'file' | 'folder' | 'bom'

/** `exec` makes the engine the hook's parent. */
const START = 'exec '
/** An earlier Bide's hook began so, which dropped the user's own hooks in a tmux that an agent had started. */
const OLD_GUARD = /^test -n "\$BIDE_SESSION" \|\| /
const END = /^(.* hook (?:claude|codex) --data .*?)(?: --undo ([a-z,]+))?$/s

/** The hook carries its own undo, so an uninstall needs no record that could be lost or left behind. */
export function hookCommand({ engine, program, dataDir }: HookSetup, undo: Undo[] = []): string {
  const words = [...program, 'hook', engine, '--data', dataDir, ...(undo.length > 0 ? ['--undo', undo.join()] : [])]
  return START + words.map(shellWord).join(' ')
}

/** Undefined for a hook that is not Bide's. `runs` is the command without its undo. */
export function readHookCommand(command: unknown): { runs: string; undo: string[] } | undefined {
  const isOurs = typeof command === 'string' && command.replace(OLD_GUARD, '').startsWith(START)
  const [, runs, undo] = (isOurs && END.exec(command)) || []
  return runs === undefined ? undefined : { runs, undo: undo?.split(',') ?? [] }
}

export const HOOKED_ENGINES = ['claude', 'codex'] as const
export type HookedEngine = (typeof HOOKED_ENGINES)[number]

interface HookTarget {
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
