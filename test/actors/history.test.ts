import fc from 'fast-check'
import { expect, test } from 'vitest'
import { CHECKPOINT_EVERY, KEPT_STEPS } from '../../src/actors/host/history.js'
import { applyPatch, joinPatches, patchBetween } from '../../src/actors/store/patch.js'
import { asksPermission, HOUR, jobStarts, KEEP_ALIVE, MINUTE, scriptedRig } from '../support/scripted-rig.js'

const DAY = 24 * HOUR
const times = (count, event) => Array.from({ length: count }, () => event)

async function allSteps(bide, owner) {
  const steps = []
  for (let page; (page = await bide.history({ owner, limit: 70, before: steps[0]?.seq })).length > 0;)
    steps.unshift(...page)
  return steps
}

test('a patch, and two that are joined, take any JSON to any other', () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(null, 0, 1, '', 'a', true),
      fc.array(tie('value'), { maxLength: 2 }),
      fc.dictionary(fc.constantFrom('a', 'b'), tie('value'), { noNullPrototype: true }),
    ),
  }))
  const property = fc.property(value, value, value, (first, second, third) => {
    const [one, two] = [patchBetween(first, second), patchBetween(second, third)]
    expect(one === undefined ? first : applyPatch(first, one)).toEqual(second)
    if (two !== undefined) expect(applyPatch(first, joinPatches(one, two))).toEqual(third)
  })
  fc.assert(property, { seed: 15, numRuns: 2000 })
})

test('each step reads back as it was shown, through checkpoints, restarts and changes of settings', async () => {
  const rig = await scriptedRig()
  const shown = []
  const watch = () => rig.bide.watchSteps((step) => shown.splice(step.run ? -1 : Infinity, 1, step))
  watch()
  const session = await rig.start()
  for (let turn = 0; turn < 14; turn += 1) {
    await session.emit(jobStarts(`j${turn}`), { type: 'text', text: 'x'.repeat(turn * 100 + 1) }, asksPermission('r'))
    await rig.bide.approve({ session: session.id })
    for (let beat = 0; beat < 3; beat += 1)
      await rig.clock.advance(beat * 1000).then(() => session.emit({ type: 'activity' }))
    await rig.bide.configure({ set: { waitingPeriodMinutes: 30 + (turn % 3), notifyCommand: 'secret' } })
    await session.reply(KEEP_ALIVE)
    await session.emit({ type: 'activity' }, { type: 'activity' })
    if (turn % 5 === 4) await rig.restart(MINUTE).then(watch)
    await session.send('Go on.')
  }
  expect(shown.length).toBeGreaterThan(CHECKPOINT_EVERY + 10)
  expect(await allSteps(rig.bide, session.id)).toEqual(shown)
  const settings = shown.filter(({ event }) => event.type === 'turn.ended').map((step) => step.settings)
  expect(settings.slice(0, 3)).toEqual([{}, { waitingPeriodMinutes: 31 }, { waitingPeriodMinutes: 32 }])
})

test('a run of activity is one step, and pushes no decision out', async () => {
  const rig = await scriptedRig()
  const session = await rig.start()
  await session.reply(KEEP_ALIVE)
  const since = rig.clock.now()
  await session.emit(...times(599, { type: 'activity' }))
  await rig.clock.advance(MINUTE)
  const { hold } = await session.emit({ type: 'activity' })
  expect((await rig.bide.history({ owner: session.id })).slice(-2)).toMatchObject([
    { rule: 'keep-alive' },
    { at: since + MINUTE, run: { count: 600, since }, actors: [{}, { context: { dueAt: hold.dueAt } }] },
  ])
})

test('history is bounded, and all that is kept can be read', async () => {
  const rig = await scriptedRig()
  const session = await rig.start()
  await session.emit(...times(750, { type: 'usage', tokens: 1 }))
  const steps = await allSteps(rig.bide, session.id)
  expect(steps).toHaveLength(rig.core.store.count(['step', session.id]))
  expect(steps.length).toBeGreaterThanOrEqual(KEPT_STEPS)
  expect(steps.length).toBeLessThanOrEqual(KEPT_STEPS + CHECKPOINT_EVERY)
  expect(steps.at(-2).actors[0].context).toMatchObject({ usage: { tokens: 749 } })
})

test('archiving packs the steps, which read as before and still make way for new ones', async () => {
  const rig = await scriptedRig()
  const shown = []
  rig.bide.watchSteps((step) => shown.push(step))
  const session = await rig.start()
  for (const count of [230, 30, 400]) {
    await session.emit(...times(count, { type: 'usage', tokens: 1 }))
    await rig.bide.archive({ session: session.id })
    const steps = await allSteps(rig.bide, session.id)
    expect(steps).toEqual(shown.slice(shown.length > KEPT_STEPS + CHECKPOINT_EVERY ? CHECKPOINT_EVERY : 0))
    expect(rig.core.store.count(['step', session.id])).toBeLessThan(10)
    await session.send('Again.')
  }
})

test('a week after it was archived, a session keeps its transcript and only the steps that decided', async () => {
  const rig = await scriptedRig()
  const session = await rig.start()
  await session.reply(KEEP_ALIVE)
  const view = await rig.bide.archive({ session: session.id })
  const [steps, rows] = [await allSteps(rig.bide, session.id), await session.rows()]
  await rig.restart(7 * DAY - 1)
  expect(await allSteps(rig.bide, session.id)).toEqual(steps)
  await rig.clock.advance(1)
  const decided = steps.filter(({ rule }) => rule)
  expect(decided.map(({ rule }) => rule)).toEqual(['keep-alive', 'user-archive'])
  expect([await allSteps(rig.bide, session.id), await session.rows(), await session.view()]).toEqual([
    decided,
    rows,
    view,
  ])
  expect(rig.core.store.count(['due'])).toBe(0)
  await session.send('Again.')
  expect((await allSteps(rig.bide, session.id)).slice(0, 3)).toMatchObject([...decided, { event: { text: 'Again.' } }])
})
