import { execFileSync } from 'node:child_process'
import { randomInt } from 'node:crypto'
import { copyFileSync, readdirSync, readFileSync, readlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, onTestFinished, vi } from 'vitest'
import { type ProcessTable, sendSignal } from '../../src/watch/process-table.js'
import { needProgram } from '../support/need-program.js'
import { isAlive, PATIENTLY, type RealSession, realSessions } from './real-sessions.js'

interface Plot {
  world: ReturnType<typeof realSessions>
  session: RealSession
  other: RealSession
  /** Node's arguments for a process that lives on. The last is a tag by which it is found. */
  idle: string
  tag: string
  /** Has the agent start a tmux server, and then runs a command in it as the user. */
  inTmux(command: string): Promise<void>
}

interface Growth {
  is: 'command' | 'server' | 'stranger'
  grow(plot: Plot): unknown
}

const command = (text: (plot: Plot) => string): Growth => ({
  is: 'command',
  grow: (plot) => plot.session.run(text(plot)),
})
const stranger = (grow: Growth['grow']): Growth => ({ is: 'stranger', grow })

const GROWTHS = {
  foreground: command(({ idle }) => `${idle} | cat`),
  background: command(({ idle }) => `nohup ${idle} >/dev/null 2>&1 &`),
  'double fork': command(({ idle }) => `( (setsid ${idle} >/dev/null &) & )`),
  'deaf to SIGTERM': command(({ idle }) => `trap '' TERM; ${idle}; true`),
  'with no environment': command(({ idle }) => `env -i ${idle}; true`),
  'headless browser': command(({ idle }) => `(exec -a chromium ${idle} --headless); true`),
  'tool server': {
    is: 'server',
    grow: ({ session, tag }) => session.start([process.execPath, 'idle.js', 'mcp-server', tag]),
  },
  "the user's twin": stranger(({ world, tag }) => world.startOutside([process.execPath, 'idle.js', tag])),
  "the user's, with the marker": stranger(({ world, session, tag }) =>
    world.startOutside([process.execPath, 'idle.js', tag], { BIDE_SESSION: session.id }),
  ),
  "another session's": stranger(({ other, idle }) => other.run(`nohup ${idle} >/dev/null 2>&1 &`)),
  "a nested Bide's": stranger(({ session, idle }) => session.run(`BIDE_SESSION=nested ${idle}; true`)),
  'a browser from a call': stranger(({ session, tag }) => session.run(`./firefox 600.${tag}; true`)),
  'a browser from the engine': stranger(({ session, tag }) =>
    session.start(['./firefox', `600.${tag}`], { stdio: 'ignore' }),
  ),
  "an editor's job": stranger(({ session, idle }) => {
    const job = `(setsid ${idle} >/dev/null &); sleep 600`
    return session.start(['bash', '-c', `exec -a code-server ${process.execPath} serve.js "$0"`, job], {
      stdio: 'ignore',
    })
  }),
  'in a tmux pane': stranger(({ inTmux, idle }) => inTmux(idle)),
  'left by a tmux pane': stranger(({ inTmux, idle }) => inTmux(`(setsid nohup ${idle} >/dev/null 2>&1 &); sleep 0.2`)),
  'in a pane that hides its name': stranger(({ inTmux, idle }) =>
    inTmux(`(env -u TMUX -u TMUX_PANE -u TERM_PROGRAM nohup ${idle} >/dev/null 2>&1 &); sleep 600`),
  ),
} satisfies Record<string, Growth>

/** Each way in which Bide ends processes, and which of a session's it must leave none of. */
const ENDINGS = {
  Stop: ['command', 'server'],
  parking: ['server'],
  "the engine's death": ['server'],
  'a stop of each command': ['command'],
}

function pidsWhere(file: 'cmdline' | 'cwd', test: (text: string) => boolean): number[] {
  return readdirSync('/proc').flatMap((pid) => {
    try {
      const path = `/proc/${pid}/${file}`
      return /^\d+$/.test(pid) && test(file === 'cwd' ? readlinkSync(path) : readFileSync(path, 'utf8'))
        ? Number(pid)
        : []
    } catch {
      return []
    }
  })
}

