import { appendFileSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test, vi } from 'vitest'
import type { EngineEvent, Json } from '../../../../src/actors/contract/engine.js'
import { checkpointSchema } from '../../../../src/io/engines/process/conversation.js'
import { identify } from '../../../../src/io/engines/process/process-identity.js'
import type { ProcessLimits } from '../../../../src/io/engines/process/process-limits.js'
import { runFiles } from '../../../../src/io/engines/process/run-files.js'
import { driveEngine, type DrivenEngine } from '../../../support/drive-engine.js'
import { engineSandbox } from '../../../support/engine-sandbox.js'
import { toyEngine } from './toy-engine.js'

async function startToy(mode?: string, limits?: Partial<ProcessLimits>) {
  const sandbox = engineSandbox()
  const toy = await driveEngine(toyEngine(limits), sandbox, { args: mode ? [mode] : [] })
  const { identity, runId } = checkpointSchema.parse(toy.checkpoint)
  const attach = (attachTo = toy.checkpoint) => driveEngine(toyEngine(limits), sandbox, { attachTo })
  return { sandbox, toy, attach, pid: identity.pid, files: runFiles(toy.launch.folder, runId) }
}

async function ask(toy: DrivenEngine, text: string, id = text.slice(0, 10)): Promise<string | undefined> {
  await toy.process.send({ id, text })
  return (await toy.next('turn.ended')).text
}

const eventually = (check: () => void) => vi.waitFor(check, { timeout: 60_000, interval: 10 })

describe('bad output', () => {
  test('noise, broken JSON and an unknown message are kept and skipped', async () => {
    const { toy } = await startToy()
    expect(await ask(toy, 'noise')).toBe('after noise')
    expect(toy.all('unknown').map(({ raw }) => raw)).toEqual(['Update available!', '{"broken', '[1]', '{"novel":true}'])
  })

  test('a line of 20 MB arrives whole, and its disk space is given back', async () => {
    const { toy, files } = await startToy()
    expect((await ask(toy, 'big')) === 'é'.repeat(10 * 2 ** 20 + 1)).toBe(true)
    expect(await ask(toy, 'next')).toBe('4 characters')
    expect(statSync(files.output).size).toBeGreaterThan(20 * 2 ** 20)
    expect(statSync(files.output).blocks * 512).toBeLessThan(2 * 2 ** 20)
  })

  test('U+2028 and a character split between writes stay as they are', async () => {
    const { toy } = await startToy()
    expect(await ask(toy, 'split')).toBe('a\u2028b 🙂')
  })

  test('a line past the limit ends the process with the cause', async () => {
    const { toy, pid } = await startToy(undefined, { maxLineBytes: 2 ** 20 })
    await toy.process.send({ id: '1', text: 'endless' })
    expect((await toy.next('process.exited')).failure?.message).toContain('a line of more than 1 MB')
    expect(identify(pid)).toBeUndefined()
  })
})

