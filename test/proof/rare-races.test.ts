import { expect, test } from 'vitest'
import { type Scenario, simulate } from '../../src/testing/index.js'
import { REPLIES } from '../../src/testing/exploration/turn-endings.js'

const MOMENTS = Array.from({ length: 14 }, (_, index) => index + 1)

/** Races that are too rare for a short random run to meet. The last step crashes at each of its moments in turn. */
const RACES: Record<string, Scenario['steps']> = {
  'a stop that meets the restart of a dead engine': [
    { send: 'Go on.', together: true },
    { engine: 'exit', together: true },
    { user: 'stop' },
  ],
  'a takeover that closes an engine with a message unread': [
    { engine: 'deaf' },
    { agent: 'My part is done.' },
    { reply: REPLIES.finished },
    { user: 'takeover' },
  ],
  'a rate limit between turns, while a time-out awaits its check-in': [
    { send: 'Go on.' },
    { reply: REPLIES.nothing },
    { advance: '30m' },
    { fail: 'rate_limit', resetIn: '5h' },
    { advance: '1h' },
  ],
  'a wake that waits behind an unread one, and then behind a probe': [
    { schedule: '1h' },
    { engine: 'deaf' },
    { advance: '150m' },
    { engine: 'listen' },
    { reply: REPLIES.waiting },
    { advance: '2s' },
    { reply: REPLIES.keepAlive },
  ],
  'a failed turn behind a probe that was never read': [
    { engine: 'deaf' },
    { reply: REPLIES.waiting },
    { advance: '4h' },
    { send: 'Go on.' },
    { fail: 'rate_limit', resetIn: '9h' },
    { reply: 'ignore' },
  ],
  'a sleep past the limit of a silent turn that is kept waiting': [
    { send: 'Go on.' },
    { advance: '1h' },
    { user: 'keep_waiting' },
    { sleep: '25h' },
  ],
}

test.each(Object.entries(RACES))('the promises hold through a crash at any moment of %s', async (_, steps) => {
  const scenarios = MOMENTS.map((crashAt) => ({ steps: steps.with(-1, { ...steps.at(-1), crashAt }) }))
  expect((await simulate(scenarios)).filter(({ broken }) => broken)).toEqual([])
})
