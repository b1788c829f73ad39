import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { connect } from '../../src/ui-bridge/client/index.js'
import { addNtfy, addTelegram } from '../features/channels/phone-rig.js'
import { baselineAcpCommand } from '../support/baseline-acp-command.js'
import { cheapBide } from '../support/cheap-bide.js'
import { claudeSandbox } from '../support/claude-sandbox.js'
import { eventually } from '../support/eventually.js'
import { inOrder } from '../support/model-mock.js'
import { startNats } from '../support/nats-server.js'
import { startNtfy } from '../support/ntfy-server.js'
import { picture } from '../support/picture.js'
import { realEngines, slowEngines } from '../support/real-engines.js'
import { jsonLines, runBide, startBide } from '../support/run-bide.js'
import { serveEngine } from '../support/serve-engine.js'
import { startDaemon } from '../support/start-daemon.js'
import { BOT_TOKEN, STRANGER, telegramMock } from '../support/telegram-mock.js'
import { startTlsProxy } from '../support/tls-proxy.js'
import { PATIENCE, useConsole } from '../support/use-console.js'
import { isAlive } from '../watch/real-sessions.js'

const open = useConsole()
const PHONE = { viewport: { width: 390, height: 780 }, isMobile: true, hasTouch: true, ignoreHTTPSErrors: true }
const PICTURE = picture(77)

vi.setConfig({ testTimeout: 240_000 })

const filesWith = (folder: string, secret: string): string[] =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && readFileSync(join(entry.parentPath, entry.name), 'latin1').includes(secret))
    .map(({ name }) => name)

test('Claude Code is answered from a phone, with the daemon killed between each question and its answer', async () => {
  const options = ['Red', 'Blue'].map((label) => ({ label, description: `Paint it ${label}` }))
  const questions = [{ question: 'Which colour?', header: 'Colour', multiSelect: false, options }]
  const sandbox = await claudeSandbox(
    inOrder(
      { shell: 'env > seen.env' },
      { tool: 'AskUserQuestion', input: { questions } },
      { mcp: 'wait', input: { reason: 'the paint to dry', hours: 2 } },
      { say: 'What should the door look like?' },
      { shell: 'tail -f /dev/null' },
      { say: 'I went on without it.' },
    ),
  )
  const { cwd, data, model } = sandbox
  const [ntfy, telegram] = await Promise.all([startNtfy(), telegramMock()])
  const place = { ...sandbox, env: { ...sandbox.env, MY_BOT: BOT_TOKEN } }
  let daemon = await startDaemon(place, ['--port', '0'])
  let bide = await daemon.connect()
  const said: unknown[] = []
  const killAround = async (meanwhile: () => unknown, flags: string[] = []) => {
    // A message that is cut off in flight may be sent twice.
    await eventually(async () => expect((await bide.phone()).channels.map(({ queued }) => queued)).toEqual([0, 0]))
    await bide.close()
    daemon.child.kill('SIGKILL')
    said.push(await daemon.done)
    await meanwhile()
    daemon = await startDaemon(place, ['--port', new URL(daemon.url).port, ...flags])
    bide = await daemon.connect()
  }
  const told = (text: string) => model.called(({ news }) => news.includes(text))
  const app = await addNtfy(bide, ntfy)
  await addTelegram(bide, telegram)
  const settings = { waitingPeriodMinutes: 240 }
  await bide.create({ name: 'house', engine: 'claude', cwd, env: place.env, prompt: 'Paint it.', settings })

  await model.called(() => true)
  const permission = await app.message('env > seen.env')
  await killAround(() => app.press(permission, 'Approve'))

  const question = await telegram.message('Which colour?')
  expect(readFileSync(join(cwd, 'seen.env'), 'utf8')).toContain('BIDE_SESSION=')
  await killAround(() => telegram.press(question.buttons.Blue))
  await told('Blue')

  const wait = await telegram.message('the paint to dry')
  await killAround(() => telegram.reply(wait, { text: 'It is dry now.' }))
  await told('It is dry now.')

  const door = await telegram.message('What should the door look like?')
  await killAround(() => telegram.reply(door, { photo: [telegram.upload(PICTURE)], caption: 'Like this one.' }))
  expect(JSON.stringify((await told('Like this one.')).body)).toContain(PICTURE.toString('base64'))

  const proxy = await startTlsProxy(daemon.url)
  expect(await proxy.statusOf('/')).toBe(403)
  const [link] = jsonLines<{ url: string }>((await runBide(place, ['pair', '--json', '--url', proxy.url])).stdout)
  expect(await proxy.statusOf('/')).toBe(200)
  const page = await open(link!.url, PHONE)
  await page.getByRole('link', { name: 'house' }).first().waitFor()
  await eventually(async () => {
    const { requests, status } = await bide.get({ session: 'house' })
    if (requests.length > 0) await bide.approve({ session: 'house' })
    expect([status, await bide.commands({ session: 'house' })]).toMatchObject(['running', [{}]])
  })
  // From here ten minutes pass in five seconds.
  await killAround(() => {}, ['--set', 'timeScale=120'])
  const stop = page.getByRole('button', { name: /^Stop/ })
  await stop.waitFor()
  const [{ pids }] = await bide.commands({ session: 'house' })
  await killAround(() => page.getByText('Reconnecting to Bide').waitFor())
  await page.getByText('Reconnecting to Bide').waitFor({ state: 'detached' })
  await stop.tap()
  await told('Bide stopped')
  expect([pids.length > 0, pids.filter(isAlive)]).toEqual([true, []])

  expect(await page.getByRole('button', { name: 'New session' }).count()).toBe(0)
  expect((await bide.phone()).refused).toEqual([])
  const token = await page.evaluate(() => localStorage.getItem('bide.token'))
  const device = await connect({ url: new URL(daemon.url).origin, token: token! })
  await expect(device.create({ engine: 'claude', cwd, prompt: 'Hello.' })).rejects.toThrow('may not use create')
  await device.close()
  await runBide(place, ['devices', 'revoke', (await bide.phone()).devices[0]!.id])
  await page.getByText('revoked').waitFor()

  const news = model.calls.at(-1)!.entries.map(({ text }) => text)
  for (const once of ['It is dry now.', 'Like this one.'])
    expect(news.filter((it) => it.includes(once))).toHaveLength(1)
  said.push(await bide.exportAudit(), await runBide(place, ['log', 'house', '--all', '--json']), model.calls)
  expect(JSON.stringify(said)).not.toContain(BOT_TOKEN)
  // The session's own environment is stored as it was given, and filtered when an engine starts.
  const holders = ['phone.json', ...filesWith(join(data, 'secrets'), BOT_TOKEN)]
  expect([filesWith(data, BOT_TOKEN), filesWith(cwd, BOT_TOKEN)]).toEqual([holders, []])
})

