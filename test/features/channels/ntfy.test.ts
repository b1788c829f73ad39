import { expect, test } from 'vitest'
import { eventually } from '../../support/eventually.js'
import { type Published, startNtfy } from '../../support/ntfy-server.js'
import { asksPermission, MINUTE, tempFolder } from '../../support/scripted-rig.js'
import { telegramMock } from '../../support/telegram-mock.js'
import { addNtfy, addTelegram, asksQuestions, phoneRig } from './phone-rig.js'

const labelsOf = ({ actions = [] }: Published) => actions.map(({ label }) => label)

async function setUp() {
  const ntfy = await startNtfy()
  const rig = await phoneRig()
  const app = await addNtfy(rig.bide, ntfy)
  return { ntfy, rig, app, session: await rig.start({ name: 'db' }) }
}

test('a press while Bide is down approves once; a second press says so, and a guess is only recorded', async () => {
  const { rig, app, session } = await setUp()
  await session.emit(asksPermission('a'))
  const message = await app.message('rm a')
  expect(message).toMatchObject({
    title: 'db needs permission',
    priority: 4,
    topic: expect.stringMatching(/^bide-[\da-f]{32}$/),
  })
  const answers = message.actions![0]!.url
  expect(answers).toMatch(/\/bide-answers-[\da-f]{32}$/)
  await rig.restart(MINUTE, async () => {
    await fetch(answers, { method: 'POST', body: 'approve' })
    await app.press(message, 'Approve')
    await app.press(message, 'Deny')
  })
  await app.message('did nothing')
  expect(labelsOf(await app.message('✓ Approve'))).toEqual([])
  await rig.restart()
  await rig.bide.testChannel({ service: 'ntfy' })
  await eventually(async () => app.press(await app.message('Bide can reach you'), 'It works'))
  await eventually(async () => expect((await rig.channel()).testedAt).toBe(rig.clock.now()))
  expect(session.agent.answers).toMatchObject([{ answer: { allowed: true } }])
  expect((await rig.bide.phone()).refused).toMatchObject([
    { why: expect.stringContaining('did nothing'), times: 1 },
    { why: expect.stringContaining('key of no button'), times: 1 },
  ])
})

test('of two devices that press at once, one wins, and the next request is not touched', async () => {
  const { rig, app, session } = await setUp()
  const telegram = await telegramMock()
  await addTelegram(rig.bide, telegram)
  await session.emit(asksPermission('a'), asksPermission('b'))
  const [there, here] = [await app.message('rm a'), await telegram.message('rm a')]
  await rig.restart(0, () => Promise.all([app.press(there, 'Approve'), telegram.press(here.buttons.Approve)]))
  await eventually(async () => expect(await rig.refused()).toHaveLength(1))
  expect(await session.view()).toMatchObject({ requests: [{ id: 'b' }] })
  expect(session.agent.answers).toHaveLength(1)
})

test('a question with more choices than a notification holds goes on in another, which goes with it', async () => {
  const { app, session } = await setUp()
  await session.emit(asksQuestions('q', { text: 'Which one?', labels: ['a, b; c=d', '"e"', 'f', '日本'] }))
  expect(labelsOf(await app.message('Which one?'))).toEqual(['a, b; c=d', '"e"', 'f'])
  await app.press(await app.message('More choices'), '日本')
  await eventually(async () => expect((await app.shown()).flatMap(labelsOf)).toEqual([]))
  expect(session.agent.answers).toMatchObject([{ answer: { answers: { 'Which one?': '日本' } } }])
})

test('text stays text, and what does not fit has a link in place of Approve', async () => {
  const { rig, app, session } = await setUp()
  rig.extensions[0]!.serve!({ bide: rig.bide, url: 'http://127.0.0.1:1' })
  await rig.bide.rename({ session: session.id, name: `=?UTF-8?B?SGk=?=${'"'.repeat(80)}` })
  const ask = (id: string, text: string) =>
    session.emit({ type: 'request.opened', request: { id, kind: 'permission', text } })
  const fits = `**a**\nActions: view, x, http://example.invalid ${'"'.repeat(2940)}`
  await ask('a', fits)
  const whole = await app.message('**a**')
  expect([whole.message, whole.content_type, labelsOf(whole)[0]]).toEqual([fits, undefined, 'Approve'])
  await rig.bide.deny({ session: session.id })
  await ask('b', `echo ${'é'.repeat(1600)}; rm b`)
  const cut = await app.message('too long to show whole')
  expect(labelsOf(cut)).toEqual(['Deny', 'Open', 'Snooze 1 h'])
  expect(cut.actions![1]!.url).toBe(`http://127.0.0.1:1/#/session/${session.id}`)
})

test('a demand that is raised while the server is down goes out once, and its button works', async () => {
  const { ntfy, rig, app, session } = await setUp()
  await ntfy.kill()
  await session.emit(asksPermission('a'))
  await rig.clock.advance(3 * MINUTE)
  expect(await rig.channel()).toMatchObject({ queued: 1, problem: expect.stringContaining('cannot be reached') })
  await ntfy.start()
  await eventually(async () => {
    await rig.clock.advance(MINUTE)
    expect(await rig.channel()).toMatchObject({ queued: 0, problem: null })
  })
  expect((await app.published()).filter(({ message }) => message === 'rm a')).toHaveLength(1)
  await app.press(await app.message('rm a'), 'Deny')
  await eventually(() => expect(session.agent.answers).toMatchObject([{ answer: { allowed: false } }]))
})

test('a server that wants a login needs a token, which no message carries', async () => {
  const token = `tk_${'a'.repeat(29)}`
  const hash = `$2a$10$${'a'.repeat(53)}`
  const ntfy = await startNtfy(
    [
      `auth-file: ${tempFolder()}/auth.db`,
      'auth-default-access: deny-all',
      `auth-users: ['me:${hash}:user']`,
      `auth-tokens: ['me:${token}']`,
      `auth-access: ['me:bide-*:read-write', '*:bide-answers-*:write-only']`,
    ].join('\n'),
  )
  const rig = await phoneRig()
  await expect(rig.bide.addChannel({ service: 'ntfy', server: ntfy.url })).rejects.toThrow('access token')
  const { link } = await rig.bide.addChannel({ service: 'ntfy', server: ntfy.url, token })
  const app = ntfy.subscribe(link, { authorization: `Bearer ${token}` })
  await app.press(await app.message('Bide can reach you'), 'It works')
  await app.message('The way back works')
  expect(JSON.stringify(await app.published())).not.toContain(token)
})
