import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { deferred } from '../../src/actors/host/work.js'
import type { Bide, BideEvent, Supervisor } from '../../src/index.js'
import { openDataFolder } from '../../src/io/store/open-data-folder.js'
import { openSupervisor } from '../../src/supervisor.js'
import { ManualClock, type Scenario, scriptedEngine, simulate, watchPromises } from '../../src/testing/index.js'
import { REPLIES } from '../../src/testing/exploration/turn-endings.js'
import { shrink } from '../../src/testing/exploration/shrink.js'

type Commit = Extract<BideEvent, { type: 'session' }>

/** A supervisor whose commits are falsified on their way to a subscriber. */
function lying(bide: Bide, falsify: (commit: Commit) => void): Bide {
  const subscribe: Bide['subscribe'] = (listener, options) =>
    bide.subscribe((event) => {
      const copy = structuredClone(event)
      if (copy.type === 'session') falsify(copy)
      listener(copy)
    }, options)
  return { ...bide, subscribe }
}

/** A probe, a hold, a restart, a check-in and a question. Gives the promises that the checker saw broken in commits. */
async function watchOneWait(falsify: (commit: Commit) => void): Promise<string[]> {
  const dataDir = await mkdtemp(join(tmpdir(), 'bide-checker-'))
  const clock = new ManualClock()
  const replies = [REPLIES.waiting, REPLIES.keepAlive, REPLIES.question]
  const engines = [scriptedEngine({ onMessage: (agent) => agent.reply(replies.shift() ?? '') })]
  const open = async (): Promise<Supervisor> =>
    (await openSupervisor({ dataDir, clock, engines, extensions: () => [] })).supervisor
  let bide = await open()
  onTestFinished(() => bide.close().then(() => rm(dataDir, { recursive: true })))
  const promises = watchPromises(lying(bide, falsify))
  const { id } = await bide.create()
  await bide.send({ session: id, text: 'Build it.' })
  await bide.settled()
  await clock.advance(60_000)
  await bide.close()
  bide = await open()
  await clock.advance(3_600_000)
  promises.follow(lying(bide, falsify))
  expect((await bide.get({ session: id })).inbox?.reason).toBe('question')
  return (await promises.check()).map(({ promise, text }) => `${promise}: ${text}`)
}

test('an honest supervisor breaks nothing, also in commits that the checker has to catch up on', async () => {
  expect(await watchOneWait(() => {})).toEqual([])
})

test('a catch-up that shows a commit which is on disk and not yet published breaks nothing', async () => {
  const dataDir = await mkdtemp(join(tmpdir(), 'bide-checker-'))
  const store = openDataFolder(dataDir)
  const commit = store.commit.bind(store)
  const engine = scriptedEngine({ onMessage: (agent) => agent.reply(REPLIES.question) })
  const options = { dataDir, store, clock: new ManualClock(), engines: [engine], extensions: () => [] }
  const { supervisor: bide } = await openSupervisor(options)
  onTestFinished(() => bide.close().then(() => rm(dataDir, { recursive: true })))
  const promises = watchPromises(bide)
  const { id } = await bide.create()
  expect(await promises.check()).toEqual([])
  promises.close()

  const [written, flushed] = [deferred(), deferred()]
  store.commit = async (writes) => {
    await commit(writes)
    if (!writes.some(({ key, value }) => key[0] === 'row' && value?.includes('"reply"'))) return
    written.resolve()
    await flushed.promise
  }
  await bide.send({ session: id, text: 'Build it.' })
  await written.promise
  promises.follow(bide)
  const checked = promises.check()
  setImmediate(flushed.resolve)
  expect(await checked).toEqual([])
})

test.each<[string, (commit: Commit) => void]>([
  ['P1: A question or request that nobody has acted on', ({ session }) => void (session.inbox = null)],
  ['P2: The session is held with no deadline', ({ session }) => void (session.next = [])],
  [
    'P3: One wait had a second probe',
    ({ rows }) => void rows.push(...rows.filter((row) => row.kind === 'decision' && row.outcome === 'probe')),
  ],
  ['P4: The accepted message', (commit) => void (commit.rows = commit.rows.filter(({ kind }) => kind !== 'message'))],
  ['P4: The stored session differs', ({ session }) => void (session.tokens += 1)],
  ['P5: A real answer is hidden', ({ rows }) => rows.forEach((row) => row.kind === 'reply' && (row.hidden = true))],
  ['P6: The hold shows a deadline', ({ session }) => void (session.hold && (session.hold.dueAt += 1))],
])('the checker reports "%s"', async (breach, falsify) => {
  expect(await watchOneWait(falsify)).toContainEqual(expect.stringContaining(breach))
})

test('a scenario shrinks to the sessions and steps that its outcome needs', async () => {
  const long: Scenario = {
    settings: { autoNudgeEnabled: true },
    sessions: [{ wakesItself: true }, { inputDuringTurn: true }],
    steps: [
      { send: 'Go on.' },
      { tool: 'call', session: 1, crashAt: 2 },
      { reply: REPLIES.nothing, session: 1, failAt: 9 },
      { reply: REPLIES.finished },
      { advance: '1h', session: 1 },
    ],
  }
  const isNudged = async (scenario: Scenario): Promise<boolean> => (await simulate(scenario)).some(({ nudge }) => nudge)
  expect(await shrink(long, isNudged)).toEqual({
    settings: { autoNudgeEnabled: true },
    sessions: [{}],
    steps: [{ reply: REPLIES.nothing }, { advance: '1h' }],
  })
})
