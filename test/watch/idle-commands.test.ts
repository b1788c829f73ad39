import { spawn } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import type { Engine, Report } from '../../src/actors/contract/engine.js'
import { openSupervisor } from '../../src/supervisor.js'
import { scriptedEngine } from '../../src/testing/index.js'
import { commandWatch } from '../../src/watch/watch-commands.js'
import { runsOnlyServices } from '../../src/watch/what-runs.js'
import { needProgram } from '../support/need-program.js'
import { KEEP_ALIVE, tempFolder } from '../support/scripted-rig.js'
import { PATIENTLY } from './real-sessions.js'
import { MINUTE, watchStage } from './watch-stage.js'

const REPLY = 'I added the test, and it passes.'

/** Each row is a process, indented by a space under its parent. */
test.for<[string, boolean]>([
  ['npm test\n sh -c node --test --watch\n  node --test --watch\n   node a.test.js', true],
  ['make check\n /bin/sh ./run.sh\n  node /app/node_modules/.bin/tsc -w', true],
  ['bash -c x\n node /app/node_modules/vite/bin/vite.js\n  esbuild --service\n tee log', true],
  ['/usr/bin/python3 /venv/bin/ptw', true],
  ['bash -c x\n make all\n tail -f log', false],
  ['bash -c x\n tee log', false],
  ['timeout 60 node --watch a.js\n node --watch a.js', false],
  ['npm test\n node /app/node_modules/.bin/vitest run', false],
  ['node scripts/serve.js', false],
  ['gh run watch', false],
])('what runs in %j only watches or serves: %s', ([tree, expected]) => {
  const rows = tree.split('\n').map((row) => ({ depth: row.search(/\S/), argv: row.trim().split(' ') }))
  const processes = rows.map(({ depth, argv }, at) => {
    const parentPid = rows.slice(0, at).findLastIndex((row) => row.depth < depth) + 2
    return { pid: at + 2, parentPid, name: '', argv, startedAt: 0 }
  })
  expect(runsOnlyServices(processes)).toBe(expected)
})

describe('with made-up processes', () => {
  async function heldBy(command: string, traits = {}, text = REPLY) {
    const stage = await watchStage({ waitingPeriodMinutes: 10 })
    const session = await stage.session('held')
    const process = await session.run(command, traits)
    await process.leave()
    await session.report({ type: 'turn.ended', text })
    expect((await session.view()).status).toBe('held')
    return { stage, session, process }
  }

  test('a reply is delivered soon after its job has grown into a watcher', async () => {
    const { stage, session, process } = await heldBy('npm test')
    stage.table.add({ parentPid: process.pid, argv: ['node', '--test', '--watch'] })
    await stage.pass(1000)
    expect((await session.view()).inbox).toMatchObject({ reason: 'finished', text: REPLY })
  })

  test('an unknown program that watches files is a watcher once it is idle', async () => {
    const { stage, session, process } = await heldBy('./redo', { traits: ['watchesFiles'], cpuShare: 0.5 })
    await stage.pass(5 * MINUTE)
    expect((await session.view()).status).toBe('held')
    process.cpuShare = 0
    await stage.pass(3 * MINUTE)
    expect((await session.view()).inbox).toMatchObject({ reason: 'finished', text: REPLY })
  })

  test('a reply that a real job kept back is in the time-out, and beside the next reply', async () => {
    const { stage, session, process } = await heldBy('sleep 99999')
    await stage.pass(10 * MINUTE)
    expect((await session.view()).inbox).toMatchObject({ reason: 'wait_timeout', text: expect.stringContaining(REPLY) })
    stage.table.end(process.pid)
    await stage.pass(6000)
    await session.report({ type: 'turn.ended', text: 'The background job has ended, and its output shows no error.' })
    expect((await session.view()).inbox).toMatchObject({ reason: 'finished', earlier: REPLY })
  })

  test('a server that the agent says it waits on still wakes it by ending', async () => {
    const { stage, session, process } = await heldBy('./e2e', { traits: ['listens'] }, KEEP_ALIVE)
    stage.table.end(process.pid)
    await stage.pass(6000)
    expect(session.told()).toEqual([expect.stringContaining('./e2e')])
  })

  test('a prompt gets one card within 3 minutes, which goes when the command stirs', async () => {
    const stage = await watchStage()
    const session = await stage.session('asks')
    const process = await session.run('./setup', { traits: ['readsTerminal'] })
    await stage.pass(3 * MINUTE)
    const { cards } = await session.view()
    expect(cards).toMatchObject([{ kind: 'needs_input', command: './setup' }])
    await stage.restart()
    await stage.pass(12 * MINUTE)
    expect((await session.view()).cards).toEqual(cards)
    process.fileOpsPerSecond = 100
    await stage.pass(MINUTE)
    expect((await session.view()).cards).toEqual([])
  })
})

