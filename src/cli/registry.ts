import type { Command } from 'commander'
import type { Cli } from './cli.js'

/** Declares a command's arguments, options and action. `--json`, `--data` and `--help` are already there. */
export type Define = (command: Command, cli: Cli) => void

export interface Entry {
  group: 'Start' | 'Look' | 'Answer' | 'Steer' | 'Keep' | 'Set up' | 'Try the rules'
  summary: string
  /** Whole command lines, shown by `--help`. */
  examples: string[]
  /** Only the command that is run is loaded, so that no other pays for its libraries. */
  load(): Promise<Define>
}

/** Every command. `bide --help` lists each group in this order. */
export const registry: Record<string, Entry> = {
  // Start

  // Look

  // Answer

  // Steer

  // Keep

  // Set up
  hooks: {
    group: 'Set up',
    summary: 'Watch the Claude Code and Codex sessions that you start yourself',
    examples: ['bide hooks install', 'bide hooks status', 'bide hooks uninstall --engine codex'],
    load: async () => (await import('./commands/hooks.js')).hooks,
  },

  // Try the rules
  classify: {
    group: 'Try the rules',
    summary: 'Say whether a reply asks, waits or is done',
    examples: ['bide classify "Pushed. Waiting for CI."', 'bide classify --json - < replies.jsonl'],
    load: async () => (await import('./commands/classify.js')).classify,
  },
  judge: {
    group: 'Try the rules',
    summary: 'Say whether a shell command is a search, can run away, and only reads',
    examples: ['bide judge "find / -name core"', 'bide judge --json - < commands.jsonl'],
    load: async () => (await import('./commands/judge.js')).judge,
  },
}

/** Commands that only Bide itself starts. They are in no help, and get their arguments without commander being loaded. */
export const plumbing: Record<string, () => Promise<(args: string[]) => Promise<void>>> = {
  hook: async () => (await import('./commands/hook.js')).hook,
}
