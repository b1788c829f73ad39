import { expect, test } from 'vitest'
import { MAX_LOADED } from '../../src/actors/host/actor-tree.js'
import { createSupervisor } from '../../src/index.js'
import { openDataFolder } from '../../src/io/store/open-data-folder.js'
import { scriptedEngine } from '../../src/testing/index.js'
import { asksPermission, HOUR, KEEP_ALIVE, MINUTE, scriptedRig } from '../support/scripted-rig.js'

async function editStore(dataDir, key, change) {
  const store = openDataFolder(dataDir)
  await store.commit([{ key, value: change(store.get(key)) }])
  await store.close()
}

test('what the engine wrote while Bide was down is read before any deadline fires', async () => {
  const rig = await scriptedRig()
  const session = await rig.start()
  await session.reply(KEEP_ALIVE)
  await rig.restart(2 * HOUR, () => session.agent.reply('The build is green.'))
  expect((await session.view()).inbox?.text).toBe('The build is green.')
  expect(session.heard()).toHaveLength(1)
})

test('an open permission is answered by the next supervisor', async () => {
  const rig = await scriptedRig()
  const session = await rig.start()
  await session.emit(asksPermission('a'))
  await rig.restart(HOUR)
  await rig.bide.approve({ session: session.id })
  await session.view()
  expect(session.agent.answers).toMatchObject([{ request: { id: 'a' }, answer: { allowed: true } }])
})

test('a notification that was in flight is sent again under its id, once', async () => {
  const seen = []
  const rig = await scriptedRig({
    notifier: { notify: ({ id }) => (seen.push(id), seen.length === 1 ? new Promise(() => {}) : undefined) },
  })
  await (await rig.start()).reply('Built.')
  await rig.restart()
  await rig.restart()
  expect(seen).toEqual([seen[0], seen[0]])
})

test("a full disk refuses a new message with the cause, and loses none of the engine's output", async () => {
  const rig = await scriptedRig()
  const session = await rig.start()
  rig.disk.isFull = true
  const replied = session.agent.reply('Which branch?')
  await expect(session.send('Hello.')).rejects.toMatchObject({
    code: 'store_failed',
    message: expect.stringContaining('No space left'),
  })
  await rig.clock.advance(MINUTE)
  expect([(await session.view()).status, rig.notified, (await rig.bide.actors())[0].value]).toEqual([
    'running',
    [],
    'storeFailing',
  ])
  rig.disk.isFull = false
  await rig.clock.advance(1000)
  await replied
  expect(await session.view()).toMatchObject({ inbox: { reason: 'question' }, mailbox: [] })
})

test('a session that throws surfaces an error with the event set aside, and no other notices', async () => {
  const rig = await scriptedRig()
  const [broken, healthy] = [await rig.start(), await rig.start()]
  const view = await broken.emit({ type: 'text', text: null } as never, { type: 'usage', costUsd: 1 })
  expect(view).toMatchObject({ inbox: { reason: 'error' }, decision: { rule: 'session-threw' }, costUsd: 1 })
  expect(rig.core.store.count(['setAside', broken.id])).toBe(1)
  expect((await rig.bide.actors())[0].context).toMatchObject({ throws: { [broken.id]: { length: 3 } } })
  expect((await healthy.reply(KEEP_ALIVE)).status).toBe('held')
  await broken.send('Go on.')
  expect((await broken.reply('Built.')).inbox?.reason).toBe('finished')
})

test.each([
  ['is cut short', (text) => text.slice(0, 200)],
  ['is of another shape', () => '{"snapshot":{}}'],
  ['names a state that the chart lacks', (text) => text.replace('"idle":"held"', '"idle":"dozing"')],
])('a record that %s is set aside and reported, and the rest opens', async (_, damage) => {
  const rig = await scriptedRig()
  const [damaged, healthy] = [await rig.start(), await rig.start()]
  await Promise.all([damaged.reply(KEEP_ALIVE), healthy.reply(KEEP_ALIVE)])
  await rig.restart(0, () => editStore(rig.dataDir, ['session', damaged.id], damage))
  await rig.clock.advance(30 * MINUTE)
  expect((await rig.bide.list()).items).toMatchObject([{ id: healthy.id, status: 'nudged' }])
  const { problems } = await rig.bide.status()
  expect(problems.filter((text) => text.includes(`session/${damaged.id} is damaged`))).toHaveLength(1)
  expect(rig.core.store.get(['damaged', 'session', damaged.id])).toBeDefined()
})

test('the warning of a damaged record lasts through a restart until it is cleared, and the record is kept', async () => {
  const rig = await scriptedRig()
  const { id } = await rig.start()
  await rig.restart(0, () => editStore(rig.dataDir, ['session', id], () => '{'))
  await rig.restart()
  expect((await rig.bide.status()).problems).toEqual([expect.stringContaining(`session/${id} is damaged`)])
  await rig.bide.clearProblems()
  await rig.restart()
  expect((await rig.bide.status()).problems).toEqual([])
  expect(rig.core.store.get(['damaged', 'session', id])).toBe('{')
})

