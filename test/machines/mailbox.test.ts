import { expect, test } from 'vitest'
import { MINUTE, scriptedRig } from '../support/scripted-rig.js'

const fromLead = (id, senderId, more = {}) =>
  ({ type: 'agent.message', id, text: 'Next part.', senderId, sender: 'lead', ...more }) as const

test('messages during a turn reach an engine that can take them at once, in order', async () => {
  const rig = await scriptedRig({ script: { capabilities: { inputDuringTurn: true } } })
  const session = await rig.start()
  const receipts = await Promise.all(
    ['one', 'two', 'three'].map((text) => rig.bide.send({ session: session.id, text })),
  )
  expect(receipts.map(({ delivery }) => delivery)).toEqual(['next_step', 'next_step', 'next_step'])
  expect((await session.view()).mailbox).toEqual([])
  expect(session.heard()).toEqual(['Build it.', 'one', 'two', 'three'])
})

test('a retry under the same id is the same message, also after a restart', async () => {
  const rig = await scriptedRig()
  const session = await rig.start()
  const message = { session: session.id, text: 'Use pnpm.', clientId: 'mine' }
  expect((await rig.bide.send(message)).delivery).toBe('next_turn')
  await session.reply('Built.')
  await rig.restart()
  expect((await rig.bide.send(message)).delivery).toBe('repeat')
  expect((await session.rows()).filter((row) => row.text === 'Use pnpm.')).toHaveLength(1)
})

test('taking back and delivering never both succeed', async () => {
  const rig = await scriptedRig()
  const [early, late] = [await rig.start(), await rig.start()]
  for (const session of [early, late]) await session.send('Never mind.')
  const [taken] = await Promise.all([rig.bide.unsend({ session: early.id }), early.reply('Built.')])
  const [, refused] = await Promise.allSettled([late.reply('Built.'), rig.bide.unsend({ session: late.id })])
  expect([taken.text, early.heard().length]).toEqual(['Never mind.', 1])
  expect([refused.status, late.heard().length]).toEqual(['rejected', 2])
})

test('after Stop a pending message is a draft, and is not sent with the next one', async () => {
  const rig = await scriptedRig()
  const session = await rig.start()
  await session.send('And deploy.')
  expect(await rig.bide.stop({ session: session.id })).toMatchObject({
    status: 'stopped',
    mailbox: [{ state: 'draft' }],
  })
  await session.send('Only test.')
  await session.reply('Tested.')
  expect(session.heard()).toEqual(['Build it.', 'Only test.'])
})

test('a full mailbox refuses the next message, and says what to do', async () => {
  const rig = await scriptedRig()
  const session = await rig.start()
  for (let count = 0; count < 4; count++) await session.send('x'.repeat(1_000_000))
  await expect(session.send('one more')).rejects.toMatchObject({
    code: 'limit_reached',
    message: expect.stringContaining('take messages back'),
  })
  await expect(session.send('x'.repeat(1_000_001))).rejects.toMatchObject({ code: 'too_large' })
})

test('a crew member hands its whole reply to its lead, and to the user once the lead is stopped', async () => {
  const rig = await scriptedRig()
  const lead = await rig.start({ name: 'lead' })
  await lead.reply('[[BIDE_FINAL]]')
  const member = await rig.start({ name: 'member', reportsTo: 'lead' })
  expect((await member.reply('Part one is done.')).status).toBe('resting')
  expect(lead.heard()[1]).toMatch(/"member"[^]*Part one is done\.$/)
  await rig.bide.stop({ session: 'lead' })
  await member.send('Do part two.')
  expect((await member.reply('Part two is done.')).inbox).toMatchObject({
    reason: 'finished',
    text: 'Part two is done.',
  })
})

test('a cycle of leads is refused', async () => {
  const rig = await scriptedRig()
  await rig.start({ name: 'a' })
  await rig.start({ name: 'b', reportsTo: 'a' })
  await rig.start({ name: 'c', reportsTo: 'b' })
  await expect(rig.bide.setLead({ session: 'a', lead: 'c' })).rejects.toMatchObject({ code: 'refused' })
})

test('only its lead can release a member, whose bare acknowledgement calls nobody', async () => {
  const rig = await scriptedRig()
  const lead = await rig.start({ name: 'lead' })
  const member = await rig.start({ reportsTo: 'lead' })
  await member.reply('Done.')
  await expect(rig.core.dispatch(member.id, fromLead('1', 'other', { release: true }))).rejects.toMatchObject({
    code: 'refused',
  })
  await rig.core.dispatch(member.id, fromLead('2', lead.id, { release: true }))
  await member.view()
  expect(await member.reply('Understood, thanks.')).toMatchObject({ hold: { kind: 'quiet' }, reportsTo: null })
})

test('after 20 messages from agents the rest wait for the user', async () => {
  const rig = await scriptedRig({ script: { onMessage: (agent) => agent.reply('[[BIDE_FINAL]]') } })
  const session = await rig.start()
  for (let count = 0; count < 22; count++) await rig.core.dispatch(session.id, fromLead(String(count), 'other'))
  await rig.clock.advance(MINUTE)
  expect(await session.view()).toMatchObject({
    inbox: { reason: 'error', detail: 'agent_chatter' },
    mailbox: { length: 2 },
  })
  expect((await session.send('Carry on.')).mailbox).toEqual([])
})