describe('a process that fails', () => {
  test('an exit in mid-turn is a lost connection, with the last words of both streams', async () => {
    const { toy } = await startToy()
    await toy.process.send({ id: '1', text: 'exit' })
    await toy.next('process.exited')
    expect(toy.events.slice(-2)).toEqual([
      { type: 'unknown', raw: 'last words' },
      { type: 'process.exited', message: 'Toy exited with code 7: out of memory.' },
    ])
  })

  test('an exit before the handshake is a failure with the cause', async () => {
    const { toy } = await startToy('crash')
    await toy.process.send({ id: '1', text: 'hello' })
    const { failure } = await toy.next('process.exited')
    expect(failure?.message).toContain('exited with code 2 before it was ready: error: unknown option --nope')
  })

  test('a handshake that never comes ends the process, and the send that waited for it', async () => {
    const { toy, pid, files, attach } = await startToy('mute')
    await eventually(() => expect(statSync(files.errors).size).toBeGreaterThan(0))
    toy.process.detach()
    const impatient = await driveEngine(toyEngine({ handshakeMs: 50 }), engineSandbox(), {
      ...toy.launch,
      attachTo: toy.checkpoint,
    })
    await impatient.process.send({ id: '1', text: 'hello' })
    const { failure } = await impatient.next('process.exited')
    expect(failure?.message).toContain('did not answer within 0.05 s: Waiting for a browser login')
    expect(identify(pid)).toBeUndefined()
    expect((await attach()).all('process.exited')).toHaveLength(1)
  })

  test('a missing program names the cure', async () => {
    const toy = await driveEngine(toyEngine(), engineSandbox(), { command: ['no-such-agent'] })
    expect((await toy.next('process.exited')).failure).toEqual({
      kind: 'missing',
      message: 'Toy was not found: no-such-agent is not on the PATH. Install the toy.',
    })
  })

  test('a folder that is gone is not blamed on the program', async () => {
    const sandbox = engineSandbox()
    const toy = await driveEngine(toyEngine(), sandbox, { cwd: join(sandbox.root, 'gone') })
    expect((await toy.next('process.exited')).failure?.message).toMatch(/gone does not exist/)
  })

  test('an ignored cancel ends the turn and the process', async () => {
    const { toy, pid } = await startToy(undefined, { interruptMs: 50 })
    await toy.process.send({ id: '1', text: 'deaf' })
    await toy.process.interrupt()
    expect((await toy.next('process.exited')).message).toContain('ignored a cancel')
    expect(toy.all('turn.ended')).toEqual([{ type: 'turn.ended', interrupted: true }])
    expect(identify(pid)).toBeUndefined()
  })

  test('a cancel that is obeyed, or comes between turns, leaves no deadline', async () => {
    const { toy } = await startToy()
    await toy.process.send({ id: '1', text: 'hang' })
    await toy.process.interrupt()
    expect(await toy.next('turn.ended')).toMatchObject({ interrupted: true })
    await toy.process.interrupt()
    expect(toy.checkpoint).not.toHaveProperty('cancelDueAt')
  })

  test('an engine that stops reading its input is ended', async () => {
    const { toy } = await startToy('blocked', { stalledInputMs: 50 })
    await toy.process.send({ id: '1', text: 'x'.repeat(2 ** 21) })
    expect((await toy.next('process.exited')).message).toContain('has not read its input')
  })
})

describe('input', () => {
  test('a message far larger than the pipe arrives whole', async () => {
    const { toy } = await startToy()
    expect(await ask(toy, 'x'.repeat(2 ** 21))).toBe(`${2 ** 21} characters`)
  })

  test('nothing is written before the process is committed', async () => {
    const { toy, sandbox } = await startToy()
    const seen: [EngineEvent[], string[]][] = []
    const folder = join(sandbox.data, 'other')
    const running = await toyEngine().start({ ...toy.launch, folder }, async (events, checkpoint) => {
      seen.push([events, readdirSync(runFiles(folder, checkpointSchema.parse(checkpoint).runId).folder)])
    })
    await running.close()
    expect(seen[0]?.[0]).toEqual([{ type: 'process.started', pid: expect.any(Number) }])
    expect(seen[0]?.[1]).not.toContain('written')
  })
})

