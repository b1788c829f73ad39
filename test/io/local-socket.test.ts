import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, mkdirSync, mkdtempSync, rmSync, statSync } from 'node:fs'
import { connect } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { expect, onTestFinished, test } from 'vitest'
import { askLocalSocket } from '../../src/io/local-socket/ask-local-socket.js'
import { type HandleRequest, serveLocalSocket } from '../../src/io/local-socket/serve-local-socket.js'
import { MAX_LINE_BYTES } from '../../src/io/local-socket/socket-line.js'

function newAddress(under = ''): { dataDir: string; name: string; file: string } {
  const root = mkdtempSync(join(tmpdir(), 'socket-'))
  onTestFinished(() => rmSync(root, { recursive: true, force: true }))
  const dataDir = join(root, under)
  mkdirSync(dataDir, { recursive: true })
  return { dataDir, name: 'test', file: join(dataDir, 'test.sock') }
}

async function serve(address = newAddress(), handle: HandleRequest = (request) => request) {
  const server = await serveLocalSocket(address, handle)
  onTestFinished(() => server.close())
  return { address, server }
}

test.each([
  ['short', ''],
  ['too long for a socket path', 'é'.repeat(100)],
])('a private socket answers in a data folder whose path is %s', async (_, under) => {
  const { address, server } = await serve(newAddress(under))
  const request = { text: 'é\u2028\n'.repeat(100_000) }
  expect(await askLocalSocket(address, request)).toEqual(request)
  expect(statSync(address.file).mode & 0o777).toBe(0o600)
  await server.close()
  expect(existsSync(address.file)).toBe(false)
  await expect(askLocalSocket(address, 1)).rejects.toMatchObject({ code: 'unreachable' })
})

test('the socket of a killed server is replaced', async () => {
  const address = newAddress()
  const script = `require('net').createServer().listen(process.argv[1], () => process.kill(process.pid, 'SIGKILL'))`
  await once(spawn(process.execPath, ['-e', script, address.file]), 'exit')
  expect(existsSync(address.file)).toBe(true)
  await expect(askLocalSocket(address, 1)).rejects.toMatchObject({ code: 'unreachable' })
  await serve(address)
  expect(await askLocalSocket(address, 1)).toBe(1)
})

test("a handler's error reaches the client in its words", async () => {
  const { address } = await serve(newAddress(), () => Promise.reject(new Error('No such thing.')))
  await expect(askLocalSocket(address, 1)).rejects.toMatchObject({ code: 'refused', message: 'No such thing.' })
})

test.each([
  ['is not JSON', 'nonsense\n', /JSON/],
  ['never ends', 'x'.repeat(MAX_LINE_BYTES + 1), /send less/],
])('a line that %s is refused, and the next is served', async (_, line, error) => {
  const { address } = await serve()
  const socket = connect(address.file)
  socket.write(line)
  expect(JSON.parse(await text(socket)).error).toMatch(error)
  expect(await askLocalSocket(address, 2)).toBe(2)
})

test.each(['client', 'server'])('both sides learn that the %s has left a call', async (who) => {
  const calls: AbortSignal[] = []
  const { address, server } = await serve(newAddress(), (_, gone) => new Promise(() => calls.push(gone)))
  const leave = new AbortController()
  const failure = askLocalSocket(address, 1, leave.signal).catch((error: unknown) => error)
  await expect.poll(() => calls.length, { timeout: 60_000 }).toBe(1)
  if (who === 'client') leave.abort()
  else await server.close()
  expect(await failure).toMatchObject({ code: 'unreachable' })
  await expect.poll(() => calls[0]?.aborted, { timeout: 60_000 }).toBe(true)
})
