import { expect, test } from 'vitest'
import { explore, simulate } from '../../src/testing/index.js'

const neverNudged = { 'no check-in': ({ status }) => status !== 'nudged' }

test('a seed plays the same steps, and another seed plays others', async () => {
  const [first, again, other] = await Promise.all([1, 1, 2].map((seed) => explore({ seed, steps: 60 })))
  expect(first).toMatchObject({ failure: null, broken: null, steps: 60 })
  expect(again).toEqual(first)
  expect(other.events).not.toBe(first.events)
})

test('a broken invariant gives a scenario that replays it, from which no step can go', async () => {
  const invariants = { 'no permission': ({ inbox }) => inbox?.reason !== 'permission' }
  const { failure, broken } = await explore({ seed: 3, invariants })
  expect(broken).toBe('no permission: This invariant does not hold.')
  expect(failure.sessions).toHaveLength(1)
  expect((await simulate(failure, { invariants })).at(-1).broken).toEqual([broken])
  for (const index of failure.steps.keys()) {
    const lines = await simulate({ ...failure, steps: failure.steps.toSpliced(index, 1) }, { invariants })
    expect(lines.filter((line) => line.broken)).toEqual([])
  }
})

test("the host's settings decide what can happen, and stay in the failure", async () => {
  const settings = { autoNudgeEnabled: true, waitingPeriodMinutes: 5 }
  const { failure } = await explore({ seed: 1, settings, invariants: neverNudged })
  expect(failure.settings).toEqual(settings)
  expect((await simulate(failure)).at(-1).status).toBe('nudged')

  const neverProbed = { 'no probe': ({ status }) => status !== 'probing' }
  const off = await explore({
    seed: 1,
    steps: 250,
    settings: { waitingDetectorEnabled: false },
    invariants: neverProbed,
  })
  expect(off.failure).toBeNull()
})

test("a failure that needs the host's gate replays without the host", async () => {
  const gate = () => Promise.reject(new Error('the tracker is down'))
  const invariants = { 'the gate works': (session) => !JSON.stringify(session).includes('the tracker is down') }
  const { failure } = await explore({ seed: 1, gate, invariants })
  expect(failure.gateSaid).toContainEqual({ error: 'the tracker is down' })
  expect((await simulate(failure, { invariants })).at(-1).broken).toHaveLength(1)
})

test('an invariant that throws is broken', async () => {
  const { broken } = await explore({ steps: 5, invariants: { careless: ({ hold }) => hold.dueAt > 0 } })
  expect(broken).toMatch(/^careless: This invariant threw/)
})

test.each([
  [{ steps: 0 }, /steps/],
  [{ seed: 1.5 }, /seed/],
  [{ invariants: { odd: true } }, /odd must be a function/],
  [{ settings: { waitingPeriodMinutes: 2 } }, /waitingPeriodMinutes/],
])('%j is refused', async (options, cause) => {
  await expect(explore(options)).rejects.toThrow(cause)
})