test.for([...realEngines, ...slowEngines])('a picture from send --image reaches the model of $name', async (engine) => {
  const sandbox = await engine.sandbox(() => ({ say: 'I have seen it.' }))
  const agent = await (await serveEngine(engine.name, sandbox)).create({ prompt: 'Hello.' })
  await agent.until(({ inbox }) => expect(inbox?.reason).toBe('finished'))
  writeFileSync(join(sandbox.cwd, 'a door.png'), PICTURE)
  const sent = await runBide(sandbox, ['send', agent.session, 'Like this one.', '--image', 'a door.png'])
  expect(sent).toMatchObject({ code: 0 })
  const { body } = await sandbox.model.called(({ news }) => news.includes('Like this one.'))
  expect(JSON.stringify(body)).toContain(PICTURE.toString('base64'))
})

test('one command sets a channel up and proves the way back, and doctor tells when it is broken', async () => {
  const [bide, ntfy, telegram] = [cheapBide(), await startNtfy(), await telegramMock()]
  const adding = bide.start('channel', 'add', 'ntfy', '--server', ntfy.url)
  const app = ntfy.subscribe(await adding.printed(/^http/))
  await app.press(await app.message('Bide can reach you'), 'It works')
  expect(await adding.done).toMatchObject({ code: 0, stdout: expect.stringContaining('ntfy is ready') })

  const file = `\ufeff# From BotFather\r\n\r\n${BOT_TOKEN}\r\n`
  const pairing = startBide(bide, ['channel', 'add', 'telegram', '--server', telegram.url], file)
  const code = new URL(await pairing.printed(/^https:\/\/t\.me/)).searchParams.get('start')
  expect((await bide.run('doctor')).stdout).toMatch(/telegram .*nobody has sent its code/)
  telegram.write({ text: `/start ${code}` })
  telegram.press((await telegram.message('Bide can reach you')).buttons['It works'])
  expect(await pairing.done).toMatchObject({ code: 0, stdout: expect.stringContaining('telegram is ready') })

  telegram.write({ text: 'Hello?' }, STRANGER)
  await telegram.taken()
  expect((await bide.run('devices', 'refused')).stdout).toContain('Only the paired user is heard.')
  const findings = async () =>
    (await bide.run('doctor')).stdout.split('\n').filter((line) => /ntfy|telegram/.test(line))
  expect(await findings()).toEqual([
    expect.stringMatching(/^ntfy +ok /),
    expect.stringMatching(/^telegram +ok .*@owner/),
  ])
  await ntfy.kill()
  expect((await findings())[0]).toContain('cannot be reached')
  await bide.run('daemon', 'stop')
  expect((await findings())[1]).toContain('No daemon runs')
  await bide.json('channel', 'remove', 'telegram')
  expect(filesWith(bide.data, BOT_TOKEN)).toEqual([])
})

