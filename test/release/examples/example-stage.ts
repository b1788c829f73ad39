import { execFile } from 'node:child_process'
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { expect } from 'vitest'
import type { SessionView } from '../../../src/index.js'
import { claude, codex, jsonLines } from '../../io/transcripts/transcript-lines.js'
import { baselineAcpCommand } from '../../support/baseline-acp-command.js'
import { KEEP_ALIVE } from '../../support/cheap-bide.js'
import { engineSandbox } from '../../support/engine-sandbox.js'
import type { BideResult } from '../../support/run-bide.js'
import { startDaemon } from '../../support/start-daemon.js'

const SCENARIOS = JSON.stringify([{ steps: [{ send: 'Build it.' }] }])

/** What the examples take for granted, in a folder that is also the home. */
const FILES = {
  'config.yaml': 'defaultEngine: demo\n',
  'build.log': 'The build failed.\n',
  'scenarios.yaml': SCENARIOS,
  'scenarios.json': SCENARIOS,
  'replies.jsonl': jsonLines([{ id: 1, text: 'Done.' }]),
  'commands.jsonl': jsonLines([{ id: 1, command: 'ls -R /' }]),
  '.claude/projects/shop/one.jsonl': jsonLines([claude.user('Build it.'), claude.says('It is built.')]),
  '.codex/sessions/one.jsonl': jsonLines([...codex.says('It is built.'), codex.event('task_complete')]),
}

const STATES = {
  asking: {
    script: 'say Which database should I use?',
    isThere: ({ inbox }: SessionView) => inbox?.reason === 'question',
  },
  blocked: { script: 'ask true', isThere: ({ requests }: SessionView) => requests.length > 0 },
  busy: {
    script: 'run tail -f /dev/null',
    isThere: ({ status, rowCount }: SessionView) => status === 'running' && rowCount > 1,
  },
  held: { script: `say ${KEEP_ALIVE}`, isThere: ({ status }: SessionView) => status === 'held' },
}

/** The state that a command needs the session `fix-login` to be in. Any other finds it asking a question. */
const NEEDS: Record<string, keyof typeof STATES> = {
  approve: 'blocked',
  deny: 'blocked',
  unsend: 'busy',
  interrupt: 'busy',
  ps: 'busy',
  'check-in': 'held',
}

export interface ExampleStage {
  url: string
  /** Gives the session `fix-login` what this command line needs. */
  prepare(args: string[]): Promise<void>
  /** With `flags` put before those of each `bide`. */
  shell(text: string, flags?: string): Promise<BideResult>
  write(name: string, text: string): void
}

/** A real daemon with scripted agents, and a folder in which `bide` is both a command and a package. */
export async function exampleStage(): Promise<ExampleStage> {
  const { root, home, data, env: bare } = engineSandbox()
  const env = { ...bare, BIDE_DATA: data, BIDE_CONFIG: join(home, 'config.yaml') }
  const write = (name: string, text: string): void => {
    mkdirSync(dirname(join(home, name)), { recursive: true })
    writeFileSync(join(home, name), text)
  }
  for (const [name, text] of Object.entries(FILES)) write(name, text)
  mkdirSync(join(home, 'node_modules'))
  symlinkSync(resolve('.'), join(home, 'node_modules/bide'))
  symlinkSync(resolve('dist/cli/main.js'), join(root, 'bide.js'))
  writeFileSync(join(root, 'bin/bide'), `#!/bin/sh\nexec node ${root}/bide.js $FLAGS "$@"\n`, { mode: 0o755 })

  const daemon = await startDaemon({ cwd: home, data, env })
  const bide = await daemon.connect()
  await bide.create({ name: 'triage', cwd: home, env })
  const session = 'fix-login'

  async function prepare(args: string[]): Promise<void> {
    const [command = ''] = args
    if (!args.includes(session) && !['inbox', 'ls', 'ps', 'audit'].includes(command)) return
    const { script, isThere } = STATES[NEEDS[command] ?? 'asking']
    const old = await bide.get({ session }).catch(() => undefined)
    if (!old || !STATES.asking.isThere(old) || command in NEEDS || command === 'new') {
      if (old) await bide.stop({ session }).then(() => bide.remove({ session }))
      if (command === 'new') return
      await bide.create({
        name: session,
        engine: 'acp',
        command: baselineAcpCommand('--load'),
        prompt: script,
        cwd: home,
        env,
      })
      await expect.poll(async () => isThere(await bide.get({ session })), { timeout: 60_000, interval: 20 }).toBe(true)
    }
    if (command === 'unsend') await bide.send({ session, text: 'One more thing.' })
    if (command === 'delete') await bide.stop({ session })
    if (command === 'ps') await expect.poll(() => bide.commands(), { timeout: 60_000 }).not.toEqual([])
  }

  const shell = (text: string, flags = ''): Promise<BideResult> =>
    new Promise((done) => {
      const options = { cwd: home, env: { ...env, FLAGS: flags } }
      const child = execFile('bash', ['-o', 'pipefail', '-c', text], options, (_, stdout, stderr) =>
        done({ code: child.exitCode, stdout, stderr }),
      )
      child.stdin?.end()
    })
  return { url: daemon.url, prepare, shell, write }
}
