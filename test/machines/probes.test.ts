import { expect, test } from 'vitest'
import { asksPermission, KEEP_ALIVE, MINUTE, scriptedRig } from '../support/scripted-rig.js'

const UNCLEAR = 'Pushed. Standing by for the CI notification.'

async function probed(options = {}) {
  const rig = await scriptedRig(options)
  const session = await rig.start()
  await session.reply(UNCLEAR)
  await rig.clock.advance(2000)
  return { rig, session }
}

const hiddenTexts = (rows) => rows.filter((row) => row.hidden).map((row) => row.text)

test('a probe and its short answer stay in the transcript, hidden', async () => {
  const { rig, session } = await probed()
  expect((await session.reply(KEEP_ALIVE)).hold?.kind).toBe('keep_alive')
  expect(hiddenTexts(await session.rows())).toEqual([session.heard()[1], KEEP_ALIVE])
  expect(rig.notified).toEqual([])
})

test('a real answer to a probe is shown after the original, and a question in it is a demand', async () => {
  const { rig, session } = await probed()
  const { inbox } = await session.reply('CI is red. Shall I revert the push?')
  expect(inbox).toMatchObject({ reason: 'question', text: `${UNCLEAR}\n\nCI is red. Shall I revert the push?` })
  expect(hiddenTexts(await session.rows())).toHaveLength(1)
  expect(rig.notified.map(({ level }) => level)).toEqual(['demand'])
})

test('a short answer that comes after the backstop does not replace the reply', async () => {
  const { rig, session } = await probed()
  await rig.clock.advance(2 * MINUTE)
  expect(await session.reply('ignore')).toMatchObject({ status: 'surfaced', inbox: { text: UNCLEAR } })
  expect(rig.notified).toHaveLength(1)
})

test('a permission asked during a probe surfaces, and the probe goes on after it', async () => {
  const { rig, session } = await probed()
  expect((await session.emit(asksPermission('a'))).inbox?.reason).toBe('permission')
  await rig.clock.advance(10 * MINUTE)
  await rig.bide.approve({ session: session.id })
  await rig.clock.advance(MINUTE)
  expect((await session.view()).status).toBe('probing')
})

test("a user's message waits for a probe's answer, and then nothing surfaces between", async () => {
  const { rig, session } = await probed({ script: { capabilities: { inputDuringTurn: true } } })
  await session.send('Also tag it.')
  expect(session.heard()).toHaveLength(2)
  expect((await session.reply('ignore')).status).toBe('running')
  expect(session.heard()[2]).toBe('Also tag it.')
  expect(rig.notified).toEqual([])
})

test("a question in a glance card's summary is not held", async () => {
  const session = await (await scriptedRig()).start()
  const view = await session.reply('[[BIDE_CARD]]\nSummary: Which region should I use?\nAction: None\n[[/BIDE_CARD]]')
  expect(view.inbox).toMatchObject({ reason: 'question', text: 'Which region should I use?' })
})

test('the second opinion can veto a match or find a wait, and is never asked about a question or a keep-alive', async () => {
  const asked = []
  const secondOpinion = async ({ text }) => (asked.push(text), text === UNCLEAR ? 'finished' : 'waiting')
  const rig = await scriptedRig({ secondOpinion, settings: { secondOpinionEnabled: true } })
  const statuses = []
  for (const text of [UNCLEAR, 'The oven is on.', 'Which one?', KEEP_ALIVE])
    statuses.push((await (await rig.start()).reply(text)).status)
  expect(statuses).toEqual(['surfaced', 'probing', 'surfaced', 'held'])
  expect(asked).toEqual([UNCLEAR, 'The oven is on.'])
})

test("after 10 s of no second opinion the rules' verdict stands", async () => {
  let onAsked
  const asked = new Promise((resolve) => (onAsked = resolve))
  const rig = await scriptedRig({
    secondOpinion: () => new Promise(() => onAsked()),
    settings: { secondOpinionEnabled: true },
  })
  const replied = (await rig.start()).reply(UNCLEAR)
  await asked
  await rig.clock.advance(10_000)
  expect((await replied).status).toBe('probing')
})

test('the gate is not asked about a question, and one that throws advances nothing', async () => {
  const asked = []
  const gate = ({ text }) => {
    asked.push(text)
    throw new Error('broken')
  }
  const rig = await scriptedRig({ gate })
  await (await rig.start()).reply('Which one?')
  expect((await (await rig.start()).reply('Stage 1 is done.')).inbox?.reason).toBe('finished')
  expect(asked).toEqual(['Stage 1 is done.'])
})