/** A session whose commands are real children of a stand-in for its engine. Minutes pass in seconds. */
async function realSession() {
  const cwd = tempFolder()
  let report: Report
  let start: (argv: string[]) => void
  const engine: Engine = {
    name: 'stand-in',
    capabilities: { ...scriptedEngine().capabilities, jobEvents: false },
    async start({ sessionId }, given) {
      const env = { PATH: process.env.PATH, HOME: cwd, TERM: 'xterm', BIDE_SESSION: sessionId }
      const script = new URL('fixtures/stand-in-engine.mjs', import.meta.url).pathname
      const child = spawn(process.execPath, [script], { cwd, env, detached: true })
      start = (argv) => child.stdin.write(`${JSON.stringify({ argv, detached: true, stdio: 'pipe' })}\n`)
      report = given
      await report([{ type: 'process.started', pid: child.pid! }, { type: 'ready' }], {})
      return {
        send: async ({ id }) => void report([{ type: 'message.read', id }]),
        answer: async () => {},
        interrupt: async () => void report([{ type: 'turn.ended', interrupted: true }]),
        close: async () => void child.kill('SIGKILL'),
        detach() {},
      }
    },
  }
  const { supervisor: bide } = await openSupervisor({
    dataDir: tempFolder(),
    engines: [engine],
    settings: { timeScale: 60 },
    extensions: (core) => [commandWatch(core)],
  })
  const { id: session } = await bide.create({ prompt: 'Go', cwd })
  onTestFinished(() => bide.stop({ session }).then(() => bide.close()))
  await bide.settled()
  return {
    bide,
    cwd,
    view: () => bide.get({ session }),
    reply: (text: string) => report([{ type: 'turn.ended', text }]),
    async run(command: string) {
      await report([{ type: 'tool.started', id: command, name: 'shell', summary: command, command }])
      start(['bash', '-c', command])
      const running = async () => (await bide.commands({ session })).map((one) => one.command)
      await expect.poll(running, PATIENTLY).toContain(command)
    },
  }
}

describe.runIf(process.platform === 'linux')('with real processes', () => {
  test('an editor, a pager, a REPL and prompts get a card with Stop, and what is only quiet gets none', async () => {
    const { bide, run, view } = await realSession()
    const onTerminal = (command: string): string => `script -qc "${command}" /dev/null`
    const download = `node -e 'const net = require(\\"net\\"); net.createServer(function () { this.close() }).listen(0, \\"127.0.0.1\\", function () { net.connect(this.address().port, \\"127.0.0.1\\") })'`
    const quiet = [...['sleep 200', 'sleep 201 | cat', download].map(onTerminal), 'sleep 202 | cat']
    const asking = [
      ...[`${needProgram('vi')} -u NONE notes`, 'seq 999 | more', 'node', 'stty -echo; head -1', 'head -2'].map(
        onTerminal,
      ),
      'read -p Name: name; true',
    ]
    for (const command of [...quiet, ...asking]) await run(command)
    const carded = async () => (await view()).cards.map(({ kind, command }) => `${kind} ${command}`).sort()
    await expect.poll(carded, PATIENTLY).toEqual(asking.map((command) => `needs_input ${command}`).sort())

    const stop = (await view()).choices.find(({ action }) => action === 'stopCommand')!
    const { id } = stop.params as { id: string }
    expect(await bide.stopCommand({ id })).toMatchObject({ outcome: 'stopped' })
    expect((await view()).cards.map((card) => card.id)).not.toContain(id)
    // At this speed, a REPL that collects its garbage has stirred, and loses its card for a moment.
    await expect.poll(carded, PATIENTLY).toHaveLength(asking.length - 1)
  })

  test('a watcher behind make and a script keeps no reply back, also one that no name gives away', async () => {
    const { cwd, run, reply, view } = await realSession()
    writeFileSync(join(cwd, 'Makefile'), 'check:\n\tsh test.sh\nredo:\n\tnode redo.js\n')
    writeFileSync(join(cwd, 'test.sh'), 'node --watch a.js | tee log\n')
    writeFileSync(join(cwd, 'a.js'), '')
    writeFileSync(join(cwd, 'redo.js'), 'require("fs").watch(".", () => {})')
    for (const target of ['check', 'redo']) await run(`${needProgram('make')} ${target}`)
    await reply(REPLY)
    await expect.poll(view, PATIENTLY).toMatchObject({ inbox: { reason: 'finished', text: REPLY }, cards: [] })
  })
})
