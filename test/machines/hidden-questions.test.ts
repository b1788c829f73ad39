import { describe, expect, test } from 'vitest'
import type { EngineEvent, Question } from '../../src/actors/contract/engine.js'
import { asksPermission, HOUR, jobEnds, jobStarts, KEEP_ALIVE, MINUTE, scriptedRig } from '../support/scripted-rig.js'

const QUESTION = 'Should I drop the old table or keep it?'
const whole = (text: string): EngineEvent[] => [{ type: 'text', text }, { type: 'reply.ended' }]
const TOOL = { type: 'tool.started', id: 't', name: 'Shell', summary: 'git commit' } as const
const WORK: EngineEvent[] = [TOOL, { type: 'tool.ended', id: 't' }]
const asks = (questions: Question[] = []) =>
  ({ type: 'request.opened', request: { id: 'q', kind: 'question', text: QUESTION, questions } }) as const
const READS_IN_TURN = { script: { capabilities: { inputDuringTurn: true } } }

describe('a turn with several whole replies', () => {
  test.each([
    ['said to be whole', whole(QUESTION), 'Committed.'],
    ['marked as final', [{ type: 'text', text: QUESTION, final: true }], 'Committed.'],
    ['followed by a wait', whole(QUESTION), KEEP_ALIVE],
    ['followed by an offer', whole(QUESTION), 'Committed. Want me to push too?'],
    ['followed by a final marker', whole(QUESTION), '[[BIDE_FINAL]]'],
    ['followed by an open fence', whole(QUESTION), 'Committed:\n```\nabc'],
  ] as [string, EngineEvent[], string][])('surfaces a question that is %s', async (_, earlier, last) => {
    const session = await (await scriptedRig()).start()
    await session.emit(...earlier, ...WORK)
    const { inbox } = await session.reply(last)
    expect(inbox).toMatchObject({ reason: 'question', detail: null, text: expect.stringContaining(QUESTION) })
  })

  test('takes no account of what the agent says on its way to a tool call', async () => {
    const session = await (await scriptedRig()).start()
    await session.emit({ type: 'text', text: QUESTION }, ...WORK)
    expect((await session.reply('Committed.')).inbox).toMatchObject({ reason: 'finished', text: 'Committed.' })
  })

  test('is finished once the user has answered', async () => {
    const session = await (await scriptedRig(READS_IN_TURN)).start()
    await session.emit(...whole(QUESTION))
    await session.send('Keep it.')
    expect((await session.reply('Kept.')).inbox).toMatchObject({ reason: 'finished', text: 'Kept.' })
  })

  test('is held on an earlier wait, unless its job has ended', async () => {
    const rig = await scriptedRig()
    const [waiting, done] = [await rig.start(), await rig.start()]
    await waiting.emit(...whole(KEEP_ALIVE), ...WORK)
    expect(await waiting.reply('Committed.')).toMatchObject({ hold: { kind: 'keep_alive' }, inbox: null })
    await done.emit(jobStarts(), ...whole(KEEP_ALIVE), jobEnds())
    expect((await done.reply('Committed.')).inbox?.reason).toBe('finished')
  })

  test('shows the question beside a failure, and does not wait that out', async () => {
    const rig = await scriptedRig()
    const session = await rig.start()
    const failure = { kind: 'rate_limit', message: 'Slow down.', resetAt: rig.clock.now() + HOUR } as const
    const { inbox } = await session.emit(...whole(QUESTION), { type: 'failed', failure })
    expect(inbox).toMatchObject({ reason: 'error', text: expect.stringMatching(/^Slow down.*old table/s) })
  })
})

test.each([
  ['Here it is.\n<proposed_plan>\n1. Split the table.\n</proposed_plan>', 'plan'],
  ['Here it is. <proposed_plan>Split the table.</proposed_plan>', 'plan'],
  ['I fixed how `<proposed_plan>` is parsed.', null],
])('the reply %j has the detail %s', async (text, detail) => {
  const session = await (await scriptedRig()).start({ permissions: 'allow' })
  expect((await session.reply(text)).inbox).toMatchObject({ reason: detail ? 'question' : 'finished', detail })
})