/** Grows the trees of one seed around a real engine, ends them in one way, and checks P8. */
export async function checkOwnership(table: ProcessTable, seed: number): Promise<void> {
  const tmux = needProgram('tmux')
  const names = Object.keys(GROWTHS) as (keyof typeof GROWTHS)[]
  const dice = fc.record({
    chosen: fc.shuffledSubarray(names, { minLength: 8, maxLength: 11 }),
    restarts: fc.boolean(),
  })
  const [{ chosen, restarts }] = fc.sample(dice, { seed, numRuns: 1 }) as [{ chosen: typeof names; restarts: boolean }]
  const [ending, ends] = Object.entries(ENDINGS)[seed % 4]!
  const world = realSessions(table)
  const { folder } = world
  // All that runs in this folder was started here.
  onTestFinished(() => pidsWhere('cwd', (cwd) => cwd === folder).forEach((pid) => sendSignal(pid, 'SIGKILL')))
  writeFileSync(join(folder, 'idle.js'), 'setTimeout(() => {}, 600_000)')
  writeFileSync(join(folder, 'serve.js'), "require('child_process').execFileSync('bash', ['-c', process.argv[2]])")
  copyFileSync('/bin/sleep', join(folder, 'firefox'))
  const [session, other] = [await world.open(), await world.open()]
  const socket = ['-f', '/dev/null', '-S', join(folder, 'tmux')]
  const asUser = (...args: string[]) =>
    execFileSync(tmux, [...socket, ...args], { cwd: folder, env: { PATH: process.env.PATH }, stdio: 'ignore' })
  let server: Promise<unknown> | undefined
  async function inTmux(text: string): Promise<void> {
    await (server ??= session.run(`${tmux} ${socket.join(' ')} new -d 'sleep 600'`))
    await vi.waitFor(() => asUser('has-session'), PATIENTLY)
    asUser('new', '-d', text)
  }

  const grown: { name: string; is: Growth['is']; pid: number }[] = []
  for (const name of chosen) {
    const tag = `${randomInt(1e9, 1e10)}`
    const { is, grow }: Growth = GROWTHS[name]
    await grow({ world, session, other, tag, idle: `${process.execPath} idle.js ${tag}`, inTmux })
    const isIt = new RegExp(`^[^\\0]+\\0(idle\\.js\\0(mcp-server\\0)?|600\\.)${tag}\\0`)
    grown.push({
      name,
      is,
      pid: await vi.waitUntil(() => pidsWhere('cmdline', (line) => isIt.test(line))[0], PATIENTLY),
    })
  }
  await world.tracker.refresh()
  if (restarts) world.restart()

  const { tracker } = world
  const killEngine = async (): Promise<void> => {
    sendSignal(session.enginePid, 'SIGKILL')
    await vi.waitUntil(() => !isAlive(session.enginePid), PATIENTLY)
  }
  await tracker.refresh()
  const listed = tracker.commands(session.id).flatMap(({ processes }) => processes.map(({ pid }) => pid))
  world.hurry()
  if (ending === 'a stop of each command') {
    for (const id of tracker.commandIds(session.id)) await tracker.stop(session.id, id)
  } else if (ending === "the engine's death") {
    await killEngine()
    await tracker.endEngine(session.id, [], async () => {})
  } else {
    await tracker.endEngine(session.id, [session.enginePid], killEngine)
    if (ending === 'Stop') await tracker.stopAll(session.id)
  }

  const breaches = grown.flatMap(({ name, is, pid }) => {
    if (is !== 'stranger') return ends.includes(is) && isAlive(pid) ? `${name} was left` : []
    if (!isAlive(pid)) return `${name} was ended`
    return listed.includes(pid) && !name.includes('browser') ? `${name} was listed` : []
  })
  expect(breaches, `PROOF_SEED=${seed}, ${ending}, of: ${chosen.join('; ')}`).toEqual([])
}

/** From `PROOF_SEED`, as many as `PROOF_TREES` says. Four in a row have every ending. */
export function seeds(usual: number, first: number): number[] {
  const { PROOF_SEED = first, PROOF_TREES = usual } = process.env
  return Array.from({ length: Number(PROOF_TREES) }, (_, index) => Number(PROOF_SEED) + index)
}
