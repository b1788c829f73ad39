import { expect, test } from 'vitest'
import { assign, emit, setup } from 'xstate'
import { MAX_LOADED } from '../../src/actors/host/actor-tree.js'
import { Queue } from '../../src/actors/host/queue.js'
import { Work } from '../../src/actors/host/work.js'
import { ManualClock } from '../../src/testing/index.js'
import { HOUR, KEEP_ALIVE, MINUTE, scriptedRig } from '../support/scripted-rig.js'

/** A supervisor with one more kind of actor, as a feature would declare it. */
async function rigWithCounters() {
  const faults = { throwsLeft: 0, hangs: false }
  const machine = setup({}).createMachine({
    id: 'counter',
    context: ({ input }) => ({ count: 0, dueAt: null, ...(input as object) }),
    initial: 'counting',
    states: {
      counting: {
        on: {
          add: {
            actions: [
              assign(({ context }) => {
                if (faults.throwsLeft-- > 0) throw new Error('A fault.')
                return { count: context.count + 1 }
              }),
              emit(({ context }) => ({ type: 'counted', count: context.count })),
            ],
          },
          due: { target: 'over', actions: emit({ type: 'rang' }) },
        },
      },
      over: { type: 'final' },
    },
  })
  const [performed, seen] = [[], []]
  let counters
  const extensions = (core) => {
    counters = core.durable({
      machine,
      noun: 'Counter',
      async perform({ type, count }, _, { isRepeat }) {
        performed.push([count ?? type, isRepeat])
        if (faults.hangs) await new Promise(() => {})
      },
      deadline: ({ context: { dueAt } }) => (dueAt ? { dueAt, event: () => ({ type: 'due' }) } : undefined),
    })
    return []
  }
  const rig = await scriptedRig({ extensions, inspect: (event) => seen.push(event) })
  const root = () => seen.findLast(({ actorRef }) => actorRef.sessionId === 'root').actorRef
  const add = async (id, input = {}) => (await counters.send(id, { type: 'add' }, input)).context.count
  return { rig, faults, performed, seen, root, add, child: (id) => root().getSnapshot().children[id] }
}

test("sessions and a feature's actors are the root's children, and stay warm between commits", async () => {
  const { rig, root, add, child } = await rigWithCounters()
  const session = await rig.start()
  await add('c')
  const before = [child(session.id), child('c')]
  await Promise.all([session.reply(KEEP_ALIVE), add('c')])
  for (const actor of before) {
    expect(child(actor.id)).toBe(actor)
    expect(actor._parent).toBe(root())
    expect(actor.system).toBe(root().system)
  }
  expect(await rig.bide.actors({ owner: 'c' })).toMatchObject([{ id: 'root/c', parent: 'root', context: { count: 2 } }])
  expect(await rig.bide.history({ owner: 'c' })).toMatchObject([{ seq: 1 }, { seq: 2 }])
  expect(await rig.bide.charts()).toHaveProperty('counter')
})

test("an inspector sees each of a session's steps as it was, also after later ones", async () => {
  const { rig, seen } = await rigWithCounters()
  const session = await rig.start()
  seen.length = 0
  await session.reply(KEEP_ALIVE)
  await session.send('Go on.')
  const own = seen.filter(({ actorRef }) => actorRef.sessionId === `root/${session.id}`)
  const after = (type) => own.find((it) => it.type === '@xstate.snapshot' && it.event.type === type).snapshot
  expect(after('text').matches({ status: 'working' })).toBe(true)
  expect(after('text').context).toMatchObject({ turn: { number: 1 }, wait: null })
  expect(after('turn.ended').matches({ status: { idle: 'held' } })).toBe(true)
  expect(after('turn.ended').context).toMatchObject({ turn: null, turns: 1 })
  expect(own.some(({ type, event }) => type === '@xstate.microstep' && event.type === 'verdict.hold')).toBe(true)
  expect(seen.map(({ actorRef }) => actorRef.sessionId)).toContain(`root/${session.id}/hold`)
})

test('the one stepped longest ago makes room, and comes back from its record under the same path', async () => {
  const { root, add, child, seen } = await rigWithCounters()
  await Promise.all(Array.from({ length: MAX_LOADED }, (_, index) => add(`c${index}`)))
  await add('c0')
  await add('another')
  expect(Object.keys(root().getSnapshot().children)).toHaveLength(MAX_LOADED)
  expect([child('c0')?.id, child('c1')]).toEqual(['c0', undefined])
  expect([await add('c1'), child('c1').sessionId]).toEqual([2, 'root/c1'])
  expect(seen.filter(({ type, actorRef }) => type === '@xstate.actor' && actorRef.id === 'c1')).toHaveLength(1)
})