test("a goal holds the session also after a turn of the user's", async () => {
  const session = await (await scriptedRig()).start()
  await session.emit(jobStarts('goal', { kind: 'goal' }))
  await session.reply('Fixed 3 of the 10 failing tests.')
  await session.send('Mind the style.')
  expect(await session.reply('Fixed 5 of them.')).toMatchObject({ status: 'held', inbox: null })
})

test.for([
  ['allow', []],
  ['deny', [false]],
] as const)('a permission that its engine flags, under %s, gets the answers %j', async ([permissions, answers]) => {
  const session = await (await scriptedRig()).start({ permissions })
  await session.emit({
    type: 'request.opened',
    request: { id: 'p', kind: 'permission', text: 'rm', warning: 'Risky.' },
  })
  expect(session.agent.answers.map(({ answer }) => answer.allowed)).toEqual(answers)
})

describe('a snoozed permission', () => {
  async function snoozed() {
    const rig = await scriptedRig()
    const session = await rig.start()
    await session.emit(asksPermission('p'))
    await rig.bide.snooze({ session: session.id, until: rig.clock.now() + HOUR })
    return { rig, session }
  }

  test('lets a question pass it, and comes back at its own time', async () => {
    const { rig, session } = await snoozed()
    expect((await session.emit(asks())).inbox).toMatchObject({ reason: 'question', text: QUESTION })
    expect(rig.notified.map(({ about }) => about)).toEqual(['permission', 'question'])
    expect((await session.send('Keep it.')).inbox).toBeNull()
    await rig.clock.advance(HOUR)
    expect((await session.view()).inbox?.reason).toBe('permission')
  })

  test('wakes when a reply asks behind it', async () => {
    const { session } = await snoozed()
    expect((await session.reply(QUESTION)).inbox).not.toBeNull()
  })
})

test('an engine that dies with a question open gets no turn until that is answered', async () => {
  const rig = await scriptedRig()
  const session = await rig.start()
  await session.emit(asks(), { type: 'process.exited', message: 'It ended while Bide was not running.' })
  await rig.clock.advance(HOUR)
  expect((await session.view()).inbox).toMatchObject({ reason: 'question', text: QUESTION })
  expect(session.heard()).toEqual(['Build it.'])
  await session.send('Keep it.')
  expect(session.heard()).toEqual(['Build it.', 'Keep it.'])
})

test.each([
  ['throws', () => Promise.reject(new Error('CI is down')), 'CI is down'],
  ['is too slow', () => new Promise<string>(() => {}), 'no answer in 10 s'],
])('a gate that %s raises a card', async (_, fail, cause) => {
  let asked = (): void => {}
  const wasAsked = new Promise<void>((resolve) => (asked = resolve))
  const rig = await scriptedRig({ gate: () => (asked(), fail()) })
  const session = await rig.start()
  const replied = session.reply('All tests pass.')
  await wasAsked
  if (cause.startsWith('no answer')) await rig.clock.advance(12_000)
  expect((await replied).cards).toMatchObject([{ text: expect.stringContaining(cause) }])
})

test('a reply fills one field of a form, and a value that does not fit is refused', async () => {
  const rig = await scriptedRig()
  const session = await rig.start()
  await session.emit(
    asks([
      { id: 'replicas', text: 'How many?', choices: [], expects: 'integer', optional: true },
      { id: 'region', text: 'Where?', choices: [{ label: 'Europe', description: 'eu' }], expects: 'choice' },
    ]),
  )
  await expect(session.send('Mars')).rejects.toThrow('"region" takes one of Europe')
  const answers = { region: 'eu', replicas: 'few' }
  await expect(rig.bide.answer({ session: session.id, answers })).rejects.toThrow('a whole number')
  await session.send('europe')
  expect(session.agent.answers.map(({ answer }) => answer.answers)).toEqual([{ region: 'europe' }])
})

test('a check-in on a turn that stalled in a command says that it cannot be read yet', async () => {
  const rig = await scriptedRig(READS_IN_TURN)
  const session = await rig.start()
  await session.emit(TOOL)
  await rig.clock.advance(121 * MINUTE)
  const { inbox, choices } = await rig.bide.checkIn({ session: session.id })
  expect(inbox?.text).toMatch(/cannot read your check-in yet.*git commit.*Interrupt/)
  expect(choices.map(({ action }) => action)).toContain('interrupt')
  expect((await session.emit({ type: 'tool.ended', id: 't' })).inbox).toBeNull()
})
