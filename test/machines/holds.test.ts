import { expect, test } from 'vitest'
import { HOUR, jobEnds, jobStarts, KEEP_ALIVE, MINUTE, scriptedRig } from '../support/scripted-rig.js'

test.each([
  [1, 5],
  [10, 13],
  [17, 21],
  [150, 170],
  [500, 240],
])('an ETA of %i minutes holds for %i', async (eta, minutes) => {
  const rig = await scriptedRig()
  const { hold, next } = await (await rig.start()).reply(`${KEEP_ALIVE} ETA ${eta} minutes.`)
  expect(hold?.dueAt).toBe(rig.clock.now() + minutes * MINUTE)
  expect(next.find(({ kind }) => kind === 'hold')?.dueAt).toBe(hold?.dueAt)
})

test('an agent that cannot wake itself is told which job ended and how', async () => {
  const rig = await scriptedRig()
  const session = await rig.start()
  await session.emit(jobStarts())
  expect(await session.reply('It is compiling.')).toMatchObject({ status: 'held', hold: { kind: 'background' } })
  await session.emit(jobEnds())
  await rig.clock.advance(4999)
  expect(session.heard()).toHaveLength(1)
  await rig.clock.advance(1)
  expect(session.heard()[1]).toContain('"the build" exited with code 2')
  expect(rig.notified).toEqual([])
})

test("a job's end rides on a message that overtakes its notice", async () => {
  const session = await (await scriptedRig()).start()
  await session.emit(jobStarts())
  await session.reply(KEEP_ALIVE)
  await session.emit(jobEnds())
  await session.send('How far is it?')
  expect(session.heard()[1]).toMatch(/^How far is it\?[^]*exited with code 2/)
})

test('a job whose command is a dev server holds nothing', async () => {
  const session = await (await scriptedRig()).start()
  await session.emit(jobStarts('dev', { command: 'npm run dev' }))
  expect((await session.reply('It serves on port 5173.')).inbox?.reason).toBe('finished')
})

test('the three counted check-ins are states of the chart, and the time-out says what was tried', async () => {
  const rig = await scriptedRig({ settings: { autoNudgeEnabled: true, waitingPeriodMinutes: 10 } })
  const session = await rig.start()
  await session.emit(jobStarts())
  const states = []
  for (let round = 0; round < 4; round++) {
    await session.reply('It is compiling.')
    await rig.clock.advance(10 * MINUTE)
    states.push((await session.view()).state)
  }
  expect(states).toEqual(['nudged.first', 'nudged.second', 'nudged.third', 'surfaced.idle'])
  expect((await session.view()).inbox?.text).toMatch(/Waited 40 min on "the build"; Bide checked in 3 times/)
})

test('with the long-wait card off, a wait is handed back at six hours', async () => {
  const rig = await scriptedRig({ settings: { longWaitCardEnabled: false, waitingPeriodMinutes: 240 } })
  const session = await rig.start()
  await session.reply(KEEP_ALIVE)
  await rig.clock.advance(4 * HOUR)
  await session.reply(KEEP_ALIVE)
  await rig.clock.advance(2 * HOUR)
  expect(await session.view()).toMatchObject({ inbox: { detail: 'handed_back' }, cards: [] })
})

test('a snoozed time-out gets no check-in, and returns at its time', async () => {
  const rig = await scriptedRig()
  const session = await rig.start()
  await session.reply('[[BIDE_FINAL]]')
  await rig.clock.advance(30 * MINUTE)
  await rig.bide.snooze({ session: session.id, until: rig.clock.now() + 3 * HOUR })
  await rig.clock.advance(3 * HOUR - 1)
  expect((await rig.bide.list({ inbox: true })).items).toEqual([])
  await rig.clock.advance(1)
  expect((await session.view()).inbox?.reason).toBe('wait_timeout')
  expect(session.heard()).toHaveLength(1)
})

test("the machine's sleep is not a turn's silence, but a hold's deadline passes in it", async () => {
  const rig = await scriptedRig()
  const [working, waiting] = [await rig.start(), await rig.start()]
  await waiting.reply(KEEP_ALIVE)
  await rig.clock.advance(5 * MINUTE)
  await rig.clock.sleep(3 * HOUR)
  expect([(await working.view()).status, (await waiting.view()).status]).toEqual(['running', 'nudged'])
  await rig.clock.advance(25 * MINUTE)
  expect((await working.view()).inbox?.detail).toBe('stalled')
})

test('timeScale shortens a window, and not the allowance for an engine to wake itself', async () => {
  const rig = await scriptedRig({ settings: { timeScale: 60 } })
  const session = await rig.start()
  await session.emit(jobStarts())
  await session.reply(KEEP_ALIVE)
  const { next } = await session.emit(jobEnds())
  const inMs = Object.fromEntries(next.map(({ kind, dueAt }) => [kind, dueAt - rig.clock.now()]))
  expect(inMs).toMatchObject({ hold: 30_000, jobEnded: 5000 })
})

test('under the highest timeScale an engine still has 5 s to say something', async () => {
  const rig = await scriptedRig({ settings: { timeScale: 10_000 } })
  const session = await rig.start()
  await rig.clock.advance(4999)
  expect((await session.view()).status).toBe('running')
  await rig.clock.advance(1)
  expect((await session.view()).inbox?.detail).toBe('stalled')
})

test('an idle engine is parked with no change of status, and one with a service is not', async () => {
  const rig = await scriptedRig()
  const [idle, serving] = [await rig.start(), await rig.start()]
  await serving.emit(jobStarts('dev', { service: true }))
  await Promise.all([idle.reply(KEEP_ALIVE), serving.reply(KEEP_ALIVE)])
  await rig.clock.advance(10 * MINUTE)
  expect([idle.agent.isRunning, serving.agent.isRunning]).toEqual([false, true])
  expect((await idle.view()).status).toBe('held')
  await idle.send('Go on.')
  expect(idle.heard()).toEqual(['Build it.', 'Go on.'])
})

test('a cron line follows its time zone across a change of summer time', async () => {
  const rig = await scriptedRig({ script: { onMessage: (agent) => agent.reply('All is well.') } })
  await rig.clock.advance(Date.UTC(2030, 2, 30) - rig.clock.now())
  const { id } = await rig.bide.create({ env: {} })
  const first = await rig.bide.schedule({ session: id, cron: '0 9 * * *', timeZone: 'Europe/Berlin' })
  await rig.clock.advance(12 * HOUR)
  const second = await rig.bide.get({ session: id })
  expect([first, second].map(({ schedule }) => schedule?.nextAt)).toEqual([
    Date.UTC(2030, 2, 30, 8),
    Date.UTC(2030, 2, 31, 7),
  ])
  await expect(rig.bide.schedule({ session: id, cron: 'daily' })).rejects.toMatchObject({ code: 'invalid_argument' })
})
