import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { expect } from 'vitest'
import type { Params, SessionView } from '../../../src/index.js'
import { connect } from '../../../src/ui-bridge/client/index.js'
import { claude, codex, jsonLines } from '../../features/replay/transcript-lines.js'
import { baselineAcpCommand } from '../../support/baseline-acp-command.js'
import { KEEP_ALIVE } from '../../support/cheap-bide.js'
import { engineSandbox } from '../../support/engine-sandbox.js'
import { gitProject } from '../../support/git-project.js'
import { startDaemon } from '../../support/start-daemon.js'
import { webhookServer } from '../../support/webhook-server.js'
import { exampleShell, type ExampleShell } from './example-shell.js'

const PATIENCE = { timeout: 60_000, interval: 20 }
const SCENARIOS = JSON.stringify([{ steps: [{ send: 'Build it.' }] }])

/** What the examples take for granted, in a folder that is also the home. */
const FILES = {
  'config.yaml': 'defaultEngine: demo\n',
  'night.yaml': '- prompt: Tidy up.\n',
  'build.log': 'The build failed.\n',
  'scenarios.yaml': SCENARIOS,
  'scenarios.json': SCENARIOS,
  'replies.jsonl': jsonLines([{ id: 1, text: 'Done.' }]),
  'commands.jsonl': jsonLines([{ id: 1, command: 'ls -R /' }]),
  '.claude/projects/shop/one.jsonl': jsonLines([claude.user('Build it.'), claude.says('It is built.')]),
  '.codex/sessions/one.jsonl': jsonLines([...codex.says('It is built.'), codex.event('task_complete')]),
}

interface State {
  script: string
  isThere(session: SessionView): boolean
  with?: Params<'create'>
}

const FAST = { timeScale: 10_000, waitingPeriodMinutes: 240, inboxAutoCheckInEnabled: false }
const COUNTDOWN = { reason: 'A restart', command: 'true', seconds: 600 }

const STATES = {
  asking: {
    script: 'say Which database should I use?',
    isThere: ({ inbox }) => inbox?.reason === 'question',
  },
  blocked: { script: 'ask npm test', isThere: ({ requests }) => requests.length > 0 },
  busy: {
    script: 'run tail -f /dev/null',
    isThere: ({ status, rowCount }) => status === 'running' && rowCount > 1,
  },
  held: { script: `say ${KEEP_ALIVE}`, isThere: ({ status }) => status === 'held' },
  timedOut: {
    script: 'say [[BIDE_FINAL]]',
    isThere: ({ inbox }) => inbox?.reason === 'wait_timeout',
    with: { settings: { ...FAST, waitingPeriodMinutes: 5 } },
  },
  // The check-in gets no answer, so the session is not in the inbox when the wait has become a long one.
  waitingLong: {
    script: `say ${KEEP_ALIVE}\nlater\nsilent`,
    isThere: ({ cards }) => cards.length > 0,
    // Parked, the agent would forget the rest of its script.
    with: { settings: { ...FAST, parkIdleEngineMinutes: 1440 } },
  },
  counting: {
    script: `call countdown_start ${JSON.stringify(COUNTDOWN)}`,
    isThere: ({ countdown }) => countdown?.phase === 'counting',
    with: { permissions: 'allow' },
  },
} satisfies Record<string, State>

/** The state that a word of a command needs the session `fix-login` to be in. Any other finds it asking a question. */
const NEEDS: Record<string, keyof typeof STATES> = {
  approve: 'blocked',
  deny: 'blocked',
  revoke: 'blocked',
  unsend: 'busy',
  interrupt: 'busy',
  ps: 'busy',
  kill: 'busy',
  'check-in': 'held',
  'keep-waiting': 'timedOut',
  long_wait: 'waitingLong',
  abort: 'counting',
}

export interface ExampleStage {
  url: string
  /** Gives the session `fix-login` what this command line needs, and returns the line with any made-up id or address made real. */
  prepare(text: string, args: string[]): Promise<string>
  shell: ExampleShell
  write(name: string, text: string): void
}

