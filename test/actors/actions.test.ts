import { expect, test } from 'vitest'
import { KEEP_ALIVE, MINUTE, scriptedRig } from '../support/scripted-rig.js'

test.each([
  [{ cwd: '/no/such/folder' }, 'no_such_folder'],
  [{ engine: 'hal' }, 'unknown_engine'],
  [{ settings: { waitingPeriodMinutes: 2 } }, 'invalid_setting'],
  [{ settings: { waitingPeriod: 20 } }, 'invalid_setting'],
  [{ prompt: '  ' }, 'invalid_argument'],
  [{ name: 'a\u0000b' }, 'invalid_argument'],
  [{ reportsTo: 'nobody' }, 'unknown_session'],
  [{ colour: 'red' }, 'invalid_argument'],
])('create refuses %j, and makes nothing', async (given, code) => {
  const { bide } = await scriptedRig()
  await expect(bide.create(given)).rejects.toMatchObject({ code })
  expect((await bide.list()).items).toEqual([])
})

test('a session is found by its name or the start of its id, and a name in use is refused', async () => {
  const rig = await scriptedRig()
  const { id } = await rig.start({ name: 'login' })
  expect([(await rig.bide.get({ session: 'login' })).id, (await rig.bide.get({ session: id.slice(0, 3) })).id]).toEqual(
    [id, id],
  )
  await expect(rig.start({ name: 'login' })).rejects.toMatchObject({ code: 'name_taken' })
  const ids = (await Promise.all(Array.from({ length: 30 }, () => rig.bide.create()))).map((view) => view.id[0])
  const shared = ids.find((first, index) => ids.indexOf(first) !== index)
  await expect(rig.bide.get({ session: shared })).rejects.toMatchObject({ code: 'ambiguous_session' })
})

test('two creates under one client id make one session', async () => {
  const { bide } = await scriptedRig()
  const made = await Promise.all([bide.create({ clientId: 'one' }), bide.create({ clientId: 'one' })])
  expect(new Set([...made, await bide.create({ clientId: 'one' })].map(({ id }) => id)).size).toBe(1)
})

test("a session's environment is in no view, row or step", async () => {
  const rig = await scriptedRig()
  const session = await rig.start({ env: { API_KEY: 'sesame', BIDE_TOKEN: 'token' } })
  const shown = [
    await session.view(),
    await session.rows(),
    await rig.bide.history({ owner: session.id }),
    await rig.bide.actors(),
  ]
  expect(JSON.stringify(shown)).not.toContain('sesame')
  expect(rig.core.launch(session.id).env).toEqual({ API_KEY: 'sesame', BIDE_SESSION: session.id })
})

test('lists and transcripts are paged without gaps', async () => {
  const rig = await scriptedRig()
  const sessions = [await rig.start(), await rig.start(), await rig.start()]
  const first = await rig.bide.list({ limit: 2 })
  const second = await rig.bide.list({ limit: 2, cursor: first.next })
  expect([[...first.items, ...second.items].map(({ id }) => id), second.next]).toEqual([
    sessions.map(({ id }) => id).reverse(),
    null,
  ])
  await sessions[0].emit(...['a', 'b', 'c', 'd'].map((text) => ({ type: 'text', text }) as const))
  const seqs = async (range) =>
    (await rig.bide.transcript({ session: sessions[0].id, limit: 2, ...range })).rows.map(({ seq }) => seq)
  expect([await seqs({}), await seqs({ before: 4 }), await seqs({ after: 0 })]).toEqual([
    [4, 5],
    [2, 3],
    [1, 2],
  ])
})

test('a setting of one session leaves the others alone, and one for all is saved before it counts', async () => {
  const saved = []
  const rig = await scriptedRig({ saveSettings: (change) => void saved.push(change) })
  const [own, other] = [await rig.start(), await rig.start()]
  await rig.bide.configure({ session: own.id, set: { waitingPeriodMinutes: 5 } })
  await rig.bide.configure({ set: { waitingPeriodMinutes: 45 } })
  const windows = [(await own.reply(KEEP_ALIVE)).hold?.windowMs, (await other.reply(KEEP_ALIVE)).hold?.windowMs]
  expect([windows, saved]).toEqual([[5 * MINUTE, 45 * MINUTE], [{ set: { waitingPeriodMinutes: 45 }, unset: [] }]])
  await expect(rig.bide.configure({ set: { timeScale: 2 } })).rejects.toThrow(/read at start only/)
})

