import type { Command } from 'commander'
import type { Cli } from './cli.js'
import { type SessionCommand, sessionCommands } from './session-commands.js'

/** Declares a command's arguments, options and action. `--json`, `--data` and `--help` are already there. */
export type Define = (command: Command, cli: Cli) => void

export interface Entry {
  group: 'Start' | 'Look' | 'Answer' | 'Steer' | 'Keep' | 'Set up' | 'Try the rules'
  summary: string
  /** Whole command lines, shown by `--help`. */
  examples: string[]
  /** What it prints under `--json`, for the reference. A test checks the examples against the names in braces. */
  json: string
  /** Only the command that is run is loaded, so that no other pays for its libraries. */
  load(): Promise<Define>
}

const entryOf = (row: SessionCommand): Entry => ({
  json: 'the session row, as the action left it.',
  ...row,
  load: async () => (await import('./session-action.js')).defineSessionCommand(row),
})
const onSessions = Object.fromEntries(Object.entries(sessionCommands).map(([name, row]) => [name, entryOf(row)]))

/** Every command. `bide help --all` lists each group in this order. */
export const registry: Record<string, Entry> = {
  run: {
    group: 'Start',
    summary: 'Run one session to its end, with or without a daemon',
    examples: [
      'bide run "build it and tell me when it\'s green"',
      'bide run --resume fix-login "Use Postgres"',
      'bide run --engine codex --permissions allow --timeout 2h - < task.md',
    ],
    json: '`{type, id, status, hold}` with the type `status` at each change, and last `{type, id, reason, text}` with the type `result`.',
    load: async () => (await import('./run/run-command.js')).run,
  },
  new: {
    group: 'Start',
    summary: 'Start a session on the daemon, and print its id',
    examples: ['bide new --name fix-login "fix the login test"'],
    json: '`{id}`.',
    load: async () => (await import('./commands/new-command.js')).newSession,
  },
  batch: {
    group: 'Start',
    summary: 'Start a YAML list of tasks, all or none',
    examples: ['bide batch night.yaml', 'bide batch night.yaml --wait --offers finish --timeout 8h'],
    json: 'a session row for each task. With `--wait`, as for `wait`.',
    load: async () => (await import('./tasks/queue-commands.js')).batch,
  },
  serve: {
    group: 'Start',
    summary: 'Run the supervisor, its bridge and the console in this terminal',
    examples: ['bide serve --open', 'bide serve --port 4711 --set autoNudgeEnabled=on'],
    json: 'once it is ready, `{url, token, pid}`. The `url` opens the console, signed in.',
    load: async () => (await import('./commands/serve-command.js')).serve,
  },
  open: {
    group: 'Start',
    summary: 'Open the console in a browser, and print its address',
    examples: ['bide open'],
    json: '`{url, token, pid}`. The `url` opens the console, signed in.',
    load: async () => (await import('./commands/daemon-command.js')).open,
  },
  demo: {
    group: 'Start',
    summary: 'A short tour with a scripted agent; it needs no account',
    examples: ['bide demo'],
    json: 'as for `run`, for each session of the tour.',
    load: async () => (await import('./commands/demo-command.js')).demo,
  },
  ls: {
    group: 'Look',
    summary: 'List the sessions',
    examples: ['bide ls', 'bide ls --status held --json'],
    json: 'a session row for each session.',
    load: async () => (await import('./commands/ls-command.js')).ls,
  },
  inbox: {
    group: 'Look',
    summary: 'Show what needs you',
    examples: ['bide inbox'],
    json: 'a session row with `{text, requests, cardDetails}` for each session that needs you, the most urgent first.',
    load: async () => (await import('./commands/inbox-command.js')).inbox,
  },
  top: {
    group: 'Look',
    summary: 'Watch the inbox and all sessions live, and answer from the keyboard',
    examples: ['bide top'],
    json: 'nothing: it is refused, since it needs a terminal.',
    load: async () => (await import('./top/top-command.js')).top,
  },
  search: {
    group: 'Look',
    summary: 'Find the sessions that have some words, newest first',
    examples: ['bide search login timeout'],
    json: 'a session row with `{seq, excerpt}` for each session. The `seq` is that of the row that fits best, or null.',
    load: async () => (await import('./commands/search-command.js')).search,
  },
  log: {
    group: 'Look',
    summary: "Show a session's transcript",
    examples: ['bide log -f fix-login'],
    json: 'each `Row`. A reply also has its `tag`, and a fold is one line that counts its `rows`. With `--follow`, a row can come again under its `seq`.',
    load: async () => (await import('./commands/log-command.js')).log,
  },
  why: {
    group: 'Look',
    summary: "Show the rule behind a session's status, and what happens next",
    examples: ['bide why fix-login'],
    json: 'the session row with `{state, rule, decision, waiting, jobs, next}`.',
    load: async () => (await import('./commands/why-command.js')).why,
  },
  ps: {
    group: 'Look',
    summary: "List the sessions' commands and leftovers",
    examples: ['bide ps', 'bide ps fix-login --json'],
    json: '`{id, session, command, pids, leftover, startedAt, cpuShare, memoryMb}` for each command.',
    load: async () => (await import('./commands/process-commands.js')).ps,
  },
  wait: {
    group: 'Look',
    summary: 'Wait until sessions end or need you, and exit as `run` would',
    examples: ['bide wait fix-login search --timeout 2h', 'bide wait --any fix-login search'],
    json: 'a session row with `{reason, exitCode}` for each session, or with `--any` for those that have ended.',
    load: async () => (await import('./tasks/queue-commands.js')).wait,
  },
  report: {
    group: 'Look',
    summary: 'Sum up what needs you, failed, passed, was merged and is still going',
    examples: ['bide report --since 12h', 'bide report --markdown'],
    json: '`{since, rows, totals}`, a `TaskReport`.',
    load: async () => (await import('./tasks/report-command.js')).report,
  },
  diff: {
    group: 'Look',
    summary: "Show all that a session's worktree has and its base has not",
    examples: ['bide diff fix-login', 'bide diff fix-login --stat'],
    json: '`{files, changes, patch, isCut, command}`, a `WorktreeDiff`.',
    load: async () => (await import('./tasks/worktree-commands.js')).diff,
  },
  send: {
    group: 'Answer',
    summary: 'Send a session a message, or answer its question',
    examples: ['bide send fix-login "Use Postgres"', 'tail -20 build.log | bide send fix-login -'],
    json: '`{id, delivery, session}`. The `delivery` is `now`, `next_step`, `next_turn`, `answer` or `repeat`.',
    load: async () => (await import('./commands/message-commands.js')).send,
  },
  ...onSessions,
  dismiss: {
    group: 'Answer',
    summary: 'Take an item or a card out of the inbox, or all the news',
    examples: ['bide dismiss fix-login', 'bide dismiss fix-login long_wait', 'bide dismiss --all'],
    json: 'the session row, as the action left it.',
    load: async () => (await import('./commands/dismiss-command.js')).dismiss,
  },
  export: {
    group: 'Keep',
    summary: 'Print a session and its whole transcript, as JSON lines, Markdown or HTML',
    examples: ['bide export fix-login > fix-login.jsonl', 'bide export fix-login --format html > fix-login.html'],
    json: '`{kind, version, exportedAt, session}` with the `SessionView`, then each `Row`. It is the same without the flag. A document is one `{format, text}`.',
    load: async () => (await import('./export/export-command.js')).exportSession,
  },
  kill: {
    group: 'Steer',
    summary: 'Stop one command and all that it started; its agent is told, and goes on',
    examples: ['bide kill 48213-k2xq'],
    json: '`{id, outcome, text}`. The `outcome` is `stopped`, `gone` or `partial`, which exits with 1.',
    load: async () => (await import('./commands/process-commands.js')).kill,
  },
  schedule: {
    group: 'Steer',
    summary: "Set, show or remove a session's wake schedule",
    examples: [
      'bide schedule triage --every 30m "Look for new issues"',
      'bide schedule triage --cron "0 9 * * 1-5" "Sum up the night"',
      'bide schedule triage --clear',
    ],
    json: '`{id, schedule}`, with a `Schedule` or null.',
    load: async () => (await import('./commands/message-commands.js')).schedule,
  },
  wake: {
    group: 'Steer',
    summary: 'Wake a session when a command succeeds, an address answers or its checks end',
    examples: [
      'bide wake fix-login --when-url http://127.0.0.1:3000/health "Run the smoke test"',
      'bide wake fix-login --when-command "test -f build/done" --every 10s',
      'bide wake fix-login --clear',
    ],
    json: '`{id, watches}`, with a `WatchView` for each.',
    load: async () => (await import('./commands/condition-commands.js')).wake,
  },
  event: {
    group: 'Steer',
    summary: 'Tell an agent that something happened, without speaking as you',
    examples: ['bide event fix-login "CI run 812 passed" --name ci'],
    json: '`{id, delivery}`. The `delivery` is `now`, `next_step`, `next_turn`, `kept` or `repeat`.',
    load: async () => (await import('./commands/condition-commands.js')).event,
  },
  'event-url': {
    group: 'Steer',
    summary: 'Print an address that can only post events to one session',
    examples: ['bide event-url fix-login', 'bide event-url fix-login --revoke'],
    json: '`{url}`, which is null once it is revoked.',
    load: async () => (await import('./commands/condition-commands.js')).eventUrl,
  },
  takeover: {
    group: 'Steer',
    summary: "Go on with a session in the agent's own terminal UI",
    examples: ['bide takeover fix-login'],
    json: 'the session row, as the action left it.',
    load: async () => (await import('./commands/takeover-command.js')).takeover,
  },
  merge: {
    group: 'Keep',
    summary: "Commit sessions' work, check it together with its base, and merge it",
    examples: ['bide merge fix-login search'],
    json: 'a session row with `{outcome, text}` for each. The `outcome` is `merged`, or `sent_back` or `refused`, which exit with 1.',
    load: async () => (await import('./tasks/worktree-commands.js')).merge,
  },
  discard: {
    group: 'Keep',
    summary: 'Stop sessions and remove their worktrees; a ref keeps the work for 30 days',
    examples: ['bide discard experiment'],
    json: 'a session row with `{outcome, text}` for each. The `outcome` is `discarded`, or `refused`, which exits with 1.',
    load: async () => (await import('./tasks/worktree-commands.js')).discard,
  },
  audit: {
    group: 'Keep',
    summary: "List, mark and export Bide's decisions",
    examples: [
      'bide audit --session fix-login',
      'bide audit mark 1 bad "It was done, not waiting"',
      'bide audit export > verdicts.json',
    ],
    json: 'each `AuditRow`, or the one that was marked. The totals are an `AuditTotals`, and the export an `AuditExport`.',
    load: async () => (await import('./commands/audit-command.js')).audit,
  },
  prune: {
    group: 'Keep',
    summary: 'Delete the stopped and archived sessions that are old',
    examples: ['bide prune --older-than 90d --dry-run', 'bide prune --older-than 90d'],
    json: '`{id, name, updatedAt, deleted}` for each session.',
    load: async () => (await import('./commands/store-commands.js')).prune,
  },
  compact: {
    group: 'Keep',
    summary: "Give the store's freed space back to the disk; the agents go on",
    examples: ['bide compact'],
    json: '`{bytesBefore, bytes}`.',
    load: async () => (await import('./commands/store-commands.js')).compact,
  },
  backup: {
    group: 'Keep',
    summary: 'Write a consistent copy of the store to a file; the agents go on',
    examples: ['bide backup bide-backup.mdb'],
    json: '`{file}`.',
    load: async () => (await import('./commands/store-commands.js')).backup,
  },
  doctor: {
    group: 'Set up',
    summary: 'Check the engines, their logins, settings, data folder and channels',
    examples: ['bide doctor'],
    json: '`{name, ok, text}` for each check. That of an engine adds `installed`, and where known `version`, `loggedIn` and `problem`.',
    load: async () => (await import('./commands/doctor-command.js')).doctor,
  },
  channel: {
    group: 'Set up',
    summary: 'Answer from your phone, through Telegram or ntfy',
    examples: ['bide channel add telegram', 'bide channel add ntfy --server https://ntfy.example', 'bide channel'],
    json: 'a `ChannelView` for each channel. `add` first prints `{service, link, steps, expiresAt}`, and `remove` prints `{service, removed}`.',
    load: async () => (await import('./commands/channel-command.js')).channel,
  },
  pair: {
    group: 'Set up',
    summary: "Show a one-use link that signs a phone's browser in to the console",
    examples: ['bide pair --url https://bide.example --name pixel'],
    json: '`{url}`.',
    load: async () => (await import('./commands/device-commands.js')).pair,
  },
  devices: {
    group: 'Set up',
    summary: 'List or revoke the paired browsers, and see what was refused',
    examples: ['bide devices', 'bide devices revoke pixel', 'bide devices refused'],
    json: '`{id, name, pairedAt, seenAt}` for each device. `revoke` prints `{device, revoked}`, and `refused` each `{at, from, why, times}`.',
    load: async () => (await import('./commands/device-commands.js')).devices,
  },
  rules: {
    group: 'Answer',
    summary: 'List or revoke what is always allowed',
    examples: ['bide rules', 'bide rules --session fix-login', 'bide rules revoke 3fa9c2d41b'],
    json: 'an `AllowRule` for each rule. `revoke` prints the one that it removed.',
    load: async () => (await import('./commands/allow-rules-command.js')).rules,
  },
  away: {
    group: 'Answer',
    summary: 'Send everything, news too, to your phone at once',
    examples: ['bide away on', 'bide away off'],
    json: '`{away}`.',
    load: async () => (await import('./commands/device-commands.js')).away,
  },
  hooks: {
    group: 'Set up',
    summary: 'Watch the Claude Code and Codex sessions that you start yourself',
    examples: ['bide hooks install', 'bide hooks status', 'bide hooks uninstall --engine codex'],
    json: '`{engine, file, state, changed}` for each agent, and where they apply `trusted` and `problem`.',
    load: async () => (await import('./commands/hooks-command.js')).hooks,
  },
  daemon: {
    group: 'Set up',
    summary: 'Start, stop or look at the daemon in the background',
    examples: ['bide daemon status', 'bide daemon restart', 'bide daemon stop --all'],
    json: '`{running}`, with `pid` and `url` if it runs. `status` adds its version and counts, `clear` prints `{cleared}`, and `logs` prints each `{line}`.',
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
    json: '`{name, value, source, description}` for each setting. `get` prints the bare value, `set` and `unset` print `{name, value}`, and `path` prints `{path}`.',
    load: async () => (await import('./commands/config-command.js')).config,
  },
  completion: {
    group: 'Set up',
    summary: 'Print the script that completes commands, flags and sessions in bash, zsh or fish',
    examples: ['bide completion bash >> ~/.bash_completion', 'bide completion zsh >> ~/.zshrc', 'bide completion fish'],
    json: '`{script}`.',
    load: async () => (await import('./commands/completion-command.js')).completion,
  },
  replay: {
    group: 'Try the rules',
    summary: 'Show what the rules make of past turns',
    examples: ['bide replay ~/.claude/projects', 'bide replay ~/.codex/sessions --all', 'bide replay'],
    json: 'with paths, each turn end with the `type` `turn`, then one line with the type `totals`. With none, `{row, was, now}` for each verdict that would change.',
    load: async () => (await import('./commands/replay-command.js')).replay,
  },
  simulate: {
    group: 'Try the rules',
    summary: 'Play scenarios through the real supervisor on a manual clock',
    examples: ['bide simulate scenarios.yaml', 'bide simulate --explore --seed 7 --steps 5000'],
    json: 'a `SimulatedStep` of `bide/testing` for each step. With `--explore`, its `Exploration`.',
    load: async () => (await import('./commands/simulate-command.js')).simulate,
  },
  classify: {
    group: 'Try the rules',
    summary: 'Say whether a reply asks, waits or is done',
    examples: ['bide classify "Pushed. Waiting for CI."', 'bide classify --json - < replies.jsonl'],
    json: 'the `TurnReading` of `bide/detect`. With `-`, one for each line of input, with its `id`.',
    load: async () => (await import('./commands/rule-commands.js')).classify,
  },
  judge: {
    group: 'Try the rules',
    summary: 'Say whether a shell command is a search, can run away, and only reads',
    examples: ['bide judge "find / -name core"', 'bide judge --json - < commands.jsonl'],
    json: '`{search, runaway, readOnly, shapes}`. With `-`, one for each line of input, with its `id`.',
    load: async () => (await import('./commands/rule-commands.js')).judge,
  },
}
