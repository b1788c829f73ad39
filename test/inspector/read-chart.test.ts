import { beforeEach, expect, test } from 'vitest'
import { activeStates, type Chart, readCharts, takenIn } from '../../inspector/chart/read-chart.js'
import { statePath } from '../../inspector/chart/state-value.js'
import { scriptedRig } from '../support/scripted-rig.js'

let charts: Chart[]
let status: Chart
beforeEach(async () => {
  charts = readCharts((await (await scriptedRig()).bide.charts()).session!)
  status = charts.find(({ root }) => root.key === 'status')!
})
const lit = (value) => activeStates(status.root, value).map(({ key }) => key)

test('every state and guard of a session is drawn with its description', () => {
  const states = charts.flatMap((chart) => [...chart.states.values()])
  const guarded = states.flatMap(({ transitions }) => transitions).filter(({ guard }) => guard)
  expect(guarded).not.toEqual([])
  expect(guarded.filter(({ condition }) => !condition)).toEqual([])
  expect(states.filter(({ description }) => !description)).toEqual([])
})

test('both regions of a parallel state are lit', () => {
  expect(lit({ working: { cause: 'running', turn: 'open' } })).toEqual(['working', 'cause', 'running', 'turn', 'open'])
})

test.each([
  ['held', 'held', ['idle', 'held']],
  [{ nudged: 'second' }, 'nudged.second', ['working', 'cause', 'nudged', 'second']],
  [{ surfaced: 'blocked' }, 'surfaced.blocked', ['idle', 'surfaced']],
  ['resuming', 'resuming', []],
])('a step of format 1 in %j keeps its name, and lights the states that are left', (value, name, states) => {
  expect(statePath({ status: value, waitTool: 'idle', countdown: 'idle' })).toBe(name)
  expect(lit(value)).toEqual(states)
})

test("a transition of format 1 is not mistaken for the one that has its place in today's chart", () => {
  const move = { actor: 'root/a', source: 'held', event: '', index: 0 }
  expect(takenIn(status, [{ ...move, targets: ['surfaced'] }])).toHaveLength(1)
  expect(takenIn(status, [{ ...move, targets: ['resuming'] }])).toEqual([])
})
