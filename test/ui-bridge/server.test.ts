import { once } from 'node:events'
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { get, type IncomingMessage } from 'node:http'
import type { Socket } from 'node:net'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { Ajv } from 'ajv'
import { expect, test } from 'vitest'
import { params } from '../../src/actors/contract/params.js'
import { engineSandbox } from '../support/engine-sandbox.js'
import { openBridge, TOKEN } from './open-bridge.js'

async function fetchRaw(url: string, path: string, headers = {}) {
  const [response]: IncomingMessage[] = await once(get(url, { path, headers, agent: false }), 'response')
  return { status: response?.statusCode, headers: response?.headers, body: response && (await text(response)) }
}

test('nothing is served before the right token, and the socket is closed', async () => {
  const { raw } = await openBridge()
  for (const first of [
    { type: 'hello', token: 'wrong' },
    { type: 'request', id: 1, method: 'list' },
  ]) {
    const peer = await raw()
    expect(await peer.ask(first)).toMatchObject({ type: 'error', error: { code: 'unauthorized' } })
    expect(await peer.closed).toBe(1008)
  }
})

test('a client of another protocol is told the cure', async () => {
  const { raw } = await openBridge()
  const { error } = await (await raw()).ask({ type: 'hello', token: TOKEN, protocol: 2 })
  expect(error).toEqual({ code: 'version_mismatch', message: expect.stringContaining('bide daemon restart') })
})

test('a foreign Origin or Host is refused until it is listed', async () => {
  const { raw, bridge, supervisor } = await openBridge()
  const foreign = [{ origin: 'https://ui.example' }, { headers: { Host: 'ui.example' } }]
  const neverListed = [{ origin: 'null' }, { origin: 'http://127.0.0.1:1' }, { origin: 'http://ui.example' }]
  for (const options of foreign) await expect(raw(options)).rejects.toThrow('403')
  for (const headers of [{ Host: `ui.example:${bridge.port}` }, { Origin: 'https://ui.example' }] as Record<
    string,
    string
  >[])
    expect(await fetchRaw(bridge.url, '/', headers)).toMatchObject({
      status: 403,
      body: expect.stringContaining('allowedOrigins'),
    })

  await supervisor.configure({ set: { allowedOrigins: ['https://ui.example/'] } })
  for (const options of [...foreign, { origin: `http://localhost:${bridge.port}` }]) {
    expect(await (await raw(options)).ask({ type: 'hello', token: TOKEN })).toMatchObject({ type: 'welcome' })
  }
  for (const options of neverListed) await expect(raw(options)).rejects.toThrow('403')
})

test('a bad message gets a coded error, and the connection goes on', async () => {
  const peer = await (await openBridge()).signedIn()
  const request = (method: string, argument?: object) => ({ type: 'request', id: 7, method, params: argument })
  const cases: [message: unknown, id: number | null, code: string][] = [
    ['{"type":', null, 'bad_request'],
    ['null', null, 'bad_request'],
    [{ type: 'request', id: 7 }, 7, 'bad_request'],
    [request('close'), 7, 'bad_request'],
    [request('constructor'), 7, 'bad_request'],
    [request('get', { session: 5 }), 7, 'invalid_argument'],
    [request('get', { session: 'nobody' }), 7, 'unknown_session'],
    [request('get', { session: `\\"${'['.repeat(99)}` }), 7, 'unknown_session'],
    [`${'['.repeat(100_000)}${']'.repeat(100_000)}`, null, 'bad_request'],
    [request('send', { session: 'a', text: 'x'.repeat(4 * 2 ** 20) }), null, 'too_large'],
  ]
  for (const [message, id, code] of cases) expect(await peer.ask(message)).toMatchObject({ id, error: { code } })
  expect(await peer.ask(request('list'))).toEqual({ type: 'result', id: 7, result: { items: [], next: null } })
})

test('a broken or far too large frame closes that socket alone', async () => {
  const { signedIn, client } = await openBridge()
  const [other, broken, huge] = [await client(), await signedIn(), await signedIn()]
  const wire: Socket = Reflect.get(broken.socket, '_socket')
  wire.write(Buffer.from([0xff, 0xff, 0xff, 0xff]))
  huge.socket.send(Buffer.alloc(9 * 2 ** 20))
  expect([await broken.closed, await huge.closed]).toEqual([1002, 1009])
  expect(await other.list()).toMatchObject({ items: [] })
})