test("in a fleet one host's channel serves the other's sessions, and its token stays at home", async () => {
  const [nats, telegram] = await Promise.all([startNats(), telegramMock()])
  const joinAs = async (host: string) => {
    const place = cheapBide()
    const flags = ['--port', '0', '--nats', `nats://${(await nats.cable()).address}`, '--host', host]
    return { ...place, bide: await (await startDaemon(place, flags)).connect() }
  }
  const [a, b] = await Promise.all([joinAs('a'), joinAs('b')])
  await addTelegram(a.bide, telegram)
  await eventually(async () => expect((await a.bide.status()).hosts).toHaveLength(2))
  const agent = { engine: 'acp', command: baselineAcpCommand('--load'), cwd: b.cwd }
  const env = { ...a.env, MY_BOT: BOT_TOKEN }
  await a.bide.create({ ...agent, env, on: 'b', name: 'far', prompt: 'run env > seen.env\nsay Shall I merge it?' })

  const question = await telegram.message('far@b has a question\n\nShall I merge it?')
  telegram.reply(question, { text: 'say It is merged.' })
  await telegram.message('far@b has finished\n\nIt is merged.')
  expect([question.buttons, await b.json('channel')]).toEqual([{}, []])
  expect(telegram.shown.filter(({ text }) => text.includes('Shall I merge it?'))).toHaveLength(1)
  expect(existsSync(join(b.cwd, 'seen.env'))).toBe(true)
  expect(nats.stored()).not.toContain(BOT_TOKEN)
  expect([filesWith(b.root, BOT_TOKEN), filesWith(a.data, BOT_TOKEN)]).toEqual([[], ['phone.json']])
})

test('the console sets a channel up, pairs and revokes a browser, and sends a pasted and a dropped picture', async () => {
  const [sandbox, telegram] = [await claudeSandbox(() => ({ say: 'What should it look like?' })), await telegramMock()]
  const daemon = await startDaemon(sandbox, ['--port', '0'])
  const bide = await daemon.connect()
  const page = await open(daemon.url, { viewport: { width: 1366, height: 657 } })
  const press = (name: string) => page.getByRole('button', { name }).click()
  await page.getByRole('link', { name: 'Phone' }).click()
  await press('Set up Telegram')
  await page.getByLabel("The bot's token").fill('mistyped')
  await page.getByLabel('Your own server').fill(telegram.url)
  await press('Continue')
  await page.getByText('That is no token of a bot').waitFor()
  await page.getByLabel("The bot's token").fill(BOT_TOKEN)
  await press('Continue')
  const invitation = page.locator('.invitation > code')
  telegram.write({ text: `/start ${new URL(await invitation.innerText()).searchParams.get('start')}` })
  telegram.press((await telegram.message('Bide can reach you')).buttons['It works'])
  await page.getByText('Telegram is ready').waitFor()
  await page.keyboard.press('Escape')
  await page.getByRole('switch', { name: 'I am away' }).click()
  await expect.poll(async () => (await bide.phone()).away, PATIENCE).toBe(true)

  await press('Pair a browser')
  await page.getByLabel('A name for the device').fill('pixel')
  await press('Show the code')
  const link = await invitation.innerText()
  const phone = await open(new URL(link).origin, PHONE)
  await phone.getByLabel('A link from bide pair').fill(link)
  await phone.getByRole('button', { name: 'Pair' }).tap()
  await page.getByText('pixel is paired').waitFor()
  await page.keyboard.press('Escape')
  const manifest = await (await phone.context().newCDPSession(phone)).send('Page.getAppManifest')
  expect([manifest.errors, JSON.parse(manifest.data!).display]).toEqual([[], 'standalone'])

  const { id } = await bide.create({ engine: 'claude', cwd: sandbox.cwd, env: sandbox.env, prompt: 'Draw a door.' })
  await phone.getByText('What should it look like?').first().waitFor()
  await phone.evaluate((hash) => (location.hash = hash), `#/session/${id}`)
  const box = phone.locator('.message-box textarea')
  const pictures = [PICTURE, picture(200)].map((bytes) => bytes.toString('base64'))
  await box.evaluate((field, encoded) => {
    const [clipboardData, dataTransfer] = encoded.map((text, at) => {
      const carried = new DataTransfer()
      const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0))
      carried.items.add(new File([bytes], `door-${at}.png`, { type: 'image/png' }))
      return carried
    })
    field.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }))
    field.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }))
  }, pictures)
  for (const at of [0, 1]) await phone.getByRole('button', { name: `Remove door-${at}.png` }).waitFor()
  await box.fill('Like these.')
  await phone.getByRole('button', { name: 'Send' }).tap()
  const { body } = await sandbox.model.called(({ news }) => news.includes('Like these.'))
  for (const each of pictures) expect(JSON.stringify(body)).toContain(each)
  expect((await bide.phone()).refused).toEqual([])

  await press('Revoke pixel')
  await phone.getByText('revoked').waitFor()
})
