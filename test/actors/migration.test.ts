import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { gunzipSync } from 'node:zlib'
import { expect, onTestFinished, test } from 'vitest'
import { stepCopy } from '../../src/actors/host/step-actor.js'
import { checkFormat, MIGRATION_BATCH } from '../../src/actors/store/format.js'
import { put } from '../../src/actors/store/ledger.js'
import { openDataFolder } from '../../src/io/store/open-data-folder.js'
import { commandWatchMachine } from '../../src/machines/command-watch.js'
import { ManualClock } from '../../src/testing/index.js'
import { watchActors } from '../../src/watch/watch-actors.js'
import { scriptedRig, tempFolder } from '../support/scripted-rig.js'

const fixture = (ending) => readFileSync(new URL(`../fixtures/format-1.${ending}`, import.meta.url))
const { sessions, now } = JSON.parse(fixture('json').toString())
const sessionId = sessions.find(({ name }) => name === 'running').id

/** A watch's record and last step, as format 1 had them. */
function oldWatch(id, type, outbox) {
  const input = { command: { id, sessionId, text: 'find /', shapes: [], startedAt: now, timeScale: 1 }, measured: {} }
  const { snapshot } = stepCopy(commandWatchMachine, id, { input }, { type, now })
  const step = { owner: id, seq: 7, at: now, event: { type }, transitions: [], rule: null, machine: 'commandWatch' }
  return [put(['commandWatch', id], { snapshot, outbox }), put(['step', id, 7], { ...step, snapshot })]
}

async function oldStore(writes) {
  const dataDir = tempFolder()
  mkdirSync(join(dataDir, 'store'))
  writeFileSync(join(dataDir, 'store/data.mdb'), gunzipSync(fixture('mdb.gz')))
  const store = openDataFolder(dataDir, { durable: false })
  await store.commit(writes)
  return { dataDir, store }
}

const contents = (store) => [...store.scan({ prefix: [] })]

test('a migration that is killed at any commit, before or after it lands, ends as one that was not', async () => {
  const many = Array.from({ length: MIGRATION_BATCH + 1 }, (_, n) =>
    oldWatch(`${n}-w`, 'swept', [{ type: 'card.clear' }]),
  )
  const writes = [...many.flat(), { key: ['session', sessionId], value: '{' }]
  async function migrated(killAt, lands) {
    const { dataDir, store } = await oldStore(writes)
    onTestFinished(() => store.close())
    const before = contents(store)
    let commits = 0
    const commit = async (batch) => {
      commits += 1
      if (commits < killAt || (commits === killAt && lands)) await store.commit(batch)
      if (commits >= killAt) throw new Error('Killed.')
    }
    const wasKilled = await checkFormat({ ...store, commit }, dataDir).then(
      () => false,
      () => true,
    )
    // The last release must find the store as it left it, or refuse it.
    if (store.get(['meta', 'format']) === '1') expect(contents(store)).toEqual(before)
    await checkFormat(store, dataDir)
    return { commits, wasKilled, contents: contents(store) }
  }
  const whole = await migrated(Infinity, false)
  expect(whole).toMatchObject({ commits: 5, wasKilled: false })
  expect(whole.contents.filter(({ key }) => key[0] === 'outbox' && key[1].endsWith('-w'))).toHaveLength(many.length)
  for (let killAt = 1; killAt <= whole.commits; killAt += 1) {
    for (const lands of [false, true])
      expect(await migrated(killAt, lands)).toMatchObject({ wasKilled: true, contents: whole.contents })
  }
})

test('a damaged record is set aside and reported, and the rest is migrated', async () => {
  const { dataDir, store } = await oldStore([
    put(['session', sessionId], { snapshot: {} }),
    put(['commandWatch', 'w'], 1),
  ])
  await store.close()
  const { bide, core } = await scriptedRig({ dataDir, clock: new ManualClock(now), dormant: true })
  expect([(await bide.list()).items.length, core.store.count(['tag', 'all'])]).toEqual([
    sessions.length - 1,
    sessions.length - 1,
  ])
  expect(core.store.get(['damaged', 'session', sessionId])).toBe('{"snapshot":{}}')
  expect((await bide.status()).problems).toEqual([
    expect.stringContaining('commandWatch/w is damaged'),
    expect.stringContaining(`session/${sessionId} is damaged`),
  ])
})

test('a command watch of format 1 keeps its steps, runs the effects that it owed, and goes on', async () => {
  const { dataDir, store } = await oldStore([
    ...oldWatch('live', 'swept', [{ type: 'card.raise', text: 'It has run long.' }]),
    ...oldWatch('ended', 'watch.disabled', [{ type: 'record', row: { id: 'owed' } }]),
  ])
  await store.close()
  const recorded = []
  let watches
  const extensions = (core) => (
    (watches = watchActors(core, { append: async (row) => void recorded.push(row) } as never)),
    []
  )
  const { bide, core } = await scriptedRig({ dataDir, clock: new ManualClock(now), extensions })
  expect((await bide.get({ session: sessionId })).cards).toMatchObject([{ id: 'live', text: 'It has run long.' }])
  expect([recorded, core.store.count(['commandWatch']), core.store.count(['step', 'ended'])]).toEqual([
    [{ id: 'owed' }],
    1,
    0,
  ])
  await watches.send('live', { type: 'user.stop', now })
  expect(await bide.history({ owner: 'live' })).toMatchObject([
    { seq: 7, actors: [{ value: { running: 'young' } }] },
    { seq: 8, actors: [{ value: 'stopping' }] },
  ])
})