describe('a restart of Bide', () => {
  test('attach reports the backlog before it resolves, and a repeated send starts no turn', async () => {
    const { toy, sandbox, files, attach } = await startToy()
    await toy.process.send({ id: '1', text: 'gate' })
    await toy.next('message.read')
    toy.process.detach()
    const { size } = statSync(files.output)
    writeFileSync(join(sandbox.cwd, 'gate'), '')
    await eventually(() => expect(statSync(files.output).size).toBeGreaterThan(size))
    const again = await attach()
    expect(again.events).toEqual([{ type: 'turn.ended', text: 'through' }])
    await again.next('turn.ended')
    await again.process.send({ id: '1', text: 'gate' })
    expect(await ask(again, 'two')).toBe('3 characters')
    expect(again.all('message.read')).toEqual([{ type: 'message.read', id: 'two' }])
  })

  test('a line that was committed and half written is finished', async () => {
    const { toy, files, attach } = await startToy()
    await toy.next('ready')
    toy.process.detach()
    const line = JSON.stringify({ id: '1', text: 'hello' })
    appendFileSync(files.input, line.slice(0, 9))
    writeFileSync(files.written, '1 9')
    const again = await attach({ ...(toy.checkpoint as object), queued: 2, outbox: [line] })
    expect((await again.next('turn.ended')).text).toBe('5 characters')
  })

  test('a line that was written just before the crash is not written again', async () => {
    const { toy, attach } = await startToy()
    await toy.process.send({ id: '1', text: 'one' })
    toy.process.detach()
    expect(checkpointSchema.parse(toy.checkpoint).outbox).toHaveLength(1)
    const again = await attach()
    await again.next('turn.ended')
    await ask(again, 'two')
    expect(again.all('message.read').map(({ id }) => id)).toEqual(['1', 'two'])
  })

  test('the exit of a process that was picked up is noticed', async () => {
    const { toy, attach, pid } = await startToy()
    await toy.next('ready')
    toy.process.detach()
    const again = await attach()
    process.kill(pid, 'SIGKILL')
    expect(await again.next('process.exited')).toEqual({ type: 'process.exited', message: 'Toy exited.' })
  })

  test('a process that took over the pid is never signalled', async () => {
    const { toy, attach, pid } = await startToy()
    await toy.next('ready')
    toy.process.detach()
    const again = await attach({ ...(toy.checkpoint as object), identity: { pid, startedAt: 'earlier' } })
    await again.process.close()
    expect(again.all('process.exited')).toHaveLength(1)
    expect(identify(pid)).toBeDefined()
  })

  test.each(['with', 'without'])('a process that was never committed is ended, %s its pid file', async (word) => {
    const { toy, sandbox, pid, files } = await startToy()
    toy.process.detach()
    if (word === 'without') rmSync(files.identity)
    const next = await driveEngine(toyEngine(), sandbox)
    expect(identify(pid)).toBeUndefined()
    expect(await ask(next, 'hi')).toBe('2 characters')
  })

  test('a checkpoint that cannot be read ends the process', async () => {
    const { toy, attach, pid } = await startToy()
    toy.process.detach()
    expect((await attach({ format: 2 } satisfies Json)).all('process.exited')).toHaveLength(1)
    expect(identify(pid)).toBeUndefined()
  })

  test('the state of the last process reaches the next', async () => {
    const { toy, sandbox } = await startToy()
    await ask(toy, 'one')
    await toy.process.close()
    const next = await driveEngine(toyEngine(), sandbox, { previous: toy.checkpoint })
    expect(next.checkpoint).toMatchObject({ state: { turns: 1 } })
  })
})

test('close ends a process that ignores SIGTERM, and its children, and leaves no file', async () => {
  const { toy, pid } = await startToy('stubborn', { graceMs: 200 })
  const child = Number(await ask(toy, 'child'))
  await toy.process.close()
  await eventually(() => expect([identify(pid), identify(child)]).toEqual([undefined, undefined]))
  expect(toy.all('process.exited')).toEqual([])
  expect(readdirSync(toy.launch.folder)).toEqual([])
})

test('detach leaves the process running, and no handle', async () => {
  const handles = () => process.getActiveResourcesInfo().filter((name) => /FSEvent|Process/.test(name))
  const { toy, pid } = await startToy()
  await ask(toy, 'hi')
  expect(handles()).not.toEqual([])
  toy.process.detach()
  await eventually(() => expect(handles()).toEqual([]))
  expect(identify(pid)).toBeDefined()
})
