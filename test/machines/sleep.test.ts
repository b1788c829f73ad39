import { expect, test } from 'vitest'
import { HOUR, jobStarts, MINUTE, scriptedRig } from '../support/scripted-rig.js'

test('a hold on a job stands still while the machine sleeps, and then runs out', async () => {
  const rig = await scriptedRig()
  const session = await rig.start()
  await session.emit(jobStarts())
  const { hold } = await session.reply('It is compiling.')
  await rig.clock.sleep(8 * HOUR)
  expect(await session.view()).toMatchObject({ status: 'held', hold: { dueAt: hold!.dueAt + 8 * HOUR } })
  await rig.clock.advance(hold!.windowMs)
  expect((await session.view()).inbox?.reason).toBe('wait_timeout')
})

test('a probe has one deadline, which sleep moves', async () => {
  const rig = await scriptedRig()
  const session = await rig.start()
  await session.reply('Pushed. Standing by for the CI notification.')
  await rig.clock.advance(MINUTE)
  const probeDeadlines = async () =>
    (await session.view()).next.filter(({ kind }) => kind === 'probe' || kind === 'stall')
  const [before] = await probeDeadlines()
  await rig.clock.sleep(8 * HOUR)
  expect((await session.view()).status).toBe('probing')
  expect(await probeDeadlines()).toEqual([{ ...before, dueAt: before!.dueAt + 8 * HOUR }])
})
