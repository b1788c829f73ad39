import { once } from 'node:events'
import { type AddressInfo, connect, createServer, type Server } from 'node:net'
import { expect, onTestFinished, test } from 'vitest'
import { type WebSocket, WebSocketServer } from 'ws'
import { CommandSocket } from '../../src/daemon/command-socket.js'

const portOf = (server: Server | WebSocketServer): number => (server.address() as AddressInfo).port

async function listening<Listener extends Server | WebSocketServer>(server: Listener): Promise<Listener> {
  onTestFinished(() => void server.close())
  await once(server, 'listening')
  return server
}

function dial(port: number) {
  const socket = new CommandSocket(`ws://127.0.0.1:${port}`)
  onTestFinished(() => socket.close())
  const heard: unknown[] = []
  socket.addEventListener('message', ({ data }) => heard.push(data))
  socket.addEventListener('error', ({ message }) => heard.push({ error: message }))
  const opened = new Promise((resolve) => socket.addEventListener('open', resolve))
  const closed = new Promise<unknown[]>((resolve) => socket.addEventListener('close', () => resolve(heard)))
  return { socket, opened, closed }
}

async function serve(onClient: (client: WebSocket) => void): Promise<number> {
  return portOf(await listening(new WebSocketServer({ host: '127.0.0.1', port: 0 }).on('connection', onClient)))
}

test('texts on both sides of each change of length arrive whole, both ways', async () => {
  const texts = [...[0, 125, 126, 65_535, 65_536].map((length) => 'a'.repeat(length)), 'é😀'.repeat(500_000)]
  const port = await serve((client) =>
    client.on('message', (text) => (String(text) === 'end' ? client.close() : client.send(String(text)))),
  )
  const { socket, opened, closed } = dial(port)
  await opened
  for (const text of [...texts, 'end']) socket.send(text)
  expect(await closed).toEqual(texts)
})

test('a message in fragments, around a ping and a byte at a time, is one message', async () => {
  const port = await serve((client) => {
    const bytes = Buffer.from('é'.repeat(200))
    client.send(bytes.subarray(0, 201), { binary: false, fin: false })
    client.ping()
    client.once('pong', () => {
      client.send(bytes.subarray(201), { binary: false, fin: true })
      client.close()
    })
  })
  const trickle = createServer({ noDelay: true }, async (near) => {
    const far = connect(port, '127.0.0.1').on('error', () => {})
    near.on('error', () => {}).pipe(far)
    for await (const chunk of far)
      for (const byte of chunk) await new Promise((resolve) => near.write(Buffer.of(byte), () => setImmediate(resolve)))
  })
  expect(await dial(portOf(await listening(trickle.listen(0, '127.0.0.1')))).closed).toEqual(['é'.repeat(200)])
})

test.each([
  ['HTTP/1.1 403 Forbidden\r\n\r\n', '403'],
  ['HTTP/1.1 101 Switching Protocols\r\nUpgrade: h2c\r\n\r\n', '101'],
  ['SSH-2.0-OpenSSH\r\n', 'not HTTP'],
  [`HTTP/1.1 200 OK\r\n${'More: a\r\n'.repeat(2000)}`, '200'],
])('another program on the port is refused at once (%#)', async (answer, status) => {
  const other = createServer((client) => void client.on('error', () => {}).write(answer))
  const { closed } = dial(portOf(await listening(other.listen(0, '127.0.0.1'))))
  expect(await closed).toEqual([{ error: `Unexpected server response: ${status}` }])
})
