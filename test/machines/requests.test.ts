import { expect, test } from 'vitest'
import { asksPermission, jobStarts, KEEP_ALIVE, HOUR, scriptedRig } from '../support/scripted-rig.js'

const question = {
  id: 'q',
  kind: 'question',
  text: 'Which database?',
  questions: [{ id: 'db', text: 'Which database?', choices: [] }],
} as const
const asks = (request) => ({ type: 'request.opened', request }) as const

test('requests queue, and each is answered by its id', async () => {
  const rig = await scriptedRig()
  const session = await rig.start()
  expect((await session.emit(asksPermission('a'), asksPermission('b'))).inbox?.text).toBe('rm a')
  await rig.bide.deny({ session: session.id, request: 'b' })
  await rig.bide.approve({ session: session.id })
  expect(await session.view()).toMatchObject({ status: 'running', inbox: null })
  expect(session.agent.answers.map(({ request, answer }) => [request.id, answer.allowed])).toEqual([
    ['b', false],
    ['a', true],
  ])
})

test.each(['allow', 'deny'] as const)(
  '%s answers a permission, and neither a question nor a plan',
  async (permissions) => {
    const session = await (await scriptedRig()).start({ permissions })
    const view = await session.emit(
      asksPermission('a'),
      asks({ id: 'p', kind: 'plan', text: 'The plan' }),
      asks(question),
    )
    expect(session.agent.answers.map(({ answer }) => answer.allowed)).toEqual([permissions === 'allow'])
    expect(view).toMatchObject({ inbox: { reason: 'question', detail: 'plan' }, requests: [{ id: 'p' }, { id: 'q' }] })
  },
)

test('a message answers a question, which cannot be approved, and denies a permission with its text', async () => {
  const rig = await scriptedRig()
  const session = await rig.start()
  await session.emit(asks(question), asksPermission('a'))
  await expect(rig.bide.approve({ session: session.id })).rejects.toMatchObject({ code: 'refused' })
  await session.send('Postgres')
  await session.send('Keep that file.')
  expect(session.agent.answers.map(({ answer }) => answer)).toEqual([
    { allowed: true, text: 'Postgres', answers: { db: 'Postgres' } },
    { allowed: false, text: 'Keep that file.' },
  ])
})

test('where a denial carries no text, the text follows as a message', async () => {
  const session = await (await scriptedRig({ script: { capabilities: { denialText: false } } })).start()
  await session.emit(asksPermission('a'))
  await session.send('Keep that file.')
  await session.reply('It was denied.')
  expect(session.heard()).toEqual(['Build it.', 'Keep that file.'])
})

test("a sub-agent's permission interrupts a hold, which starts its window afresh after the answer", async () => {
  const rig = await scriptedRig()
  const session = await rig.start()
  await session.emit(jobStarts())
  await session.reply(KEEP_ALIVE)
  expect((await session.emit(asksPermission('a'))).status).toBe('surfaced')
  await rig.clock.advance(2 * HOUR)
  const { hold } = await rig.bide.approve({ session: session.id })
  expect(hold).toMatchObject({ kind: 'keep_alive', dueAt: rig.clock.now() + HOUR / 2 })
})

test('a question whose turn is cut off stays in the inbox through all that follows', async () => {
  const session = await (await scriptedRig()).start()
  await session.emit(asks(question))
  await session.emit({ type: 'failed', failure: { kind: 'connection', message: 'Cut off.' } })
  expect(await session.reply(KEEP_ALIVE)).toMatchObject({
    status: 'surfaced',
    inbox: { reason: 'question', text: 'Which database?' },
  })
})

test('a stop that keeps the inbox leaves a plan that can still be approved', async () => {
  const rig = await scriptedRig()
  const session = await rig.start()
  await session.emit(asks({ id: 'p', kind: 'plan', text: 'The plan' }))
  expect((await rig.bide.stop({ session: session.id, keepInbox: true })).inbox?.detail).toBe('plan')
  expect(session.agent.isRunning).toBe(false)
  await rig.bide.approve({ session: session.id })
  expect(await session.view()).toMatchObject({ status: 'running', inbox: null })
  expect(session.heard()[1]).toMatch(/^Approved/)
})

test('a question that waited behind a permission is signalled when the engine dies', async () => {
  const rig = await scriptedRig()
  const session = await rig.start()
  await session.emit(asksPermission('a'), asks(question))
  const { inbox } = await session.emit({ type: 'process.exited', message: 'It crashed.' })
  expect(inbox).toMatchObject({ reason: 'question', text: 'Which database?' })
  expect(rig.notified.map(({ about }) => about)).toEqual(['permission', 'question'])
})

test('a question that was signalled is not signalled again when the engine dies', async () => {
  const rig = await scriptedRig()
  const session = await rig.start()
  await session.emit(asks(question), asksPermission('a'))
  const { inbox } = await session.emit({ type: 'process.exited', message: 'It crashed.' })
  expect(inbox).toMatchObject({ reason: 'question', text: 'Which database?' })
  expect(rig.notified.map(({ about }) => about)).toEqual(['question'])
})
