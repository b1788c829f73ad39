import { expect, test } from 'vitest'
import { simulate } from '../../src/testing/index.js'

test('a scenario gives one line a step, with what happened during it', async () => {
  const lines = await simulate({
    steps: [
      { send: 'Build it.' },
      { job: 'start' },
      { reply: 'It is compiling.' },
      { user: 'dismiss' },
      { restart: '10m' },
      { job: 'end' },
      { advance: '5s' },
    ],
  })
  expect(lines.slice(2)).toMatchObject([
    { step: 2, status: 'held', hold: 'background', dueIn: 1800, rule: 'background-job' },
    { refused: true },
    { dueIn: 1200, received: [], refused: false },
    { status: 'held' },
    { status: 'running', received: ['job_ended'] },
  ])
})

test.each([
  [{ steps: [{ advance: 'soon' }] }, /Scenario 0, step 0, advance: must be a duration/],
  [{ steps: [{ send: 'a', reply: 'b' }] }, /step 0: needs exactly one of/],
  [{ steps: [], settings: { maxWaitHours: 1 } }, /maxWaitHours is 1 in scenario 0; it must be from 6 to 168/],
])('a wrong scenario is refused by its place', async (scenario, message) => {
  await expect(simulate(scenario)).rejects.toThrow(message)
})