test('a full disk is among the problems until a commit succeeds', async () => {
  const rig = await scriptedRig()
  const session = await rig.start()
  rig.disk.isFull = true
  await expect(session.send('More.')).rejects.toMatchObject({ code: 'store_failed' })
  expect((await rig.bide.status()).problems).toEqual([expect.stringContaining('No space left')])
  rig.disk.isFull = false
  await session.send('More.')
  expect((await rig.bide.status()).problems).toEqual([])
})

test('a hold whose actor was lost in a restore surfaces, instead of never ending', async () => {
  const rig = await scriptedRig()
  const session = await rig.start()
  await session.reply(KEEP_ALIVE)
  await rig.restart(0, () =>
    editStore(rig.dataDir, ['session', session.id], (text) => text.replace('"src":"hold"', '"src":"renamed"')),
  )
  await rig.clock.advance(30 * MINUTE)
  expect((await session.view()).inbox?.reason).toBe('error')
})

test('a newer format and a folder that is held are refused untouched', async () => {
  const { bide, dataDir } = await scriptedRig()
  await expect(createSupervisor({ dataDir })).rejects.toMatchObject({ code: 'data_locked' })
  await bide.close()
  await editStore(dataDir, ['meta', 'format'], () => '3')
  await expect(createSupervisor({ dataDir })).rejects.toMatchObject({
    code: 'data_too_new',
    message: expect.stringContaining('upgrade'),
  })
  await editStore(dataDir, ['meta', 'format'], (format) => (expect(format).toBe('3'), format))
})

test('a dormant supervisor wakes only the sessions that it is asked about', async () => {
  const rig = await scriptedRig()
  const [asked, other] = [await rig.start(), await rig.start()]
  await Promise.all([asked.reply('Which one?'), other.reply(KEEP_ALIVE)])
  await rig.restart(HOUR, undefined, { dormant: true })
  await asked.send('That one.')
  await asked.reply(KEEP_ALIVE)
  await rig.clock.advance(30 * MINUTE)
  expect([(await asked.view()).status, (await other.view()).status]).toEqual(['nudged', 'held'])
  await rig.wakeAll()
  expect((await other.view()).status).toBe('nudged')
})

test('more deadlines at one instant than fire at a time all fire, once, and leave only a bounded set loaded', async () => {
  const rig = await scriptedRig({
    script: { onMessage: (agent) => agent.received.length === 1 && agent.reply(KEEP_ALIVE) },
  })
  const count = MAX_LOADED + 10
  const views = await Promise.all(
    Array.from({ length: count }, () => rig.bide.create({ prompt: 'Build it.', env: {} })),
  )
  await rig.bide.settled()
  await rig.clock.advance(30 * MINUTE)
  expect(await rig.bide.status()).toMatchObject({ sessions: { nudged: count }, loaded: MAX_LOADED })
  expect(new Set(views.map(({ id }) => rig.engine.agent(id).received.length))).toEqual(new Set([2]))
})

test('a message stays in the outbox until the process that got it is on record', async () => {
  const sent = []
  const nothing = async () => {}
  const start = async (_, report) => {
    rig.disk.isFull = sent.length === 0
    void report([{ type: 'ready' }], 1)
    await new Promise(setImmediate)
    rig.disk.isFull = false
    return {
      send: async ({ id }) => void sent.push(id),
      answer: nothing,
      interrupt: nothing,
      close: nothing,
      detach() {},
    }
  }
  const rig = await scriptedRig({ engines: [{ ...scriptedEngine(), start }] })
  await rig.start()
  await rig.restart()
  expect(sent).toEqual([expect.any(String), sent[0]])
})

test('a report takes up a lead that a dormant supervisor had left alone, with the engine that it had', async () => {
  const rig = await scriptedRig()
  const lead = await rig.start()
  await lead.reply(KEEP_ALIVE)
  await rig.restart(0, () => lead.agent.emit({ type: 'text', text: 'Written while Bide was down.' }), { dormant: true })
  await (await rig.start({ reportsTo: lead.id })).reply('My part is done.')
  expect(rig.core.isAwake(lead.id)).toBe(true)
  expect(await lead.rows()).toContainEqual(expect.objectContaining({ text: 'Written while Bide was down.' }))
})

test('a deadline that its own event does not clear surfaces its session, and holds up no other', async () => {
  const rig = await scriptedRig()
  const [stuck, healthy] = [await rig.start(), await rig.start()]
  await Promise.all([stuck.reply(KEEP_ALIVE), healthy.reply(KEEP_ALIVE)])
  // Only a session that has timed out acts on this deadline.
  const plant = (text) => text.replace('"inboxCheckInAt":null', '"inboxCheckInAt":1')
  await rig.restart(0, () => editStore(rig.dataDir, ['session', stuck.id], plant))
  await rig.clock.advance(30 * MINUTE)
  expect((await stuck.view()).inbox).toMatchObject({ reason: 'error', text: expect.stringContaining('does not clear') })
  expect((await healthy.view()).status).toBe('nudged')
})
