import type { Bide } from '../actors/contract/api.js'
import type { SessionView } from '../actors/contract/views.js'
import { parseUntil } from './arguments.js'
import { type Cli, usageError } from './cli.js'
import type { Entry } from './registry.js'
import { describeRule } from './text/rule-text.js'
import { oneLine, plainText } from './text/terminal-text.js'

/** `<name>` or `[name]` for an argument, and `--name <value>` or `--name` for a flag. */
type Input = [term: string, meaning: string, byDefault?: string]

/** A command of the form `bide NAME SESSION …`. */
export interface SessionCommand extends Pick<Entry, 'group' | 'summary' | 'examples'> {
  /** What it prints under `--json`, if that is not the session row. */
  json?: string
  /** What it takes after the session. */
  takes?: Input[]
  /** It takes any number of sessions, and acts on each in turn. */
  takesSeveral?: true
  /** It can set the session to work, so a lasting daemon must look after that. */
  wakes?: true
  /**
   * Gets the arguments and flags by name, and may refuse them before any daemon is reached. What it returns does the
   * work. If that resolves with the session, the session is printed.
   */
  act(
    given: { session: string } & Partial<Record<string, string>>,
    cli: Cli,
  ): (bide: Bide) => Promise<SessionView | void>
}

const REQUEST: Input = ['--request <id>', "a request's id, or an approval card's (default: the oldest)"]

export const SEEN = [
  '--seen <key>',
  "the item's key, as `bide inbox` shows it; if another item has taken its place, nothing is done",
] satisfies Input