test('the audit totals all pages, exports the marked rows, and outlives its session', async () => {
  const rig = await scriptedRig()
  const session = await rig.start()
  await session.reply(KEEP_ALIVE)
  await session.reply(`Built. ${'More. '.repeat(200)}`)
  const { items, totals, next } = await rig.bide.audit({ limit: 1 })
  expect([items[0].rule, items[0].replyStart.length, totals]).toMatchObject([
    'finished',
    500,
    { total: 2, holds: 1, surfaces: 1 },
  ])
  const [held] = (await rig.bide.audit({ cursor: next })).items
  await rig.bide.markAudit({ id: held.id, verdict: 'bad', reason: 'too long' })
  await expect(rig.bide.remove({ session: session.id })).rejects.toMatchObject({ code: 'refused' })
  await rig.bide.archive({ session: session.id })
  await rig.bide.remove({ session: session.id })
  expect(await rig.bide.exportAudit()).toMatchObject({
    totalVerdicts: 1,
    good: 0,
    bad: 1,
    verdicts: [{ rule: 'keep-alive', sessionName: '' }],
  })
  expect(['row', 'step', 'launch', 'tag', 'credential', 'name'].map((table) => rig.core.store.count([table]))).toEqual([
    0, 0, 0, 0, 0, 0,
  ])
  await rig.bide.markAudit({ id: held.id, verdict: null })
  expect((await rig.bide.audit()).totals.bad).toBe(0)
})

test("replay lists a stored turn that today's rules read differently", async () => {
  const rig = await scriptedRig()
  await (await rig.start()).reply('Which one?')
  await (await rig.start()).reply('Built.')
  const older = rig.core.store.get(['audit', 1]).replace('"reading":"question"', '"reading":"finished"')
  await rig.core.store.commit([{ key: ['audit', 1], value: older }])
  expect(await rig.bide.replayAudit()).toMatchObject({ checked: 2, items: [{ was: 'finished', now: 'question' }] })
})

test('a subscriber that comes back after a restart gets what it missed, once', async () => {
  const rig = await scriptedRig()
  const [before, after] = [[], []]
  const leave = rig.bide.subscribe((event) => before.push(event))
  const session = await rig.start()
  leave()
  await session.reply('Built.')
  await rig.restart()
  rig.bide.subscribe((event) => after.push(event), { after: before.at(-1).seq })
  await session.send('Thanks.')
  expect([...before, ...after].flatMap(({ rows = [] }) => rows)).toEqual(await session.rows())
  expect(after.map(({ type }) => type)).not.toContain('snapshot')
})

test('an inspector sees each actor born once, under one root, and the history names the rule', async () => {
  const seen = []
  const rig = await scriptedRig({ inspect: (event) => seen.push(event) })
  const session = await rig.start()
  await session.reply(KEEP_ALIVE)
  await session.emit({ type: 'activity' })
  const born = seen
    .filter(({ type }) => type === '@xstate.actor')
    .map(({ actorRef }) => [actorRef.sessionId, actorRef._parent?.sessionId])
  expect(born).toEqual([
    ['root', undefined],
    [`root/${session.id}`, 'root'],
    [`root/${session.id}/hold`, `root/${session.id}`],
  ])
  const step = (await rig.bide.history({ owner: session.id })).find(({ event }) => event.type === 'turn.ended')
  expect(step).toMatchObject({
    rule: 'keep-alive',
    actors: [{ value: { status: { idle: 'held' } } }, { machine: 'hold', value: 'sliding' }],
  })
})

test('a dismissal of the item that the user saw spares a question that has replaced it', async () => {
  const rig = await scriptedRig()
  const session = await rig.start()
  const seen = (await session.reply('All tests pass.')).inbox
  await rig.clock.advance(1)
  const asked = (await session.reply('Shall I merge it?')).inbox
  await expect(rig.bide.dismiss({ session: session.id, raisedAt: seen.raisedAt })).rejects.toThrow(/newer item/)
  expect((await session.view()).inbox).toEqual(asked)
  expect((await rig.bide.dismiss({ session: session.id, raisedAt: asked.raisedAt })).inbox).toBeNull()
})

test('a renamed session answers to its new name alone, also after a restart', async () => {
  const rig = await scriptedRig()
  const [first, second] = [await rig.start({ name: 'one' }), await rig.start({ name: 'two' })]
  await expect(rig.bide.rename({ session: 'one', name: 'two' })).rejects.toMatchObject({ code: 'name_taken' })
  const race = await Promise.allSettled(['one', 'two'].map((session) => rig.bide.rename({ session, name: 'three' })))
  expect(race.map(({ status }) => status)).toEqual(['fulfilled', 'rejected'])
  await rig.restart()
  expect(await rig.bide.get({ session: 'three' })).toMatchObject({ id: first.id, name: 'three' })
  await expect(rig.bide.get({ session: 'one' })).rejects.toMatchObject({ code: 'unknown_session' })
  expect(await rig.bide.rename({ session: second.id, name: 'one' })).toMatchObject({ name: 'one' })
})