test('a client that never reads is dropped, and the others notice nothing', async () => {
  const big = 'x'.repeat(2 ** 20)
  const { signedIn, client, bridge } = await openBridge({ maxBacklogBytes: 2 ** 20, methods: { big: () => big } })
  const [other, deaf] = [await client(), await signedIn()]
  deaf.socket.pause()
  for (let id = 0; id < 64; id++) deaf.socket.send(JSON.stringify({ type: 'request', id, method: 'big' }))
  const metrics = async () => (await fetchRaw(bridge.url, '/metrics', { Authorization: `Bearer ${TOKEN}` })).body
  await expect.poll(metrics, { timeout: 60_000 }).toMatch(/bridge_clients 1\n[^]*dropped_total 1\n/)
  expect(await other.list()).toMatchObject({ items: [] })
})

test('/healthz is open, /metrics needs the token, and only the console is served as files', async () => {
  const { root } = engineSandbox()
  mkdirSync(join(root, 'console'))
  writeFileSync(join(root, 'console/index.html'), 'the console')
  writeFileSync(join(root, 'private.js'), 'private')
  const { url } = (await openBridge({ consoleDir: join(root, 'console') })).bridge
  expect(await fetchRaw(url, '/healthz')).toMatchObject({ status: 200 })
  expect(await fetchRaw(url, '/metrics', { Authorization: 'Bearer wrong' })).toMatchObject({ status: 401 })
  const metrics = await fetchRaw(url, '/metrics', { Authorization: `Bearer ${TOKEN}` })
  expect(metrics.body).toContain('bide_sessions{status="held"} 0\n')
  const page = await fetchRaw(url, '/')
  expect(page).toMatchObject({ status: 200, body: 'the console' })
  expect(page.headers?.['content-security-policy']).toMatch(/default-src 'none'.*script-src 'self';/)
  for (const path of ['/../private.js', '/%2e%2e/private.js', '/missing.js']) {
    expect(await fetchRaw(url, path)).toMatchObject({ status: 404 })
  }
})

test('real traffic fits the published schema', async () => {
  const ajv = new Ajv({ strict: false, validateFormats: false })
  ajv.addSchema(JSON.parse(readFileSync('docs/bridge.schema.json', 'utf8')), 'bridge')
  const expectFit = (path: string, value: unknown) =>
    expect(ajv.validate(`bridge#/definitions/${path}`, value), `${path}: ${ajv.errorsText()}`).toBe(true)
  const { raw, supervisor, agent } = await openBridge()
  const peer = await raw()
  expect((await peer.ask({ type: 'hello', token: TOKEN })).actions).toEqual(Object.keys(params))
  expectFit('ServerMessage', await peer.ask({ type: 'subscribe', id: 1 }))
  const { id: session } = await supervisor.create({ ...agent, prompt: 'run true\nsay Which one?' })
  for (let message; message?.event.session?.status !== 'surfaced';)
    expectFit('ServerMessage', (message = await peer.next()))
  peer.socket.send(JSON.stringify({ type: 'cancel', id: 1 }))

  const reads = {
    get: { session },
    transcript: { session },
    history: { owner: session },
    settings: {},
    audit: {},
    status: {},
  }
  for (const [method, argument] of Object.entries(reads)) {
    let answer = await peer.ask({ type: 'request', id: 2, method, params: argument })
    while (answer.id !== 2) answer = await peer.next()
    expectFit(`Results/properties/${method}`, answer.result)
  }
  expect(ajv.validate('bridge#/definitions/Results/properties/get', { id: session })).toBe(false)
})

test('the exchange in docs/bridge.md is what a daemon says', async () => {
  const peer = await (await openBridge()).raw()
  const lines = [...readFileSync('docs/bridge.md', 'utf8').matchAll(/^→ (.*)\n← (.*)$/gm)]
  expect(lines).not.toEqual([])
  for (const [, sent = '', shown = ''] of lines) {
    const isExample = (key: string) => ['version', 'actions', 'message'].includes(key)
    const expected = JSON.parse(shown, (key, value) => (isExample(key) ? expect.anything() : value))
    expect(await peer.ask(sent.replace('TOKEN', TOKEN))).toEqual(expected)
  }
})
