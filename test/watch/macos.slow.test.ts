import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test, vi } from 'vitest'
import { steadyClock } from '../../src/io/system-clock.js'
import { portableTable } from '../../src/watch/portable-table.js'
import { toyEngine } from '../io/engines/process/toy-engine.js'
import { driveEngine } from '../support/drive-engine.js'
import { engineSandbox } from '../support/engine-sandbox.js'
import { standInFifos, standInMacos } from '../support/stand-in-macos.js'
import { checkOwnership, seeds } from './random-trees.js'
import { isAlive, PATIENTLY, realSessions } from './real-sessions.js'

const macTable = () => portableTable(steadyClock(), standInMacos())

describe.runIf(process.platform === 'linux')('on an emulated macOS', () => {
  test.each(seeds(4, 101))('P8 holds with seed %i', (seed) => checkOwnership(macTable(), seed))

  const NODE = `${process.execPath} -e 'setTimeout(() => {}, 60_000)'`
  test.each([
    { typed: 'nohup bash build.sh >/dev/null 2>&1 &', by: 'a marked descendant', script: NODE, detached: true },
    { typed: 'nohup bash build.sh >/dev/null 2>&1 &', by: "the engine's group", script: 'sleep 60', detached: false },
    { typed: `${process.execPath} npm.js &`, by: 'a descendant of a rewritten title', script: NODE, detached: true },
  ])('`$typed` is found by $by, and ended', async ({ typed, script, detached }) => {
    const world = realSessions(macTable())
    const session = await world.open()
    writeFileSync(join(world.folder, 'build.sh'), `${script}\ntrue`)
    writeFileSync(
      join(world.folder, 'npm.js'),
      "process.title = 'npm test'; require('child_process').execSync('sh build.sh')",
    )
    world.tracker.callStarted(session.id, { id: 'call', title: typed, command: typed, from: world.tracker.now() })
    const shell = await session.start(['bash', '-c', typed], { detached, stdio: 'ignore' })
    await vi.waitUntil(() => !isAlive(shell), PATIENTLY)
    world.tracker.callEnded(session.id, world.tracker.now())

    const job = await vi.waitUntil(async () => {
      await world.tracker.decide(session.id)
      return world.tracker.commands(session.id).find(({ processes }) => processes.length > 1)
    }, PATIENTLY)
    expect(job).toMatchObject({ typed, leftover: true })
    await world.tracker.stopAll(session.id)
    expect(job.processes.filter(({ pid }) => isAlive(pid))).toEqual([])
  })

  test('a command of several lines is tied to its call, and not to the one beside it', async () => {
    const world = realSessions(macTable())
    const session = await world.open()
    const [first, second] = [
      await session.run('true\nsleep 61\ntrue'),
      await session.run('true\n\ttail -f /dev/null\ntrue'),
    ]
    expect((await session.commandWith('bash', 'sleep')).toolCallId).toBe(first)
    expect((await session.commandWith('bash', 'tail')).toolCallId).toBe(second)
  })

  test('a line over 8 kB reaches the agent, also through a restart', async () => {
    standInMacos()
    standInFifos()
    const sandbox = engineSandbox()
    const first = await driveEngine(toyEngine(), sandbox)
    await first.process.send({ id: '1', text: 'x'.repeat(100_000) })
    expect((await first.next('turn.ended')).text).toBe('100000 characters')
    first.process.detach()
    const second = await driveEngine(toyEngine(), sandbox, { attachTo: first.checkpoint })
    await second.process.send({ id: '2', text: 'y'.repeat(9000) })
    await vi.waitUntil(() => second.all('turn.ended').some(({ text }) => text === '9000 characters'), PATIENTLY)
  })
})
