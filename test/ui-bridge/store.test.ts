import { expect, onTestFinished, test } from 'vitest'
import { createSupervisor } from '../../src/index.js'
import { ManualClock, scriptedEngine } from '../../src/testing/index.js'
import { connect, createStore } from '../../src/ui-bridge/client/index.js'
import { serveBridge } from '../../src/ui-bridge/server/serve-bridge.js'
import { engineSandbox } from '../support/engine-sandbox.js'

const SLOWLY = { timeout: 60_000 }

async function open() {
  const [engine, clock] = [scriptedEngine(), new ManualClock()]
  const bide = await createSupervisor({
    dataDir: engineSandbox().data,
    engines: [engine],
    clock,
    notifier: { notify() {} },
  })
  onTestFinished(() => bide.close())
  async function replied(name, text) {
    const { id } = await bide.create({ name, prompt: 'Go.' })
    await bide.settled()
    await engine.agent(id).reply(text)
    await clock.advance(1000)
    return id
  }
  return { bide, engine, replied }
}

function follow(bide) {
  const store = createStore(bide)
  onTestFinished(store.close)
  return store
}

const names = (store) => store.getSnapshot().sessions.map(({ name }) => name)

test('a snapshot stays the same object until something changes, and is never changed itself', async () => {
  const { bide, replied } = await open()
  const { subscribe, getSnapshot, openTranscript } = follow(bide)
  const id = await replied('first', 'All tests pass.')
  const before = getSnapshot()
  const copy = structuredClone(before)
  expect(getSnapshot()).toBe(before)

  let calls = 0
  const cancel = subscribe(() => (calls += 1))
  openTranscript(id)
  await expect.poll(() => calls).toBe(1)
  expect(getSnapshot().sessions).toBe(before.sessions)
  cancel()
  await replied('second', 'Should I drop the table?')
  expect(calls).toBe(1)
  expect(before).toEqual(copy)
  expect(getSnapshot().inbox.map(({ session, level }) => [session.name, level])).toEqual([
    ['second', 'demand'],
    ['first', 'news'],
  ])
})

test('an old question is in the inbox before all the sessions have arrived, and a commit outranks a page that it crossed', async () => {
  const { bide, replied } = await open()
  await replied('old', 'Should I drop the table?')
  await Promise.all(Array.from({ length: 120 }, (_, n) => bide.create({ name: `idle-${n}` })))
  let release
  const held = new Promise((resolve) => (release = resolve))
  const store = follow({
    ...bide,
    async list(params) {
      const page = await bide.list(params)
      if (!params.inbox) await held
      return page
    },
  })
  await expect.poll(() => store.getSnapshot().loaded).toBe('inbox')
  expect(store.getSnapshot().inbox.map(({ session }) => session.name)).toEqual(['old'])
  await bide.rename({ session: 'idle-0', name: 'renamed' })
  await bide.stop({ session: 'idle-1' })
  await bide.remove({ session: 'idle-1' })
  release()
  await expect.poll(() => store.getSnapshot().loaded).toBe('all')
  const byId = (sessions) => Object.fromEntries(sessions.map((session) => [session.id, session]))
  expect(byId(store.getSnapshot().sessions)).toEqual(byId((await bide.list({ limit: 500 })).items))
})

test('an open transcript follows its rows, loads earlier ones, and goes with its last reader', async () => {
  const { bide, engine, replied } = await open()
  const id = await replied('long', 'Done.')
  const call = (n) => ({ type: 'tool.started', id: `call-${n}`, name: 'Shell', summary: `step ${n}` })
  await engine
    .agent(id)
    .emit(...Array.from({ length: 750 }, (_, n) => [call(n), { type: 'tool.ended', id: `call-${n}` }]).flat())
  const store = follow(bide)
  const rows = () => store.getSnapshot().transcripts[id]
  const [first, second] = [store.openTranscript(id), store.openTranscript(id)]
  await expect.poll(rows).toHaveLength(200)
  await engine.agent(id).emit(call('last'))
  await engine.agent(id).emit({ type: 'tool.ended', id: 'call-last' })
  expect(rows().filter((row) => row.id === 'call-last')).toMatchObject([{ state: 'done' }])

  await Promise.all([store.loadEarlier(id), store.loadEarlier(id)])
  expect(rows()).toHaveLength(701)
  await store.loadEarlier(id, { all: true })
  const { rowCount } = await bide.get({ session: id })
  expect(rows().map(({ seq }) => seq)).toEqual(Array.from({ length: rowCount }, (_, n) => n + 1))
  first()
  first()
  expect(rows()).toBeDefined()
  second()
  expect(rows()).toBeUndefined()
})

test('a fetch that fails says why', async () => {
  const store = follow((await open()).bide)
  store.openTranscript('nobody')
  await expect.poll(() => store.getSnapshot().error).toMatch(/nobody/)
})

test('over the bridge it says when it is out of date, and catches up', async () => {
  const { bide, engine, replied } = await open()
  const serve = (port) => serveBridge({ bide, token: 'a-token', version: '1', port })
  const bridge = await serve()
  const client = await connect({ url: bridge.url, token: 'a-token' })
  onTestFinished(() => client.close())
  const store = follow(client)
  const id = await replied('before', 'Done.')
  store.openTranscript(id)
  await expect.poll(() => store.getSnapshot().transcripts[id]).toBeDefined()
  await bridge.close()
  await expect.poll(() => store.getSnapshot().connection).toBe('reconnecting')
  await replied('away', 'Done.')
  await engine.agent(id).reply('One more thing is done.')
  const again = await serve(bridge.port)
  onTestFinished(() => again.close())
  await expect.poll(() => names(store), SLOWLY).toEqual(['away', 'before'])
  await expect.poll(() => store.getSnapshot().transcripts[id]).toEqual((await bide.transcript({ session: id })).rows)
  expect(store.getSnapshot().connection).toBe('open')
})
