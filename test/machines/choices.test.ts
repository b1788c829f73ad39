import { expect, test } from 'vitest'
import { getStateNodes } from 'xstate/graph'
import { machines } from '../../src/index.js'
import { asksPermission, jobStarts, KEEP_ALIVE, MINUTE, scriptedRig } from '../support/scripted-rig.js'

const ON_AN_ITEM = ['approve', 'deny', 'keepWaiting', 'checkIn', 'dismiss', 'interrupt', 'abort']
const offered = ({ choices }) => choices.map(({ action }) => action).filter((action) => ON_AN_ITEM.includes(action))

const PLACES = {
  running: [async () => {}, ['interrupt']],
  held: [(session) => session.reply(KEEP_ALIVE), ['checkIn']],
  finished: [(session) => session.reply('Built.'), ['dismiss']],
  blocked: [(session) => session.emit(asksPermission('a')), ['approve', 'deny', 'interrupt']],
  stalled: [(_, rig) => rig.clock.advance(30 * MINUTE), ['keepWaiting', 'dismiss', 'checkIn', 'interrupt']],
  'timed out': [
    (session, rig) => session.reply('[[BIDE_FINAL]]').then(() => rig.clock.advance(30 * MINUTE)),
    ['keepWaiting', 'dismiss', 'checkIn'],
  ],
  'suspended on a permission': [
    (session, rig) =>
      session.emit(asksPermission('a')).then(() => rig.bide.stop({ session: session.id, keepInbox: true })),
    ['approve', 'deny', 'dismiss'],
  ],
  stopped: [(session, rig) => rig.bide.stop({ session: session.id }), []],
}

test.each(Object.entries(PLACES))(
  'a %s session takes its choices, and refuses the rest',
  async (_, [reach, expected]) => {
    for (const action of ON_AN_ITEM) {
      const rig = await scriptedRig()
      const session = await rig.start()
      await reach(session, rig)
      const view = await session.view()
      expect(offered(view)).toEqual(expected)
      const choice = view.choices.find((one) => one.action === action)
      const acted = rig.bide[action](choice?.params ?? { session: session.id })
      if (choice) await expect(acted).resolves.toMatchObject({ id: session.id })
      else await expect(acted).rejects.toMatchObject({ code: 'refused' })
    }
  },
)

test('a choice is for its own request, and is refused once another has taken its place', async () => {
  const rig = await scriptedRig()
  const session = await rig.start()
  const { choices } = await session.emit(asksPermission('a'), asksPermission('b'))
  const { params } = choices.find(({ action }) => action === 'approve')
  await rig.bide.deny(params)
  await expect(rig.bide.approve(params)).rejects.toMatchObject({ code: 'not_found' })
  expect((await session.view()).requests).toMatchObject([{ id: 'b' }])
})

test('the end of a hold is told as what it will do, under the settings in force', async () => {
  const rig = await scriptedRig()
  const [keptAlive, onJob] = [await rig.start(), await rig.start()]
  await keptAlive.reply(KEEP_ALIVE)
  await onJob.emit(jobStarts())
  await onJob.reply('Started.')
  const endOf = async (session) => (await session.view()).next.find(({ kind }) => kind === 'hold').text
  expect(await endOf(keptAlive)).toBe('Bide checks in')
  expect(await endOf(onJob)).toBe('it times out, and Bide calls you')
  await rig.bide.configure({ set: { autoNudgeEnabled: true } })
  expect(await endOf(onJob)).toBe('Bide checks in (1 of 3)')
})

test.each(Object.entries(machines))('every state and guard of the %s chart has a description', (_, machine) => {
  const nodes = [machine.root, ...getStateNodes(machine.root)]
  expect(nodes.filter(({ description }) => !description).map(({ id }) => id)).toEqual([])
  expect(Object.keys(machine.root.meta?.guards ?? {}).sort()).toEqual(
    Object.keys(machine.implementations.guards).sort(),
  )
})

test("no two states of the session's chart share a key, since a mode is asked for by it", () => {
  const keys = getStateNodes(machines.session.root).map(({ key }) => key)
  expect(keys).toEqual([...new Set(keys)])
})