/** A row is all that the command line needs for an action. `bide --help` loads this file, so keep its imports light. */
export const sessionCommands: Record<string, SessionCommand> = {
  unsend: {
    group: 'Answer',
    summary: 'Take back a message that the agent has not been given',
    examples: ['bide unsend fix-login'],
    json: 'the `MailboxMessage` that was taken back.',
    takes: [
      [
        '[message]',
        "a message's id, as `bide log` shows it; that of a draft discards it (default: the newest pending one)",
      ],
    ],
    act:
      ({ session, message }, cli) =>
      async (bide) => {
        const taken = await bide.unsend({ session, message })
        if (!cli.json) cli.note('It will not be sent. It said:')
        cli.print(taken, plainText(taken.text))
      },
  },
  approve: {
    group: 'Answer',
    summary: 'Allow a permission, a plan or a change of settings',
    examples: [
      'bide approve fix-login',
      'bide approve fix-login --always',
      'bide approve fix-login --always --scope repository --prefix "npm test"',
    ],
    takes: [
      REQUEST,
      SEEN,
      ['--always', 'also make a rule that allows this exact command, or this tool, from now on'],
      ['--scope <scope>', 'where the rule applies: session or repository (default: session)'],
      ['--prefix <words>', 'widen the rule to every plain command that starts with these words'],
    ],
    wakes: true,
    act({ session, request, seen, always, scope, prefix }, cli) {
      if (!always && (scope ?? prefix) !== undefined)
        throw usageError('--scope and --prefix describe a rule; add --always.')
      if (!always) return (bide) => bide.approve({ session, request, seen })
      if (scope !== undefined && scope !== 'session' && scope !== 'repository')
        throw usageError(`"${oneLine(scope)}" is no scope; give session or repository.`)
      return async (bide) => {
        const rule = await bide.alwaysAllow({ session, request, seen, scope, prefix })
        if (!cli.json) cli.note(`Always allowed ${describeRule(rule)}\n\`bide rules revoke ${rule.id}\` undoes that.`)
        return bide.get({ session })
      }
    },
  },
  deny: {
    group: 'Answer',
    summary: 'Refuse a permission, a plan or a change of settings',
    examples: ['bide deny fix-login "Leave the database alone"'],
    takes: [['[reason]', 'what the agent is told'], REQUEST, SEEN],
    wakes: true,
    act:
      ({ session, request, reason, seen }) =>
      (bide) =>
        bide.deny({ session, request, seen, text: reason }),
  },
  'keep-waiting': {
    group: 'Answer',
    summary: 'Give a wait that timed out more time',
    examples: ['bide keep-waiting fix-login'],
    takes: [SEEN],
    wakes: true,
    act: (given) => (bide) => bide.keepWaiting(given),
  },
  'check-in': {
    group: 'Answer',
    summary: 'Ask a waiting agent to look at what it waits on',
    examples: ['bide check-in fix-login'],
    takes: [SEEN],
    wakes: true,
    act: (given) => (bide) => bide.checkIn(given),
  },
  snooze: {
    group: 'Answer',
    summary: 'Hide an inbox item until later',
    examples: ['bide snooze fix-login 2h', 'bide snooze fix-login 09:00'],
    takes: [['[until]', 'a duration (45m), a time of day (09:00), or an ISO 8601 date and time', '1h'], SEEN],
    wakes: true,
    act({ session, until: text = '', seen }) {
      const until = parseUntil(text, Date.now())
      return (bide) => bide.snooze({ session, until, seen })
    },
  },
  unsnooze: {
    group: 'Answer',
    summary: 'Bring a snoozed item back to the inbox',
    examples: ['bide unsnooze fix-login'],
    act: (given) => (bide) => bide.unsnooze(given),
  },
  interrupt: {
    group: 'Steer',
    summary: "Cancel a session's turn, and leave its jobs running",
    examples: ['bide interrupt fix-login'],
    wakes: true,
    act: (given) => (bide) => bide.interrupt(given),
  },
  set: {
    group: 'Steer',
    summary: "Change a session's model or permissions",
    examples: ['bide set fix-login --model sonnet', 'bide set fix-login --permissions allow'],
    takes: [
      ['--model <name>', 'the model, from its next turn with no background job'],
      ['--permissions <policy>', 'ask, deny or allow, for its later requests'],
    ],
    act({ session, model, permissions: policy }, cli) {
      const permissions = (['ask', 'deny', 'allow'] as const).find((known) => known === policy)
      if (policy !== permissions) throw usageError('--permissions must be ask, deny or allow.')
      if (!model && !permissions) throw usageError('Say what to change, with --model or --permissions.')
      return async (bide) => {
        const view = await bide.set({ session, model, permissions })
        const { rows } = await bide.transcript({
          session: view.id,
          before: view.rowCount + 1,
          limit: model && permissions ? 2 : 1,
        })
        for (const row of rows) if (row.kind === 'notice' && !cli.json) cli.note(oneLine(row.text, 400))
        return view
      }
    },
  },
  handoff: {
    group: 'Steer',
    summary: 'Go on with another engine, which gets a digest of the conversation',
    examples: ['bide handoff fix-login codex'],
    takes: [
      ['<engine>', 'one that `bide doctor` lists, or acp'],
      ['--model <name>', "its model (default: the engine's own)"],
      ['--command <line>', 'the agent to start, as "PROGRAM ARGS"; required for acp'],
    ],
    wakes: true,
    act:
      ({ session, engine = '', model, command: line }, cli) =>
      async (bide) => {
        const command = line === undefined ? undefined : (await import('./split-command.js')).splitCommand(line)
        const env = (await import('./with-daemon.js')).callersEnvironment(cli.dataDir)
        return bide.handoff({ session, engine, model, command, env })
      },
  },
  abort: {
    group: 'Steer',
    summary: "Cancel a session's countdown",
    examples: ['bide abort fix-login'],
    act: (given) => (bide) => bide.abort(given),
  },
  stop: {
    group: 'Steer',
    summary: 'Stop sessions and end their processes; a message resumes one',
    examples: ['bide stop fix-login', 'bide stop fix-login search'],
    takesSeveral: true,
    act: (given) => (bide) => bide.stop(given),
  },
  rename: {
    group: 'Keep',
    summary: 'Give a session another name',
    examples: ['bide rename fix-login login-timeout'],
    takes: [['<name>', 'a name that no session in use has']],
    act:
      ({ session, name = '' }) =>
      (bide) =>
        bide.rename({ session, name }),
  },
  archive: {
    group: 'Keep',
    summary: 'Stop sessions and put them away',
    examples: ['bide archive fix-login', 'bide archive fix-login search'],
    takesSeveral: true,
    act: (given) => (bide) => bide.archive(given),
  },
  delete: {
    group: 'Keep',
    summary: 'Delete stopped or archived sessions for good',
    examples: ['bide delete fix-login', 'bide delete fix-login search'],
    takesSeveral: true,
    json: '`{id}`.',
    takes: [['--force', 'stop it first, if it is not stopped or archived']],
    act:
      ({ session, ...flags }, cli) =>
      async (bide) => {
        const { id, name, status } = await bide.get({ session })
        if ('force' in flags && status !== 'stopped' && status !== 'archived') await bide.stop({ session: id })
        cli.print(await bide.remove({ session: id }), `${oneLine(name)} is deleted.`)
      },
  },
}
