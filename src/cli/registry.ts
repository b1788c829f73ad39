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
  run: {
    group: 'Start',
    summary: 'Run one session to its end, with or without a daemon',
    examples: [
      'bide run "build it and tell me when it\'s green"',
      'bide run --resume fix-login "Use Postgres"',
      'bide run --engine codex --permissions allow --timeout 2h - < task.md',
    ],
    load: async () => (await import('./commands/run.js')).run,
  },
  new: {
    group: 'Start',
    summary: 'Start a session on the daemon, and print its id',
    examples: ['bide new --name fix-login "fix the login test"'],
    load: async () => (await import('./commands/new.js')).newSession,
  },
  serve: {
    group: 'Start',
    summary: 'Run the supervisor, its bridge and the console in this terminal',
    examples: ['bide serve --open', 'bide serve --port 4711 --set autoNudgeEnabled=on'],
    load: async () => (await import('./commands/serve.js')).serve,
  },
  open: {
    group: 'Start',
    summary: 'Open the console in a browser, and print its address',
    examples: ['bide open'],
    load: async () => (await import('./commands/daemon-command.js')).open,
  },
  demo: {
    group: 'Start',
    summary: 'A short tour with a scripted agent; it needs no account',
    examples: ['bide demo'],
    load: async () => (await import('./commands/demo.js')).demo,
  },

  // Look
  ls: {
    group: 'Look',
    summary: 'List the sessions',
    examples: ['bide ls', 'bide ls --status held --json'],
    load: async () => (await import('./commands/ls.js')).ls,
  },
  inbox: {
    group: 'Look',
    summary: 'Show what needs you',
    examples: ['bide inbox'],
    load: async () => (await import('./commands/inbox.js')).inbox,
  },
  log: {
    group: 'Look',
    summary: "Show a session's transcript",
    examples: ['bide log -f fix-login'],
    load: async () => (await import('./commands/log.js')).log,
  },
  why: {
    group: 'Look',
    summary: "Show the rule behind a session's status, and what happens next",
    examples: ['bide why fix-login'],
    load: async () => (await import('./commands/why.js')).why,
  },
  ps: {
    group: 'Look',
    summary: "List the sessions' commands and leftovers",
    examples: ['bide ps', 'bide ps fix-login --json'],
    load: async () => (await import('./commands/ps.js')).ps,
  },

  // Answer
  send: {
    group: 'Answer',
    summary: 'Send a session a message, or answer its question',
    examples: ['bide send fix-login "Use Postgres"', 'tail -20 build.log | bide send fix-login -'],
    load: async () => (await import('./commands/send.js')).send,
  },
  unsend: {
    group: 'Answer',
    summary: 'Take back a message that the agent has not been given',
    examples: ['bide unsend fix-login'],
    load: async () => (await import('./commands/unsend.js')).unsend,
  },
  approve: {
    group: 'Answer',
    summary: 'Allow a permission, a plan or a change of settings',
    examples: ['bide approve fix-login'],
    load: async () => (await import('./commands/approve.js')).approve,
  },
  deny: {
    group: 'Answer',
    summary: 'Refuse a permission, a plan or a change of settings',
    examples: ['bide deny fix-login "Leave the database alone"'],
    load: async () => (await import('./commands/deny.js')).deny,
  },
  'keep-waiting': {
    group: 'Answer',
    summary: 'Give a wait that timed out more time',
    examples: ['bide keep-waiting fix-login'],
    load: async () => (await import('./commands/keep-waiting.js')).keepWaiting,
  },
  'check-in': {
    group: 'Answer',
    summary: 'Ask a waiting agent to look at what it waits on',
    examples: ['bide check-in fix-login'],
    load: async () => (await import('./commands/check-in.js')).checkIn,
  },
  dismiss: {
    group: 'Answer',
    summary: 'Take an item or a card out of the inbox',
    examples: ['bide dismiss fix-login', 'bide dismiss fix-login long_wait'],
    load: async () => (await import('./commands/dismiss.js')).dismiss,
  },
  snooze: {
    group: 'Answer',
    summary: 'Hide an inbox item until later',
    examples: ['bide snooze fix-login 2h', 'bide snooze fix-login 09:00'],
    load: async () => (await import('./commands/snooze.js')).snooze,
  },

  // Steer
  interrupt: {
    group: 'Steer',
    summary: "Cancel a session's turn, and leave its jobs running",
    examples: ['bide interrupt fix-login'],
    load: async () => (await import('./commands/interrupt.js')).interrupt,
  },
  abort: {
    group: 'Steer',
    summary: "Cancel a session's countdown",
    examples: ['bide abort fix-login'],
    load: async () => (await import('./commands/abort.js')).abort,
  },
  kill: {
    group: 'Steer',
    summary: 'Stop one command and all that it started; its agent is told, and goes on',
    examples: ['bide kill 48213-k2xq'],
    load: async () => (await import('./commands/kill.js')).kill,
  },
  stop: {
    group: 'Steer',
    summary: 'Stop a session and end its processes; a message resumes it',
    examples: ['bide stop fix-login'],
    load: async () => (await import('./commands/stop.js')).stop,
  },
  schedule: {
    group: 'Steer',
    summary: "Set, show or remove a session's wake schedule",
    examples: [
      'bide schedule triage --every 30m "Look for new issues"',
      'bide schedule triage --cron "0 9 * * 1-5" "Sum up the night"',
      'bide schedule triage --clear',
    ],
    load: async () => (await import('./commands/schedule.js')).schedule,
  },
  takeover: {
    group: 'Steer',
    summary: "Go on with a session in the agent's own terminal UI",
    examples: ['bide takeover fix-login'],
    load: async () => (await import('./commands/takeover.js')).takeover,
  },

  // Keep
  archive: {
    group: 'Keep',
    summary: 'Stop a session and put it away',
    examples: ['bide archive fix-login'],
    load: async () => (await import('./commands/archive.js')).archive,
  },
  export: {
    group: 'Keep',
    summary: 'Print a session and its whole transcript as JSON lines',
    examples: ['bide export fix-login > fix-login.jsonl'],
    load: async () => (await import('./commands/export.js')).exportSession,
  },
  delete: {
    group: 'Keep',
    summary: 'Delete a stopped or archived session for good',
    examples: ['bide delete fix-login'],
    load: async () => (await import('./commands/delete.js')).deleteSession,
  },
  audit: {
    group: 'Keep',
    summary: "List, mark and export Bide's decisions",
    examples: [
      'bide audit --session fix-login',
      'bide audit mark 1 bad "It was done, not waiting"',
      'bide audit export > verdicts.json',
    ],
    load: async () => (await import('./commands/audit.js')).audit,
  },

  // Set up
  doctor: {
    group: 'Set up',
    summary: 'Check which engines are installed and logged in, and the settings and the data folder',
    examples: ['bide doctor'],
    load: async () => (await import('./commands/doctor.js')).doctor,
  },
  hooks: {
    group: 'Set up',
    summary: 'Watch the Claude Code and Codex sessions that you start yourself',
    examples: ['bide hooks install', 'bide hooks status', 'bide hooks uninstall --engine codex'],
    load: async () => (await import('./commands/hooks.js')).hooks,
  },
  daemon: {
    group: 'Set up',
    summary: 'Start, stop or look at the daemon in the background',
    examples: ['bide daemon status', 'bide daemon restart', 'bide daemon stop --all'],
    load: async () => (await import('./commands/daemon-command.js')).daemon,
  },
  config: {
    group: 'Set up',
    summary: 'Show and change settings',
    examples: [
      'bide config',
      'bide config set waitingPeriodMinutes 45',
      'bide config set --session fix-login autoNudgeEnabled on',
    ],
    load: async () => (await import('./commands/config.js')).config,
  },

  // Try the rules
  replay: {
    group: 'Try the rules',
    summary: 'Show what the rules make of past turns',
    examples: ['bide replay ~/.claude/projects', 'bide replay ~/.codex/sessions --all', 'bide replay'],
    load: async () => (await import('./commands/replay.js')).replay,
  },
  simulate: {
    group: 'Try the rules',
    summary: 'Play scenarios through the real supervisor on a manual clock',
    examples: ['bide simulate scenarios.yaml', 'bide simulate --json - < scenarios.json'],
    load: async () => (await import('./commands/simulate.js')).simulate,
  },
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
  'daemon-process': async () => (await import('../daemon/start-daemon.js')).daemonProcess,
}
