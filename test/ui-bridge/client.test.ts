import { expect, test } from 'vitest'
import { BideError, connect, type Bide, type BideEvent } from '../../src/ui-bridge/client/index.js'
import { openBridge, TOKEN } from './open-bridge.js'

const SLOWLY = { timeout: 60_000 }

test('an error has the same code and words in-process and over the bridge', async () => {
  const { supervisor, client } = await openBridge()
  const remote = await client()
  const fail = (bide: Bide) => bide.stop({ session: 'nobody' }).catch((error: BideError) => error)
  const [here, there] = [await fail(supervisor), await fail(remote)]
  expect(there).toBeInstanceOf(BideError)
  expect(there).toEqual(here)
  await expect(remote.send({ session: 'a', text: 'é'.repeat(2 ** 21) })).rejects.toMatchObject({ code: 'too_large' })
  await remote.close()
  await expect(remote.list()).rejects.toMatchObject({ code: 'closed' })
})

test('connecting takes the token from the address, and says why it fails', async () => {
  const { bridge } = await openBridge()
  await (await connect({ url: `${bridge.url}/#token=${TOKEN}` })).close()
  await expect(connect({ url: bridge.url, token: 'wrong' })).rejects.toMatchObject({ code: 'unauthorized' })
  await expect(connect({ url: 'localhost' })).rejects.toMatchObject({ code: 'invalid_argument' })
  await bridge.close()
  await expect(connect({ url: bridge.url, token: TOKEN })).rejects.toMatchObject({ code: 'unreachable' })
})

test('more requests at once than a connection takes are all answered', async () => {
  const remote = await (await openBridge()).client()
  expect(await Promise.all(Array.from({ length: 2000 }, () => remote.list()))).toHaveLength(2000)
})

test('a subscriber that was away misses nothing and sees nothing twice', async () => {
  const { supervisor, bridge, serve, client, agent } = await openBridge()
  const remote = await client()
  const [here, there, states]: [BideEvent[], BideEvent[], string[]] = [[], [], []]
  supervisor.subscribe((event) => here.push(event))
  remote.subscribe((event) => there.push(event))
  remote.onConnection((state) => states.push(state))
  await remote.create({ ...agent, name: 'before' })
  await bridge.close()
  await supervisor.create({ ...agent, name: 'away' })
  await supervisor.archive({ session: 'before' })
  await serve({ port: bridge.port })
  await expect.poll(() => remote.connection, SLOWLY).toBe('open')
  await remote.create({ ...agent, name: 'after' })
  await supervisor.settled()
  await expect.poll(() => there.at(-1), SLOWLY).toEqual(here.at(-1))
  const latest = (events: BideEvent[]) =>
    new Map(events.flatMap((event) => (event.type === 'session' ? [[event.session.name, event.session]] : [])))
  expect(latest(there)).toEqual(latest(here))
  expect([...latest(there).keys()]).toEqual(['before', 'away', 'after'])
  const numbers = there.flatMap((event) => ('seq' in event ? event.seq : []))
  expect(numbers).toEqual([...new Set(numbers)].sort((a, b) => a - b))
  expect(there.filter(({ type }) => type === 'snapshot')).toHaveLength(1)
  expect(states).toEqual(['reconnecting', 'open'])
})

test('a subscriber that missed more than the backlog allows still catches up', async () => {
  const { supervisor, client, serve, bridge } = await openBridge()
  const { values } = await supervisor.settings()
  const big: BideEvent = { type: 'settings', settings: { ...values, notifyCommand: 'x'.repeat(2 ** 23) } }
  const missed: BideEvent[] = [big, big, { type: 'removed', seq: 1, id: 'last' }]
  const subscribe: Bide['subscribe'] = (listener) => (queueMicrotask(() => missed.forEach(listener)), () => {})
  await bridge.close()
  await serve({ port: bridge.port, bide: { ...supervisor, subscribe }, maxBacklogBytes: 2 ** 10 })
  const remote = await client()
  const outcome = await new Promise((resolve) => {
    remote.onConnection(resolve)
    remote.subscribe(({ type }) => type === 'removed' && resolve('caught up'), { after: 0 })
  })
  expect(outcome).toBe('caught up')
})

test('a subscription whose number is no number of a commit starts from a snapshot', async () => {
  const remote = await (await openBridge()).client()
  const first = await new Promise((resolve) => remote.subscribe(resolve, { after: Number.NaN }))
  expect(first).toMatchObject({ type: 'snapshot' })
})

test('a send whose answer was lost takes effect once, and an approval is not repeated', async () => {
  const { supervisor, bridge, serve, client, agent } = await openBridge()
  const { id: session } = await supervisor.create(agent)
  await bridge.close()
  const never = new Promise<never>(() => {})
  let isStored = false
  const mute: Bide = {
    ...supervisor,
    send: (params) => supervisor.send(params).then(() => ((isStored = true), never)),
    approve: () => never,
  }
  const first = await serve({ port: bridge.port, bide: mute })
  const remote = await client()
  const approving = remote.approve({ session }).catch((error: BideError) => error.code)
  const sending = remote.send({ session, text: 'say Done.' })
  await expect.poll(() => isStored, SLOWLY).toBe(true)
  await first.close()
  await serve({ port: bridge.port })

  expect(await approving).toBe('unreachable')
  expect(await sending).toMatchObject({ delivery: 'repeat', id: expect.stringMatching(/^[0-9a-z]{16}$/) })
  await expect.poll(async () => (await remote.get({ session })).status, SLOWLY).toBe('surfaced')
  expect((await remote.transcript({ session })).rows.filter(({ kind }) => kind === 'message')).toHaveLength(1)
})

test('an event whose answer was lost is sent again under the same id', async () => {
  const { supervisor, bridge, serve, client } = await openBridge()
  await bridge.close()
  const ids: unknown[] = []
  const event: Bide['event'] = ({ clientId }) =>
    ids.push(clientId) === 1 ? new Promise(() => {}) : Promise.resolve({ id: 'e', delivery: 'repeat' })
  const options = { port: bridge.port, bide: { ...supervisor, event } }
  const first = await serve(options)
  const sending = (await client()).event({ session: 'a', text: 'It happened.' })
  await expect.poll(() => ids, SLOWLY).toHaveLength(1)
  await first.close()
  await serve(options)
  await sending
  expect(ids).toEqual([expect.any(String), ids[0]])
})

test('a client whose token no longer holds stops trying and says so', async () => {
  const { bridge, serve, client } = await openBridge()
  const remote = await client()
  const closed = new Promise((resolve) => remote.onConnection((state, error) => state === 'closed' && resolve(error)))
  await bridge.close()
  await serve({ port: bridge.port, token: 'another' })
  expect(await closed).toMatchObject({ code: 'unauthorized' })
})
