import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { scenarioFile } from '../../inspector/scenario/scenario-file.js'
import { statePath } from '../../inspector/chart/state-value.js'
import type { Params } from '../../src/actors/contract/params.js'
import { simulate, type ScriptedAgent } from '../../src/testing/index.js'
import { KEEP_ALIVE } from '../support/cheap-bide.js'
import { scriptedSite, type ScriptedSite } from '../support/scripted-site.js'

const MINUTE = 60_000
const session = 'story'

type Act = (agent: ScriptedAgent, site: ScriptedSite) => Promise<unknown>

const reply =
  (text: string): Act =>
  (agent) =>
    agent.reply(text)
const emit =
  (...events: Parameters<ScriptedAgent['emit']>): Act =>
  (agent) =>
    agent.emit(...events)
const pass =
  (ms: number): Act =>
  (_, { clock }) =>
    clock.advance(ms)
const send =
  (text: string): Act =>
  (_, { supervisor }) =>
    supervisor.send({ session, text })
const user =
  (action: 'keepWaiting' | 'checkIn' | 'dismiss' | 'approve' | 'interrupt' | 'stop'): Act =>
  (_, { supervisor }) =>
    supervisor[action]({ session })
const job = emit(
  { type: 'tool.started', id: 't', name: 'Shell', summary: 'make' },
  { type: 'job.started', job: { id: 'j', description: 'make', kind: 'command' } },
  { type: 'tool.ended', id: 't' },
)

/** Plays the acts, then replays the saved file. Gives the statuses of both, without repeats. */
async function playAndReplay(acts: Act[], settings: Params<'create'>['settings'] = {}) {
  const site = await scriptedSite({ capabilities: { inputDuringTurn: true } })
  const agent = await site.start(session, { settings })
  const real = ['running']
  for (const act of acts) {
    await act(agent, site)
    await site.supervisor.settled()
    const { status, state, hold, inbox } = await site.supervisor.get({ session })
    const [step] = await site.supervisor.history({ owner: session, limit: 1 })
    expect(statePath(step?.actors[0]?.value), 'the inspector names the state as the view does').toBe(state)
    real.push([status, hold?.kind, inbox?.reason].filter(Boolean).join(' '))
  }
  const { text: file } = await scenarioFile(
    site.supervisor,
    session,
    await site.supervisor.history({ owner: session, limit: 500 }),
  )
  const replayed = (await simulate(parse(file))).map(({ status, hold, inbox }) =>
    [status, hold, inbox].filter(Boolean).join(' '),
  )
  const changes = (all: string[]): string[] => all.filter((each, at) => each !== all[at - 1])
  return { file, real: changes(real), replayed: changes(replayed) }
}

const STORIES: Record<string, Act[]> = {
  'check-ins and a time-out': [
    job,
    reply('The build is started.'),
    ...[1, 2, 3].flatMap(() => [pass(30 * MINUTE), reply('[[BIDE_FINAL]]')]),
    pass(30 * MINUTE),
    user('keepWaiting'),
    pass(MINUTE),
    emit({ type: 'job.ended', id: 'j', how: 'exited with code 0' }),
    pass(5000),
    reply('It built.'),
    user('dismiss'),
  ],
  'a probe, and a deadline missed while Bide was down': [
    reply('Standing by for the deploy notification.'),
    pass(2000),
    reply(KEEP_ALIVE),
    (_, site) => site.restart(45 * MINUTE),
    reply('Which region is next?'),
    user('stop'),
  ],
  'a permission, a message within the turn, and failures': [
    emit({ type: 'request.opened', request: { id: 'r', kind: 'permission', text: 'make' } }),
    user('approve'),
    send('And the docs.'),
    reply('Both are done.'),
    send('Now the tests.'),
    (agent, { clock }) =>
      agent.emit({ type: 'failed', failure: { kind: 'rate_limit', message: 'Limit.', resetAt: clock.now() + MINUTE } }),
    pass(2 * MINUTE),
    emit({ type: 'failed', failure: { kind: 'other', message: 'No.' } }),
    send('Again.'),
    user('interrupt'),
  ],
  'settings that are changed for all sessions on the way': [
    reply(KEEP_ALIVE),
    pass(30 * MINUTE),
    reply(KEEP_ALIVE),
    (_, { supervisor }) => supervisor.configure({ set: { waitingPeriodMinutes: 45 } }),
    pass(30 * MINUTE),
    reply(KEEP_ALIVE),
    pass(40 * MINUTE),
    (_, { supervisor }) => supervisor.configure({ unset: ['waitingPeriodMinutes'] }),
    pass(5 * MINUTE),
    (_, { supervisor }) => supervisor.configure({ set: { waitingPeriodMinutes: 200 } }),
    reply('Done.'),
  ],
  'an hour of steady activity': [
    ...Array.from({ length: 12 }, () => [pass(5 * MINUTE), emit({ type: 'activity' })]).flat(),
    reply('Done.'),
  ],
  'a lost end of turn, and a wake of its own': [
    emit({ type: 'text', text: KEEP_ALIVE, final: true }),
    pass(MINUTE),
    emit({ type: 'turn.started' }),
    pass(30 * MINUTE),
    reply('Done.'),
  ],
  'a request in the middle of a long reply': [
    reply(
      `${'A line: "x" #1.\n\n'.repeat(900)}Please approve the migration first.\n\n${'More.\n\n'.repeat(900)}${KEEP_ALIVE}`,
    ),
  ],
}

test.each(Object.entries(STORIES))('a saved history replays to the same statuses: %s', async (_, acts) => {
  const { real, replayed } = await playAndReplay(acts, { autoNudgeEnabled: true })
  expect(replayed).toEqual(real)
})

test('a session whose time runs fast replays at its own pace', async () => {
  const { real, replayed } = await playAndReplay([reply(KEEP_ALIVE), pass(15_000), reply('Done.')], { timeScale: 120 })
  expect(real).toContain('nudged')
  expect(replayed).toEqual(real)
})

test('the file says what it cannot replay, and holds no command from the settings', async () => {
  const chatter = emit(...Array.from({ length: 500 }, () => ({ type: 'usage' as const, tokens: 1 })))
  const snooze: Act = (_, { supervisor, clock }) => supervisor.snooze({ session, until: clock.now() + MINUTE })
  const acts = [chatter, reply('Done.'), send('Once more.'), reply('Which one?'), snooze]
  const { file, replayed } = await playAndReplay(acts, { fullCheckCommand: 'make private' })
  expect(file).toContain('Not replayed: the start of its history')
  expect(file).toContain('Not replayed: a snooze')
  expect(file).not.toContain('private')
  expect(replayed).toEqual(['running', 'surfaced question'])
})
