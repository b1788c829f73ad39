import { expect, test } from 'vitest'
import { scriptedEngine } from '../../src/testing/index.js'
import { HOUR, KEEP_ALIVE, MINUTE, scriptedRig } from '../support/scripted-rig.js'

const dies = { type: 'process.exited', message: 'It was killed.' } as const
const limited = (resetAt) =>
  ({ type: 'failed', failure: { kind: 'rate_limit', message: 'Slow down.', resetAt } }) as const

test('an engine that dies in a hold is resumed in silence, with the same deadline', async () => {
  const rig = await scriptedRig()
  const session = await rig.start()
  const { hold } = await session.reply(KEEP_ALIVE)
  await rig.clock.advance(MINUTE)
  expect((await session.emit(dies)).hold).toEqual(hold)
  expect([session.agent.isRunning, rig.notified]).toEqual([true, []])
})

test('an engine that dies in every turn surfaces its cause the third time', async () => {
  const rig = await scriptedRig({ script: { onMessage: (agent) => agent.emit(dies) } })
  const session = await rig.start()
  expect((await session.view()).inbox).toMatchObject({
    reason: 'error',
    text: expect.stringContaining('It was killed.'),
  })
  expect(session.heard()).toHaveLength(3)
})

test('a prompt whose engine could not start is kept, and goes first once it can', async () => {
  const engine = scriptedEngine()
  let isInstalled = false
  const start = (launch, report) =>
    isInstalled ? engine.start(launch, report) : Promise.reject(new Error('Install it.'))
  const session = await (await scriptedRig({ engines: [{ ...engine, start }] })).start()
  expect(await session.view()).toMatchObject({
    inbox: { reason: 'error', text: 'Install it.' },
    mailbox: [{ state: 'pending' }],
  })
  isInstalled = true
  await session.send('Try again.')
  await engine.agent(session.id).reply('Built.')
  await session.view()
  expect(engine.agent(session.id).received.map(({ text }) => text)).toEqual(['Build it.', 'Try again.'])
})

test('sessions that share a reset continue a few seconds apart, and a far reset surfaces', async () => {
  const rig = await scriptedRig()
  const resetAt = rig.clock.now() + HOUR
  const [first, second, far] = [await rig.start(), await rig.start(), await rig.start()]
  const dueAts = [(await first.emit(limited(resetAt))).hold?.dueAt, (await second.emit(limited(resetAt))).hold?.dueAt]
  expect(dueAts).toEqual([resetAt + MINUTE, resetAt + MINUTE + 3000])
  expect((await far.emit(limited(resetAt + 6 * HOUR))).inbox?.reason).toBe('error')
})

test('past the spend cap a session gets no automatic turn, until the user writes', async () => {
  const rig = await scriptedRig({ settings: { maxUnattendedUsd: 1 } })
  const session = await rig.start()
  await session.emit({ type: 'usage', costUsd: 0.75 })
  await session.reply(KEEP_ALIVE)
  await rig.clock.advance(30 * MINUTE)
  await session.emit({ type: 'usage', costUsd: 0.5 })
  expect(await session.reply(KEEP_ALIVE)).toMatchObject({
    inbox: { reason: 'error', text: expect.stringContaining('$1.25') },
    automaticCostUsd: 0.5,
  })
  await rig.clock.advance(48 * HOUR)
  expect(session.heard()).toHaveLength(2)
  await session.send('Go on.')
  expect((await session.reply(KEEP_ALIVE)).status).toBe('held')
})

test('an engine that ignores a cancel is closed', async () => {
  const engine = scriptedEngine()
  const start = async (launch, report) => ({ ...(await engine.start(launch, report)), interrupt: async () => {} })
  const rig = await scriptedRig({ engines: [{ ...engine, start }] })
  const session = await rig.start()
  await rig.bide.interrupt({ session: session.id })
  await rig.clock.advance(10_000)
  expect([(await session.view()).status, engine.agent(session.id).isRunning]).toEqual(['resting', false])
})

test('Stop does not wait behind a send that never returns, and `stopped` comes only after the close', async () => {
  const engine = scriptedEngine()
  let onSend, finishClose
  const sending = new Promise((resolve) => (onSend = resolve))
  const closed = new Promise((resolve) => (finishClose = resolve))
  const start = async (launch, report) => ({
    ...(await engine.start(launch, report)),
    send: () => new Promise(() => onSend()),
    close: () => closed,
  })
  const { bide, core } = await scriptedRig({ engines: [{ ...engine, start }] })
  const { id } = await bide.create({ prompt: 'Build it.' })
  await sending
  const stopping = new Promise((resolve) =>
    core.onCommit(({ view }) => view.state === 'stopping' && resolve(view.status)),
  )
  const stopped = bide.stop({ session: id })
  expect(await stopping).toBe('running')
  finishClose()
  expect((await stopped).status).toBe('stopped')
})

test('a failed login closes the engine, so that the next message starts one with the new login', async () => {
  const session = await (await scriptedRig()).start()
  await session.emit({ type: 'failed', failure: { kind: 'auth', message: 'Log in again.' } })
  expect(session.agent.isRunning).toBe(false)
  expect(await session.send('Go on.')).toMatchObject({ status: 'running', inbox: null })
  expect(session.heard()).toEqual(['Build it.', 'Go on.'])
})
