import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { params } from '../../../src/actors/contract/params.js'
import { type BideEvent, connect } from '../../../src/ui-bridge/client/index.js'
import { serveBridge } from '../../../src/ui-bridge/server/serve-bridge.js'
import { eventually } from '../../support/eventually.js'
import { picture } from '../../support/picture.js'
import { asksPermission, MINUTE } from '../../support/scripted-rig.js'
import { Channel } from '../../../src/ui-bridge/client/channel.js'
import WebSocket from 'ws'
import { ASKS, phoneRig } from './phone-rig.js'

const SECRET_HOOK = 'http://127.0.0.1:1/secret-path'

async function setUp(options?: Parameters<typeof phoneRig>[0]) {
  const rig = await phoneRig(options)
  const serve = async () => {
    const { admit: guest, serve: tell } = rig.extensions[0]!
    const methods = { 'daemon.stop': () => 'stopped' }
    const bridge = await serveBridge({ bide: rig.bide, token: 'the-whole-token', version: '1', guest, methods })
    onTestFinished(() => bridge.close())
    tell!({ bide: rig.bide, url: bridge.url })
    return bridge.url
  }
  const open = async (where: Parameters<typeof connect>[0]) => {
    const client = await connect(where)
    onTestFinished(() => client.close())
    return client
  }
  const url = await serve()
  const link = await rig.bide.pair({ name: 'pixel' })
  return { rig, url, link, serve, open, device: await open(link), session: await rig.start({ name: 'db' }) }
}

test('a link pairs once, for a credential that lasts through a restart and is not stored', async () => {
  const { rig, url, link, serve, open, device } = await setUp()
  const late = await rig.bide.pair()
  await expect(open(link)).rejects.toThrow('has been used')
  await expect(open({ url, token: 'pair-0123' })).rejects.toThrow('is wrong')
  await rig.restart(10 * MINUTE)
  const again = await serve()
  await expect(open({ url: `${again}/${new URL(late.url).hash}` })).rejects.toThrow('has expired')
  expect((await (await open({ url: again, token: device.credential })).list()).items).toHaveLength(1)
  expect(await rig.refused()).toHaveLength(3)
  expect((await rig.bide.phone()).devices).toMatchObject([{ name: 'pixel', seenAt: rig.clock.now() }])
  expect(readFileSync(join(rig.dataDir, 'phone.json'), 'utf8')).not.toContain(device.credential)
})

test('a revoked device is cut off at once, and another goes on', async () => {
  const { rig, url, open, device } = await setUp()
  const other = await open(await rig.bide.pair())
  await rig.bide.revokeDevice({ device: 'pixel' })
  await expect(device.list()).rejects.toThrow('revoked')
  await eventually(() => expect(device.connection).toBe('closed'))
  await expect(open({ url, token: device.credential })).rejects.toMatchObject({ code: 'unauthorized' })
  expect((await other.list()).items).toHaveLength(1)
  await expect(rig.bide.revokeDevice({ device: 'pixel' })).rejects.toMatchObject({ code: 'not_found' })
})

test('every action outside its scope is refused and recorded', async () => {
  const { rig, url, device, session } = await setUp()
  const served: string[] = []
  for (const name of Object.keys(params)) {
    const error = await device[name]({ session: 'nobody' }).catch((thrown) => thrown)
    if (error?.code !== 'unauthorized') served.push(name)
  }
  const reads = 'audit commands diff get list report search settings status transcript watches'
  const acts =
    'abort answer approve checkIn deny dismiss interrupt keepWaiting send snooze stop stopCommand unsend unsnooze'
  expect(served.sort()).toEqual(`${reads} ${acts}`.split(' ').sort())
  await expect(device.send({ session: 'db', text: 'Go.', permissions: 'allow' })).rejects.toThrow('with permissions')
  expect(await rig.refused()).toContain('pixel: A phone may not use create; do that at the computer.')
  expect(await session.view()).toMatchObject({ permissions: 'ask' })

  const raw = new Channel({ locate: () => ({ url, token: device.credential! }), Socket: WebSocket, client: 'bide' })
  onTestFinished(() => raw.close())
  await raw.open()
  await expect(raw.call('daemon.stop', {}, false)).rejects.toThrow('no method')
})