/** A real daemon with scripted agents, and a folder in which `bide` is both a command and a package. */
export async function exampleStage(): Promise<ExampleStage> {
  const sandbox = engineSandbox()
  gitProject(sandbox)
  const { root, home, data, env: bare } = sandbox
  const env = { ...bare, BIDE_DATA: data, BIDE_CONFIG: join(home, 'config.yaml') }
  const write = (name: string, text: string): void => {
    mkdirSync(dirname(join(home, name)), { recursive: true })
    writeFileSync(join(home, name), text)
  }
  for (const [name, text] of Object.entries(FILES)) write(name, text)
  mkdirSync(join(home, 'node_modules'))
  symlinkSync(resolve('.'), join(home, 'node_modules/bide'))
  writeFileSync(join(root, 'bin/my-agent'), `#!/bin/sh\nexec ${baselineAcpCommand().join(' ')}\n`, { mode: 0o755 })

  const daemon = await startDaemon({ cwd: home, data, env })
  const bide = await daemon.connect()
  await bide.create({ name: 'triage', cwd: home, env })
  const session = 'fix-login'
  const health = await webhookServer()

  /** Each session that the line names has finished some work in a worktree. */
  async function prepareTasks(args: string[]): Promise<void> {
    for (const name of args.filter((word) => [session, 'search', 'experiment'].includes(word))) {
      await clear(name)
      const agent = { engine: 'acp', command: baselineAcpCommand(), cwd: sandbox.cwd, env }
      await bide.create({ ...agent, name, worktree: true, prompt: `run date >> ${name}\nsay It is done.` })
      await expect.poll(async () => (await bide.get({ session: name })).inbox?.reason, PATIENCE).toBe('finished')
    }
  }

  async function clear(name: string): Promise<void> {
    const old = await bide.get({ session: name }).catch(() => undefined)
    if (!old) return
    await bide[old.task?.worktree?.phase === 'unmerged' ? 'discard' : 'stop']({ session: name })
    await bide.remove({ session: name })
  }

  async function prepare(text: string, args: string[]): Promise<string> {
    const [command = '', first = ''] = args
    if (['wait', 'diff', 'merge', 'discard'].includes(command)) return prepareTasks(args).then(() => text)
    if (['stop', 'archive', 'delete'].includes(command) && args.includes('search')) {
      await clear('search')
      await bide.create({ name: 'search', cwd: home, env })
      await bide.stop({ session: 'search' })
    }
    if (command === 'devices' && first === 'revoke') (await connect(await bide.pair({ name: args[2] }))).close()
    if (!args.includes(session) && !['inbox', 'ls', 'ps', 'kill', 'audit', 'rules'].includes(command)) return text
    const need = NEEDS[args.find((word) => word in NEEDS) ?? '']
    const state: State = STATES[need ?? 'asking']
    const old = await bide.get({ session }).catch(() => undefined)
    if (!old || !STATES.asking.isThere(old) || need || command === 'new') {
      await clear(session)
      for (const { id } of await bide.rules({})) await bide.revokeRule({ rule: id })
      if (command === 'new') return text
      const agent = { engine: 'acp', command: baselineAcpCommand('--load'), cwd: home, env }
      await bide.create({ ...agent, name: session, prompt: state.script, ...state.with })
      await expect.poll(() => bide.get({ session }), { ...PATIENCE, message: text }).toSatisfy(state.isThere)
    }
    if (command === 'unsend') await bide.send({ session, text: 'One more thing.' })
    if (command === 'delete') await bide.stop({ session })
    if (command === 'ps' || command === 'kill')
      await expect.poll(() => bide.commands({ session }), PATIENCE).not.toEqual([])
    if (command === 'wake') return text.replace(/http:\S+/, health.url)
    if (command === 'rules' && first === 'revoke') {
      await bide.alwaysAllow({ session })
      return text.replace(args[2], (await bide.rules({ session }))[0].id)
    }
    return command === 'kill' ? text.replace(first, (await bide.commands({ session }))[0].id) : text
  }

  return { url: daemon.url, prepare, shell: exampleShell({ root, cwd: home, env }), write }
}
