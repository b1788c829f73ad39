import { resolve } from 'node:path'
import { type Command, Option } from 'commander'
import type { Bide } from '../../actors/contract/api.js'
import { BideError } from '../../actors/contract/bide-error.js'
import type { Params } from '../../actors/contract/params.js'
import { waitsFor } from '../../detect/task-words.js'
import type { Permissions, SessionView } from '../../actors/contract/views.js'
import { isFolder } from '../../io/files.js'
import { parseWholeNumber, readText } from '../arguments.js'
import { type Cli, usageError } from '../cli.js'
import type { Define } from '../registry.js'
import { nameInCommand } from '../text/session-text.js'
import { oneLine, plainText } from '../text/terminal-text.js'
import { callersEnvironment, ownSettings, withDaemon } from '../with-daemon.js'

export const newSession: Define = (command, cli) => {
  addSessionFlags(command)
    .option('--on <host>', 'in a fleet, the host to start it on, or any (default: this one)')
    .action(async (_, flags: SessionFlags) => {
      const params = await sessionParams(await readPrompt(command, cli), flags, cli)
      const session = await withDaemon(cli, 'wake-after', async (bide) => {
        const made = await bide.create({ ...params, on: flags.on })
        await tellStartNotes(cli, bide, [made])
        return made
      })
      cli.print({ id: session.id }, session.id)
      if (session.state === 'queued') {
        const until =
          session.status === 'queued' ? `, and waits for ${oneLine(waitsFor(session))}` : ' until a host has room'
        cli.note(`It is queued${until}; \`bide stop\` withdraws it.`)
      }
      if (process.stderr.isTTY)
        cli.note(cli.paintNote('dim', `Follow it with \`bide log -f ${nameInCommand(session)}\`.`))
    })
}

/** Says what Bide noted as it made the sessions, such as a cap that cannot apply. */
export async function tellStartNotes(cli: Cli, bide: Bide, sessions: SessionView[]): Promise<void> {
  const noted = sessions.filter(({ rowCount }) => rowCount > 0)
  const pages = await Promise.all(noted.map(({ id }) => bide.transcript({ session: id, after: 0, limit: 10 })))
  const notes = pages.flatMap(({ rows }) =>
    rows.flatMap((row) => (row.kind === 'notice' && row.topic === 'task' ? row.text : [])),
  )
  for (const note of new Set(notes)) cli.note(cli.paintNote('yellow', plainText(note)))
}

export interface SessionFlags {
  engine?: string
  command?: string
  cwd?: string
  name?: string
  model?: string
  permissions?: Permissions
  reportsTo?: string
  set?: string[]
  worktree?: boolean
  base?: string
  check?: string
  attempts?: number
  after?: string[]
  /** Only of `new`. The folder is then that host's to check. */
  on?: string
}

/** What `run` and `new` both take. */
export function addSessionFlags(command: Command): Command {
  const permissions = "for requests that the engine's own settings leave open (default: ask)"
  const check = "it is done only once this exits 0; it runs code that the agent can edit, outside the engine's sandbox"
  return command
    .usage('[options] <prompt> [-- engine arguments]')
    .argument('[prompt]', 'what to do, or - to read it from stdin')
    .allowExcessArguments()
    .option('--engine <name>', 'claude, codex, gemini, opencode, qwen, copilot or acp (default: the first one found)')
    .option('--command <line>', 'the agent to start, as "PROGRAM ARGS"; required for acp')
    .option('--cwd <dir>', 'the folder to work in (default: this one)')
    .option('--name <name>', 'a name to use in place of its id')
    .option('--model <model>', 'the model, as the engine names it')
    .addOption(new Option('--permissions <policy>', permissions).choices(['ask', 'deny', 'allow']))
    .option('--reports-to <session>', 'the session that gets its finished replies in your place')
    .addOption(setOption('a setting for this session alone'))
    .option('--worktree', 'work in a git worktree of its own, on the branch bide/NAME')
    .option('--base <ref>', "what the worktree starts from and is merged into (default: the folder's branch)")
    .option('--check <command>', check)
    .option('--attempts <count>', 'how often the check may run (default: 3)', parseWholeNumber('--attempts', 1, 100))
    .option(
      '--after <sessions>',
      'stay queued until these have succeeded, as in A,B',
      (names, earlier: string[] = []) => [...earlier, ...names.split(',').map((name) => name.trim())],
    )
}

/** The prompt among a command's operands, if there is one. */
export async function readPrompt(command: Command, cli: Cli): Promise<string | undefined> {
  const [prompt, ...more] = command.args.slice(0, command.args.length - cli.passedOn.length)
  if (more.length > 0) throw usageError(`Put the prompt in quotes, as in: bide ${command.name()} "fix the build"`)
  return prompt === undefined ? undefined : readText(prompt, 'prompt')
}

/** The session that the flags ask for, in this command's own folder and environment. */
export async function sessionParams(
  prompt: string | undefined,
  flags: SessionFlags,
  cli: Cli,
): Promise<Params<'create'>> {
  if (prompt === undefined) throw usageError('The prompt is missing; give it as an argument, or as - and on stdin.')
  const { engine, name, model, permissions, reportsTo, worktree, base, check, attempts, after } = flags
  const cwd = resolve(flags.cwd ?? '.')
  if (flags.on === undefined && !isFolder(cwd))
    throw new BideError('no_such_folder', `There is no folder ${cwd}; create it, or correct --cwd.`)
  if (engine === 'acp' && flags.command === undefined) {
    throw usageError('The acp engine needs the agent to start; add --command "PROGRAM ARGS".')
  }
  const command =
    flags.command === undefined ? undefined : (await import('../split-command.js')).splitCommand(flags.command)
  const settings = await ownSettings(flags.set)
  const env = callersEnvironment(cli.dataDir)
  return {
    prompt,
    engine,
    command,
    args: cli.passedOn,
    cwd,
    env,
    name,
    model,
    permissions,
    reportsTo,
    settings,
    worktree,
    base,
    check,
    attempts,
    after,
  }
}

/** `--set name=value`, which may be given many times. */
export function setOption(description: string): Option {
  return new Option('--set <name=value>', description).argParser((flag, earlier: string[] = []) => [...earlier, flag])
}