test('it sees only its own choices and no secret setting, and its answers make their turns remote', async () => {
  const { rig, device, session } = await setUp()
  const events: BideEvent[] = []
  device.subscribe((event) => events.push(event))
  await device.status()
  await rig.bide.configure({ set: { secondOpinionUrl: SECRET_HOOK } })
  await rig.bide.configure({ session: 'db', set: { secondOpinionUrl: SECRET_HOOK } })
  await session.emit(asksPermission('a'))
  const told = [await device.list(), await device.settings({ session: 'db' }), await device.get({ session: 'db' })]
  told.push(...(await Promise.all([device.status(), device.audit()])))
  expect(told[2].choices.map(({ action }) => action)).toEqual([
    'approve',
    'deny',
    'snooze',
    'send',
    'interrupt',
    'stop',
  ])
  expect(await device.approve({ session: 'db' })).toMatchObject({ requests: [], origin: 'remote' })
  told.push(await device.send({ session: 'db', text: 'Go on.', origin: 'local' }))
  expect(await session.view()).toMatchObject({ origin: 'remote' })
  expect(events.map(({ type }) => type)).toEqual(expect.arrayContaining(['snapshot', 'session', 'settings']))
  expect(JSON.stringify([told, events])).not.toMatch(/secret-path|"archive"/)
})

test('an approval of a request that has been replaced is refused and recorded', async () => {
  const { rig, open, device, session } = await setUp()
  const other = await open(await rig.bide.pair())
  await session.emit(asksPermission('a'), asksPermission('b'))
  const [{ params: shown }] = (await device.get({ session: 'db' })).choices
  await other.approve(shown)
  await expect(device.approve(shown)).rejects.toMatchObject({ code: 'refused' })
  expect(await session.view()).toMatchObject({ requests: [{ id: 'b' }] })
  expect(await rig.refused()).toEqual([expect.stringMatching(/^pixel: db does not wait for that approval/)])
})

test('it may deny a change of settings, but not approve one', async () => {
  const { rig, device, session } = await setUp()
  const card = { id: 'approval', kind: 'approval', text: 'Nudge?', change: { name: 'autoNudgeEnabled', value: true } }
  await rig.core.dispatch(session.id, { type: 'card.raised', card })
  const [{ key: seen }] = (await session.view()).cards
  for (const named of [{}, { request: 'approval' }, { seen }]) {
    await expect(device.approve({ session: 'db', ...named })).rejects.toThrow('a change of settings')
  }
  expect(await device.deny({ session: 'db', request: 'approval' })).toMatchObject({ cards: [] })
  expect(rig.core.settings().autoNudgeEnabled).toBe(false)
})

test('its Stops are limited to five a minute, over all its connections', async () => {
  const { rig, url, open, device, session } = await setUp()
  const tab = await open({ url, token: device.credential })
  const idle = await rig.start()
  for (let count = 0; count < 5; count++) await tab.stop({ session: idle.id })
  await expect(device.interrupt({ session: 'db' })).rejects.toMatchObject({ code: 'limit_reached' })
  expect(await session.view()).toMatchObject({ status: 'running' })
  await rig.clock.advance(MINUTE)
  expect(await device.stop({ session: 'db' })).toMatchObject({ status: 'stopped' })
})

test("a proxy's address is allowed as an origin, and leads the link", async () => {
  const { rig } = await setUp()
  expect((await rig.bide.pair({ url: 'https://bide.example/agents' })).url).toMatch(
    /^https:\/\/bide.example\/agents\/#token=/,
  )
  expect(rig.core.settings().allowedOrigins).toEqual(['https://bide.example'])
  await expect(rig.bide.pair({ url: 'bide.example' })).rejects.toThrow('http or https')
})

test('a damaged file is set aside and reported, and lets nobody in', async () => {
  const { rig, serve, open, device } = await setUp()
  await rig.restart(0, () => writeFileSync(join(rig.dataDir, 'phone.json'), '{"devices": ['))
  expect((await rig.bide.status()).problems).toEqual([expect.stringContaining('set aside')])
  await expect(open({ url: await serve(), token: device.credential })).rejects.toThrow('not paired')
})

test('a picture with an answer follows it, and one that is refused takes its message with it', async () => {
  const { rig, device, session } = await setUp()
  const send = (...files: Buffer[]) =>
    device.send({ session: 'db', text: 'Not that.', images: files.map((bytes) => bytes.toString('base64')) })
  await session.emit(asksPermission('a'))
  const large = Buffer.concat([picture(), Buffer.alloc(1.3 * 2 ** 20)])
  await expect(send(large, large)).rejects.toMatchObject({ code: 'too_large' })
  await expect(send(picture(), Buffer.from('<svg/>'))).rejects.toThrow('Picture 2 is not')
  expect(await rig.refused()).toEqual([expect.stringContaining('Picture 2'), expect.stringContaining('2.5 MB')])
  expect(await send(picture())).toMatchObject({ delivery: 'answer' })
  await session.reply('I will leave it.')
  expect(session.agent.received.at(-1)).toMatchObject({ images: [{ mediaType: 'image/png' }] })
})

test('an engine that takes no pictures refuses them by name', async () => {
  const { device, session } = await setUp({ images: false })
  await session.reply(ASKS)
  const sent = device.send({ session: 'db', text: 'This.', images: [picture().toString('base64')] })
  await expect(sent).rejects.toThrow('The scripted engine of db takes no pictures')
  expect((await session.view()).inbox).toMatchObject({ text: ASKS })
})
