import { existsSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { tasks } from '../../../src/features/tasks/tasks.js'
import type { SessionView } from '../../../src/index.js'
import { ManualClock } from '../../../src/testing/index.js'
import { checkQueue, checkTask } from '../../../src/testing/promises/check-task.js'
import { remember } from '../../../src/testing/promises/commit.js'
import { eventually } from '../../support/eventually.js'
import { asksPermission, HOUR, jobEnds, jobStarts, KEEP_ALIVE, MINUTE } from '../../support/scripted-rig.js'
import { taskRig } from './task-rig.js'

/** Runs until the test says, or its folder is gone. */
const GATED = 'echo run >> "$HOME/runs"; while [ -e a.txt ] && [ ! -e gate ]; do sleep 0.05; done'

test("a worktree's work, committed or not, is shown and merged past the user's other changes", async () => {
  const { rig, project, finished } = await taskRig()
  const one = await finished('one', { 'a.txt': 'changed\n', 'loose.txt': 'loose\n' })
  one.commit({ 'committed.txt': 'c\n' })
  project.commit({ 'moved.txt': 'm\n' })
  project.write({ 'b.txt': 'mine\n' })
  const { files } = await rig.bide.diff({ session: 'one' })
  expect(files.map(({ path }) => path)).toEqual(['a.txt', 'committed.txt', 'loose.txt'])
  expect(await rig.bide.merge({ session: 'one' })).toMatchObject({ outcome: 'merged' })
  expect(project.filesOf('main')).toEqual(['a.txt', 'b.txt', 'committed.txt', 'loose.txt', 'moved.txt'])
  expect([project.git('status', '-s'), project.read('b.txt')]).toEqual([' M b.txt', 'mine\n'])
  expect([existsSync(one.folder), project.git('branch')]).toEqual([false, '* main'])
  await expect(rig.bide.send({ session: 'one', text: 'More.' })).rejects.toThrow('was merged')
})

test.each([
  ['a hold', KEEP_ALIVE, 0],
  ['a silent hold', '[[BIDE_FINAL]]', 0],
  ['a time-out in the inbox', '[[BIDE_FINAL]]', 31 * MINUTE],
])('%s starts no turn in a worktree that is being merged', async (_, reply, beforeMs) => {
  const { rig, create } = await taskRig()
  const one = await create('one', { worktree: true })
  await one.heard(1)
  await one.agent.reply(reply)
  await rig.clock.advance(beforeMs)
  // With nobody to carry it out, the merge lasts.
  await rig.restart(0, undefined, { extensions: (core) => [{ ...tasks(core), performTask: undefined }] })
  await rig.core.dispatch(one.id, { type: 'user.merge' })
  await rig.clock.advance(3 * HOUR)
  expect(await one.view()).toMatchObject({
    inbox: { reason: 'wait_timeout' },
    task: { worktree: { phase: 'merging' } },
  })
  expect(one.agent.received).toHaveLength(1)
})

describe('a check', () => {
  test('a false "All tests pass" goes back with the output, and only a pass finishes', async () => {
    const { rig, create } = await taskRig()
    const one = await create('one', { check: 'cat fixed' })
    await one.heard(1)
    await one.agent.reply('All tests pass.')
    expect(await one.heard(2)).toMatch(/code 1.*No such file/s)
    expect(rig.notified).toEqual([])
    one.write({ fixed: '' })
    await one.agent.reply('It is done.')
    await one.until({ inbox: { reason: 'finished' }, task: { check: { last: { passed: true } } } })
  })

  test.each([
    ['the last attempt', 3, true],
    ['an attempt that changed no file', 2, false],
  ])('it gives up after %s', async (_, turns, changes) => {
    const { create } = await taskRig()
    const one = await create('one', { check: 'date +%N > written-by-check; false' })
    for (let turn = 1; turn <= turns; turn += 1) {
      await one.heard(turn)
      if (changes) one.write({ 'a.txt': `${turn}` })
      await one.agent.reply('It is done.')
    }
    await one.until({ inbox: { reason: 'error', detail: 'check_failed' } })
  })

  test('a question and a wait go first', async () => {
    const { rig, create } = await taskRig()
    const one = await create('one', { check: 'false' })
    await one.heard(1)
    await one.agent.reply('Which database should I use?')
    expect(await one.view()).toMatchObject({ inbox: { reason: 'question' } })
    await rig.bide.send({ session: 'one', text: 'SQLite.' })
    await one.heard(2)
    await one.agent.reply(KEEP_ALIVE)
    expect(await one.view()).toMatchObject({ status: 'held' })
  })

  async function checking() {
    const all = await taskRig()
    const one = await all.create('one', { check: GATED })
    await one.heard(1)
    await one.agent.reply('It is done.')
    await eventually(() => expect(one.read('../home/runs')).toBe('run\n'))
    expect(await all.rig.bide.commands({})).toMatchObject([{ session: one.id, command: GATED }])
    return { ...all, one }
  }

  test('it outlives a restart, and runs once', async () => {
    const { rig, one } = await checking()
    await rig.restart(MINUTE)
    one.write({ gate: '' })
    await one.until({ inbox: { reason: 'finished' } })
    expect(one.read('../home/runs')).toBe('run\n')
  })

  test.each([
    ['Stop', 'stopped', (rig) => rig.bide.stop({ session: 'one' })],
    ['a message', 'running', (rig) => rig.bide.send({ session: 'one', text: 'One more thing.' })],
    ['its limit', 'running', (rig) => rig.clock.advance(HOUR)],
  ])('%s ends it', async (_, status, act) => {
    const { rig, one } = await checking()
    await act(rig)
    await one.until({ status })
    await eventually(async () => expect(await rig.bide.commands({})).toEqual([]))
  })
})

describe('the queue', () => {
  test('a session that an event has queued keeps the alarm of a failed forerunner', async () => {
    const { rig, create } = await taskRig()
    const [one, two] = [await create('one'), await create('two', { prompt: undefined, after: ['one'] })]
    await rig.core.dispatch(two.id, { type: 'event.arrived', id: 'e', name: null, text: 'Go.' })
    await rig.bide.stop({ session: one.id })
    expect(await two.view()).toMatchObject({ status: 'queued', inbox: { detail: 'after_failed' } })
  })

  const service = jobStarts('server', { service: true })
  const says = (text: string) => [{ type: 'text', text, final: true }, { type: 'turn.ended' }]
  test.each([
    ['a turn', 'queued', []],
    ['a live job', 'queued', [jobStarts(), ...says(KEEP_ALIVE)]],
    [
      'a rate limit',
      'queued',
      [
        {
          type: 'failed',
          failure: { kind: 'rate_limit', message: 'Slow down.', resetAt: new ManualClock().now() + HOUR },
        },
      ],
    ],
    ['a wait for something elsewhere', 'running', says(KEEP_ALIVE)],
    ['a permission', 'running', [asksPermission('r')]],
    ['a service', 'running', [service, ...says('The server is up.')]],
  ])('behind %s, the next is %s', async (_, status, events) => {
    const { create } = await taskRig({ settings: { maxRunning: 1 } })
    const [one, two, three] = [await create('one'), await create('two'), await create('three')]
    await one.heard(1)
    await one.agent.emit(...events)
    expect([(await two.view()).status, (await three.view()).status]).toEqual([status, 'queued'])
    expect(three.agent.isRunning).toBe(false)
  })

  test('an answer is never queued, and the queue outlives a restart', async () => {
    const { rig, create } = await taskRig({ settings: { maxRunning: 1 } })
    const [one, two, three] = [await create('one'), await create('two'), await create('three')]
    await one.heard(1)
    await one.agent.reply('Which branch should I use?')
    await two.heard(1)
    await rig.bide.send({ session: 'one', text: 'main' })
    await one.heard(2)
    await two.agent.emit(jobStarts(), jobEnds())
    await two.agent.reply('It is done.')
    await rig.restart()
    expect((await three.view()).status).toBe('queued')
    await one.agent.reply('It is done.')
    await three.heard(1)
  })

  test('those after a failure stay queued under one item, and start once it succeeds', async () => {
    const { rig, create } = await taskRig()
    const first = await create('first')
    const after = [await create('a', { after: ['first'] }), await create('b', { after: ['first'] })]
    const withdrawn = await create('c', { after: ['first'] })
    await first.heard(1)
    await rig.bide.stop({ session: 'first' })
    await rig.bide.stop({ session: 'c' })
    const views = await Promise.all(after.map(({ view }) => view()))
    expect(views.map(({ status }) => status)).toEqual(['queued', 'queued'])
    expect(views.flatMap(({ inbox }) => inbox?.text ?? [])).toEqual([expect.stringContaining('first was stopped')])
    await rig.bide.send({ session: 'first', text: 'Go on.' })
    await first.heard(2)
    await first.agent.reply('It is done.')
    for (const one of after) await one.until({ status: 'running', inbox: null })
    expect(withdrawn.agent.received).toEqual([])
  })

  test('the item stays when the session that carries it is withdrawn', async () => {
    const { rig, create } = await taskRig()
    await create('first')
    const after = [await create('a', { after: ['first'] }), await create('b', { after: ['first'] })]
    await rig.bide.stop({ session: 'first' })
    if ((await after[1]!.view()).inbox) after.reverse()
    await rig.bide.stop({ session: after[0]!.id })
    expect(await after[1]!.view()).toMatchObject({ status: 'queued', inbox: { detail: 'after_failed' } })
  })

  test('maxDailyUsd starts nothing new until midnight', async () => {
    const { rig, create } = await taskRig({ settings: { maxDailyUsd: 1 } })
    const one = await create('one')
    await one.heard(1)
    await one.agent.emit({ type: 'usage', costUsd: 1.5 })
    await one.agent.reply('It is done.')
    const two = await create('two')
    expect(await two.view()).toMatchObject({ status: 'queued', inbox: { detail: 'spend_cap' } })
    await rig.clock.advance(24 * HOUR)
    await two.until({ status: 'running', inbox: null })
  })
})

test.each([
  [{ maxSessionUsd: 1 }, { costUsd: 0.6 }],
  [{ maxSessionTokens: 1000 }, { tokens: 600 }],
])('%o interrupts the turn that passes it', async (settings, usage) => {
  const { create } = await taskRig({ settings })
  const one = await create('one')
  await one.heard(1)
  await one.agent.emit({ type: 'usage', ...usage })
  expect((await one.view()).status).toBe('running')
  await one.agent.emit({ type: 'usage', ...usage })
  await one.until({ inbox: { reason: 'error', text: expect.stringContaining(Object.keys(settings)[0]!) } })
})

test('the checker of P9 sees a queue that lies', async () => {
  const { create } = await taskRig({ settings: { maxRunning: 1 } })
  const [one, two] = [await create('one'), await create('two', { after: ['one'], check: 'true' })]
  await one.heard(1)
  const [running, queued] = [await one.view(), await two.view()]
  await one.agent.reply('It is done.')
  await two.heard(1)
  const [finished, started] = [await one.view(), await two.view()]
  const between = (...after: SessionView[]) => [...checkQueue([running, queued], after, 1)].join()
  expect([between(running, queued), between(finished, started)]).toEqual(['', ''])
  expect(between(finished, queued)).toContain('queued for nothing')
  expect(between(running, started)).toMatch(/maxRunning was full.*had succeeded/)
  const unbidden = (before: SessionView, after: SessionView) =>
    [...checkTask({ before, after, rows: [], events: [], settings: {} }, remember(before))].join()
  expect(unbidden(queued, started)).toContain('before its turn')
  expect(unbidden(started, { ...started, finishedAt: 1 })).toContain('has not passed')
})