test('one that throws is restored from its last commit 3 times a minute, and the root and the others run on', async () => {
  const { rig, faults, root, add, child } = await rigWithCounters()
  await Promise.all([add('faulty'), add('healthy')])
  const healthy = child('healthy')
  faults.throwsLeft = 3
  expect(await add('faulty')).toBe(2)
  faults.throwsLeft = 1
  await expect(add('faulty')).rejects.toThrow('A fault.')
  expect([root().getSnapshot().value, child('faulty')]).toEqual(['supervising', undefined])
  expect(child('healthy')).toBe(healthy)
  await rig.clock.advance(MINUTE)
  faults.throwsLeft = 1
  expect(await add('faulty')).toBe(3)
})

test('a step whose commit fails has no effect, is not shown, and is not in the next one', async () => {
  const { rig, performed, seen, add, child } = await rigWithCounters()
  await add('c')
  const shown = () => seen.filter(({ actorRef }) => actorRef.id === 'c').length
  await rig.bide.settled()
  const before = shown()
  rig.disk.isFull = true
  await expect(add('c')).rejects.toMatchObject({ code: 'store_failed' })
  await rig.bide.settled()
  expect([shown(), performed, child('c')]).toEqual([before, [[1, false]], undefined])
  rig.disk.isFull = false
  expect(await add('c')).toBe(2)
  expect(shown()).toBeGreaterThan(before)
})

test('a session that refuses an event is dropped, and goes on from its last commit', async () => {
  const { rig, child } = await rigWithCounters()
  const session = await rig.start()
  const before = await rig.bide.history({ owner: session.id })
  await expect(rig.bide.keepWaiting({ session: session.id })).rejects.toMatchObject({ code: 'refused' })
  expect([child(session.id), await rig.bide.history({ owner: session.id })]).toEqual([undefined, before])
  expect((await session.reply(KEEP_ALIVE)).status).toBe('held')
})

test('a client that changes a view changes nothing in the warm session', async () => {
  const rig = await scriptedRig()
  const session = await rig.start()
  rig.bide.subscribe((event) => event.type === 'session' && event.session.cards.push({ id: 'planted' } as never))
  await session.emit({ type: 'activity' })
  expect((await session.emit({ type: 'activity' })).cards).toEqual([])
})

test("a feature's deadline fires through a restart, and an actor that has ended leaves nothing behind", async () => {
  const { rig, performed, add, child } = await rigWithCounters()
  await add('c', { dueAt: rig.clock.now() + HOUR })
  await rig.bide.settled()
  await rig.restart(HOUR - 1)
  expect(performed).toEqual([[1, false]])
  await rig.clock.advance(1)
  expect([performed.at(-1), child('c')]).toEqual([['rang', false], undefined])
  for (const table of ['counter', 'step', 'due', 'outbox']) expect(rig.core.store.count([table])).toBe(0)
})

test("a feature's effects that a crash cut short run again, in order, once", async () => {
  const { rig, faults, performed, add } = await rigWithCounters()
  faults.hangs = true
  await add('c')
  await add('c')
  faults.hangs = false
  await rig.restart()
  await rig.restart()
  expect(performed).toEqual([
    [1, false],
    [1, true],
    [2, true],
  ])
})

test("a feature's record that its chart cannot take is set aside at the start", async () => {
  const { rig, add } = await rigWithCounters()
  await Promise.all([add('damaged'), add('healthy')])
  const key = ['counter', 'damaged']
  await rig.core.store.commit([{ key, value: rig.core.store.get(key).replace('counting', 'dozing') }])
  await rig.restart()
  expect((await rig.bide.status()).problems).toEqual([expect.stringContaining('counter/damaged is damaged')])
  expect((await rig.bide.actors()).map(({ id }) => id)).toEqual(['root', 'root/healthy'])
})

test('a burst lets the event loop turn, and keeps the order of each actor', async () => {
  const queue = new Queue(new ManualClock(), new Work())
  const done = []
  const ids = Array.from({ length: 1000 }, (_, number) => String(number))
  const jobs = [1, 2].flatMap((nth) => ids.map((id) => queue.enqueue(id, async () => done.push(`${id}:${nth}`))))
  const doneAtFirstTurn = await new Promise((resolve) => setImmediate(() => resolve(done.length)))
  await Promise.all(jobs)
  expect(doneAtFirstTurn).toBeLessThan(done.length / 2)
  expect(done).toHaveLength(2000)
  expect(ids.every((id) => done.indexOf(`${id}:1`) < done.indexOf(`${id}:2`))).toBe(true)
})
