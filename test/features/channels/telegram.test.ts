import { readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { eventually } from '../../support/eventually.js'
import { picture } from '../../support/picture.js'
import { asksPermission, HOUR, MINUTE } from '../../support/scripted-rig.js'
import { standInDesktop } from '../../support/stand-in-desktop.js'
import { BOT_TOKEN, OWNER, STRANGER, telegramMock } from '../../support/telegram-mock.js'
import { webhookServer } from '../../support/webhook-server.js'
import { addTelegram, ASKS, asksQuestions, phoneRig, REPORTS } from './phone-rig.js'

async function setUp(options?: Parameters<typeof phoneRig>[0]) {
  const [rig, telegram] = [await phoneRig(options), await telegramMock()]
  const code = await addTelegram(rig.bide, telegram)
  /** Resolves once all that the user did has been dealt with. */
  const done = async <Result>(result?: Result) => {
    await telegram.taken()
    await rig.bide.settled()
    return result as Result
  }
  const count = (text: string) => telegram.shown.filter((each) => each.text.includes(text)).length
  return { rig, telegram, code, done, count, session: await rig.start({ name: 'db' }) }
}

describe('pairing', () => {
  const add = { service: 'telegram', token: BOT_TOKEN }

  test('a guessed or expired code pairs nobody, and gets no answer', async () => {
    const [rig, telegram] = [await phoneRig(), await telegramMock()]
    const { link } = await rig.bide.addChannel({ ...add, server: telegram.url })
    telegram.write({ text: '/start 0123456789abcdef' }, STRANGER)
    await telegram.taken()
    await rig.clock.advance(10 * MINUTE)
    telegram.write({ text: `/start ${new URL(link).searchParams.get('start')}` })
    await telegram.taken()
    expect(await rig.refused()).toEqual([
      '@owner (1001) on telegram: The pairing code has expired.',
      'Stranger (2002) on telegram: The pairing code is wrong.',
    ])
    expect([await rig.channel(), telegram.shown]).toMatchObject([{ state: 'unpaired', user: null }, []])
  })

  test('only the paired user is heard, and only in private, whoever has the code or a key', async () => {
    const { rig, telegram, code, session, done } = await setUp()
    await session.emit(asksPermission('a'))
    const before = telegram.shown.length
    telegram.write({ text: `/start ${code}` }, STRANGER)
    telegram.write({ text: 'Delete it all.' }, STRANGER)
    telegram.write({ text: '/inbox' }, OWNER, { id: -5, type: 'group' })
    await done(telegram.press((await telegram.message('rm a')).buttons.Approve, STRANGER))
    expect(await rig.refused()).toEqual([
      'Stranger (2002) on telegram: Only the paired user is heard.',
      'a group (-5) on telegram: Only the paired user is heard.',
      'Stranger (2002) on telegram: Only the paired user is heard.',
      'Stranger (2002) on telegram: The pairing code has been used.',
    ])
    expect([telegram.shown.length, session.heard(), session.agent.answers]).toEqual([before, ['Build it.'], []])
    expect(await rig.channel()).toMatchObject({ user: '@owner' })
  })

  test('a wrong token, a wrong service and a second set-up are refused with the cure', async () => {
    const { rig, telegram } = await setUp()
    const server = telegram.url
    await expect(rig.bide.addChannel({ ...add, server })).rejects.toThrow('bide channel remove telegram')
    await rig.bide.removeChannel({ service: 'telegram' })
    await expect(rig.bide.addChannel({ ...add, server, token: 'hello' })).rejects.toThrow('/newbot')
    await expect(rig.bide.addChannel({ ...add, server, token: `${BOT_TOKEN}x` })).rejects.toThrow('does not know')
    await expect(rig.bide.addChannel({ service: 'pigeon', server })).rejects.toThrow('choose telegram or ntfy')
    telegram.state.isDown = true
    const error = await rig.bide.addChannel({ ...add, server }).catch((thrown) => thrown)
    expect(error).toMatchObject({ code: 'unreachable', message: expect.not.stringContaining('dummy-token') })
    expect((await rig.bide.phone()).channels).toEqual([])
  })

  test("the token and the keys are in no file but one of mode 0600, and in no agent's environment", async () => {
    const { rig, telegram, session } = await setUp()
    await session.emit(asksPermission('a'))
    const { Approve: key = '' } = (await telegram.message('rm a')).buttons
    const holders = (secret: string) =>
      readdirSync(rig.dataDir, { recursive: true, withFileTypes: true })
        .filter(
          (entry) => entry.isFile() && readFileSync(join(entry.parentPath, entry.name), 'latin1').includes(secret),
        )
        .map(({ name }) => name)
    expect([holders(BOT_TOKEN), holders(key.slice(-22))]).toEqual([['phone.json'], []])
    expect(statSync(join(rig.dataDir, 'phone.json')).mode & 0o777).toBe(0o600)
    const { id } = await rig.start({ env: { MY_BOT: BOT_TOKEN, KEPT: 'yes' } })
    expect(rig.core.launch(id).env).toEqual({ KEPT: 'yes', BIDE_SESSION: id })
    const told = [rig.bide.phone({ check: true }), rig.bide.status(), rig.bide.exportAudit(), rig.bide.settings()]
    expect(JSON.stringify(await Promise.all(told))).not.toContain(BOT_TOKEN)
  })
})

describe('buttons', () => {
  test('one approves once, across a restart, and the outcome of that turn comes back', async () => {
    const { rig, telegram, session, done, count } = await setUp()
    await session.emit(asksPermission('a'))
    const message = await telegram.message('rm a')
    const { buttons } = message
    expect(Object.keys(buttons)).toEqual(['Approve', 'Deny', 'Snooze 1 h'])
    const toasts: (() => string | undefined)[] = []
    await rig.restart(HOUR / 10, () =>
      toasts.push(...['Approve', 'Approve', 'Deny'].map((it) => telegram.press(buttons[it]))),
    )
    await eventually(() => expect(toasts[2]!()).toBeDefined())
    await done()
    expect(toasts.map((toast) => toast())).toEqual([
      '✓ Approve',
      ...Array(2).fill(expect.stringContaining('did nothing')),
    ])
    expect(session.agent.answers).toMatchObject([{ answer: { allowed: true } }])
    expect([message.buttons, message.text, count('rm a')]).toEqual([{}, 'db needs permission\n\nrm a\n\n✓ Approve', 1])
    expect((await rig.bide.phone()).refused).toMatchObject([{ times: 2 }])
    await session.reply(REPORTS)
    expect(count(REPORTS)).toBe(1)
  })

  test('those of an item that was replaced go, and a late or forged press does nothing', async () => {
    const { rig, telegram, session, done } = await setUp()
    await session.emit(asksPermission('a'), asksPermission('b'))
    const first = await telegram.message('rm a')
    const late = first.buttons.Approve
    await rig.bide.deny({ session: session.id })
    const { Approve: next = '' } = (await telegram.message('rm b')).buttons
    telegram.press(`${next.slice(0, -22)}${late?.slice(-22)}`)
    expect((await done(telegram.press(late)))()).toContain('its item has gone')
    expect([first.buttons, first.text]).toEqual([{}, expect.stringContaining('answered or replaced')])
    expect(await session.view()).toMatchObject({ requests: [{ id: 'b' }] })
    expect(await rig.refused()).toEqual([
      expect.stringContaining('did nothing'),
      expect.stringContaining('key of no button'),
    ])
  })

  test('a question in parts is answered by picking, ticking and typing', async () => {
    const { telegram, session, done } = await setUp()
    const parts = [
      { text: 'Which one?', labels: ['Postgres', 'SQLite'] },
      { text: 'Where?', labels: ['EU', 'US', 'Asia'], multiple: true },
      { text: 'Called what?', labels: [] },
    ]
    await session.emit(asksQuestions('q', ...parts))
    const message = await telegram.message('(1 of 3)')
    for (const label of ['SQLite', 'EU', 'US', 'Asia', '✓ US', 'Done'])
      await done(telegram.press(message.buttons[label]))
    expect(message.text).toContain('(3 of 3)\n\nCalled what?')
    await done(telegram.reply(message, { text: 'orders' }))
    const answers = { 'Which one?': 'SQLite', 'Where?': 'EU, Asia', 'Called what?': 'orders' }
    expect(session.agent.answers).toMatchObject([{ answer: { answers } }])
  })

  test('a snoozed item comes again as a new message', async () => {
    const { rig, telegram, session, done, count } = await setUp()
    await session.reply(ASKS)
    await done(telegram.press((await telegram.message(ASKS)).buttons['Snooze 1 h']))
    expect((await session.view()).inbox).toBeNull()
    await rig.clock.advance(HOUR)
    await done()
    expect(count(ASKS)).toBe(2)
  })

  test("an agent's text stays text, and a request that does not fit has no Approve", async () => {
    const { telegram, session, rig } = await setUp()
    const ask = (id: string, text: string) =>
      session.emit({ type: 'request.opened', request: { id, kind: 'permission', text } })
    await ask('a', 'echo <b>*hi*</b> [x](http://example.invalid) \u202e😀 a\u00a0b')
    const { text, entities, link_preview_options: preview } = await telegram.message('echo <b>')
    const { offset, length } = entities.find(({ type }) => type === 'pre')!
    expect(text.slice(offset, offset + length)).toBe(
      'echo <b>*hi*</b> [x](http://example.invalid) \\u{202e}😀 a\\u{a0}b',
    )
    expect(preview).toEqual({ is_disabled: true })
    await rig.bide.deny({ session: session.id })
    await ask('b', `echo ${'😀'.repeat(3000)}; rm b`)
    const long = await telegram.message('too long to show whole')
    expect(Object.keys(long.buttons)).toEqual(['Deny', 'Snooze 1 h'])
  })
})

describe('replies', () => {
  test('one that comes twice, also after a restart, arrives once', async () => {
    const { rig, telegram, session, done, count } = await setUp()
    await session.reply(ASKS)
    const update = await done(telegram.reply(await telegram.message(ASKS), { text: 'Postgres' }))
    await done(telegram.repeat(update))
    await rig.restart(0, () => telegram.repeat(update))
    await done()
    expect([session.heard(), count('Sent to db')]).toEqual([['Build it.', 'Postgres'], 1])
    expect(await session.view()).toMatchObject({ origin: 'remote' })
  })

  test('one that cannot be stored is not acknowledged, and arrives when it can be', async () => {
    const { rig, telegram, session } = await setUp()
    await session.reply(ASKS)
    rig.disk.isFull = true
    telegram.write({ text: 'Postgres' })
    await eventually(async () => expect((await rig.channel()).problem).toContain('No space'))
    expect([telegram.state.updates.length, session.heard()]).toEqual([1, ['Build it.']])
    rig.disk.isFull = false
    await rig.clock.advance(MINUTE)
    await eventually(() => expect(session.heard()).toEqual(['Build it.', 'Postgres']))
  })

  test('only a reply to a permission denies it, and with two sessions open a bare text goes to neither', async () => {
    const { rig, telegram, session, done } = await setUp()
    await session.emit(asksPermission('a'))
    await done(telegram.write({ text: 'Also fix the docs.' }))
    await telegram.message('once you have answered its request')
    const other = await rig.start({ name: 'web' })
    await other.reply(ASKS)
    await done(telegram.write({ text: 'Yes' }))
    await telegram.message('Reply to a message of the session that you mean')
    expect([session.agent.answers, other.heard()]).toEqual([[], ['Build it.']])
    await done(telegram.reply(await telegram.message('rm a'), { text: 'Keep it.' }))
    expect(session.agent.answers).toMatchObject([{ answer: { allowed: false, text: 'Keep it.' } }])
  })

  test('one to a question that was answered elsewhere is refused', async () => {
    const { telegram, session, done } = await setUp()
    await session.reply(ASKS)
    await session.send('SQLite')
    await session.reply('Shall I drop the old table?')
    await done(telegram.reply(await telegram.message(ASKS), { text: 'Yes' }))
    await telegram.message('already answered or replaced')
    expect(session.heard()).toEqual(['Build it.', 'SQLite'])
  })

  test('a picture goes in the largest size that fits, and one past the limit is refused', async () => {
    const { rig, telegram, session, done } = await setUp()
    await session.reply(ASKS)
    const message = await telegram.message(ASKS)
    const huge = Buffer.concat([picture(), Buffer.alloc(3 * 2 ** 20)])
    for (const document of [telegram.upload(huge), telegram.upload(huge, null), telegram.upload(Buffer.from('%PDF'))]) {
      await done(telegram.reply(message, { document }))
    }
    expect((await rig.bide.phone()).refused).toMatchObject([
      { why: expect.stringContaining('not a PNG') },
      { why: expect.stringContaining('over 2.5 MB'), times: 2 },
    ])
    const photo = [picture(1), picture(2), huge].map((bytes) => telegram.upload(bytes))
    await done(telegram.reply(message, { photo, caption: 'Like this' }))
    expect(session.heard()).toEqual(['Build it.', 'Like this\n\n[1 picture attached]'])
    expect(readFileSync(session.agent.received[1].images[0].path)).toEqual(picture(2))
  })

  test('a voice note goes through transcribeCommand, and its text is shown back', async () => {
    const { rig, telegram, session, done } = await setUp()
    await session.reply(ASKS)
    const say = async (transcribeCommand: string | null, bytes = Buffer.from('use postgres')) => {
      await rig.bide.configure({ set: { transcribeCommand } })
      await done(telegram.write({ voice: telegram.upload(bytes) }))
      return telegram.shown.at(-1)?.text
    }
    expect(await say(null)).toContain('until transcribeCommand is set')
    expect(await say('echo no model >&2; exit 3')).toContain('exited with code 3 (no model)')
    expect(await say('true')).toContain('heard no words')
    expect(await say('cat', Buffer.alloc(6 * 2 ** 20))).toContain('over 5 MB')
    expect(await say('echo loading >&2; cmp "$1" - && tr a-z A-Z <"$1"')).toBe('Sent to db\n\nUSE POSTGRES')
    expect([session.heard(), (await rig.refused()).length]).toEqual([['Build it.', 'USE POSTGRES'], 4])
  })

  test('/inbox shows what needs the user, demands first, in place of the earlier messages', async () => {
    const { rig, telegram, session, done } = await setUp()
    await done(telegram.write({ text: '/inbox' }))
    await telegram.message('Nothing needs you')
    await session.emit(asksPermission('a'))
    const earlier = await telegram.message('rm a')
    await (await rig.start({ name: 'web' })).reply(REPORTS)
    await done(telegram.write({ text: '/inbox' }))
    expect(telegram.shown.slice(-2).map(({ text }) => text.split('\n')[0])).toEqual([
      'db needs permission',
      'web has finished',
    ])
    expect(earlier.buttons).toEqual({})
  })
})

describe('a service in trouble', () => {
  test('while it is down demands queue, through a restart, and those that still stand go out once each', async () => {
    const { rig, telegram, session, count } = await setUp()
    telegram.state.isDown = true
    const [second, third] = [await rig.start(), await rig.start()]
    for (const [at, each] of [session, second, third].entries()) await each.emit(asksPermission(`file-${at}`))
    await rig.bide.approve({ session: second.id })
    await rig.clock.advance(5 * MINUTE)
    await rig.restart(MINUTE)
    expect(await rig.channel()).toMatchObject({ problem: expect.stringContaining('cannot be reached') })
    telegram.state.isDown = false
    await rig.clock.advance(MINUTE)
    await rig.bide.settled()
    await rig.restart()
    expect([0, 1, 2].map((at) => count(`file-${at}`))).toEqual([1, 0, 1])
    expect((await rig.bide.status()).problems).toEqual([])
  })

  test('a 429 is waited out for as long as it says', async () => {
    const { rig, telegram, session, done, count } = await setUp()
    telegram.state.floodSeconds = 90
    await session.reply(ASKS)
    await done(telegram.write({ text: '/help' }))
    await rig.clock.advance(89_000)
    await done()
    expect(count(ASKS)).toBe(0)
    await rig.clock.advance(1000)
    await done()
    expect(count(ASKS)).toBe(1)
  })

  test("a blocked bot is a problem, a remote turn's demand signals here, and it goes out on unblocking", async () => {
    const { rig, telegram, session, done, count } = await setUp()
    const signals: unknown[] = []
    rig.bide.subscribe((event) => event.type === 'attention' && signals.push(event.signal?.text))
    telegram.state.isBlocked = true
    await rig.bide.send({ session: session.id, text: 'Go on.', origin: 'remote' })
    await session.emit(asksPermission('a'))
    expect([signals, (await rig.bide.status()).problems]).toEqual([['rm a'], [expect.stringContaining('unblock it')]])
    telegram.state.isBlocked = false
    await done(telegram.write({ text: '/start' }))
    expect([count('rm a'), (await rig.channel()).problem]).toEqual([1, null])
  })

  test('a second poller is reported, and the bot is heard again when that has gone', async () => {
    const { rig, telegram, session, done } = await setUp()
    await session.reply(ASKS)
    await done()
    await fetch(`${telegram.url}/bot${BOT_TOKEN}/getUpdates`, { method: 'POST', body: '{}' })
    await eventually(async () => expect((await rig.channel()).problem).toContain('Another program'))
    await rig.clock.advance(MINUTE)
    await done(telegram.write({ text: 'Postgres' }))
    expect([session.heard().at(-1), (await rig.channel()).problem]).toEqual(['Postgres', null])
  })
})

describe('away', () => {
  test('at a desktop a demand waits 5 minutes and news stays; away sends both at once, to the webhook too', async () => {
    const hook = await webhookServer()
    const env = { PATH: standInDesktop().PATH, DISPLAY: 'd' }
    const { rig, session, count, done } = await setUp({ env, settings: { notifyUrl: hook.url } })
    await session.emit(asksPermission('a'))
    await (await rig.start()).reply('The old report is done.')
    await rig.clock.advance(5 * MINUTE - 1)
    expect(count('rm a')).toBe(0)
    await done(await rig.clock.advance(1))
    await (await rig.start()).reply(ASKS)
    expect([count('rm a'), count(ASKS)]).toEqual([1, 0])

    await done(await rig.bide.away({ on: true }))
    await rig.restart()
    await rig.bide.focus({ client: 'tab', focused: true })
    await (await rig.start()).reply(REPORTS)
    await (await rig.start()).emit(asksPermission('b'))
    await rig.bide.away({ on: false })
    await (await rig.start()).reply('The new report is done.')
    expect(['rm a', ASKS, REPORTS, 'rm b', 'report is done'].map(count)).toEqual([1, 1, 1, 1, 0])
    expect(hook.posts.map(({ body }) => JSON.parse(body).text)).toEqual(['rm a', ASKS, REPORTS, 'rm b'])
    expect(JSON.stringify(hook.posts)).not.toContain('Approve')
  })
})
