import { spawn, type ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { connect, createServer, type AddressInfo, type Socket } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { connect as connectClient } from '@nats-io/transport-node'
import { beforeEach, describe, onTestFinished } from 'vitest'
import { needProgram } from './need-program.js'

/** Tests that each need the server, and so set nothing up without it. */
export function describeWithNats(name: string, tests: () => void): void {
  describe(name, () => {
    beforeEach(() => void needProgram('nats-server'))
    tests()
  })
}

export type NatsServer = Awaited<ReturnType<typeof startNats>>

/** A real server on loopback, with more lines for its `config`. It ends with the test. */
export async function startNats(config = '', { jetstream = true } = {}) {
  const program = needProgram('nats-server')
  const root = mkdtempSync(join(tmpdir(), 'bide-nats-'))
  const store = join(root, 'store')
  writeFileSync(join(root, 'conf'), `${jetstream ? `jetstream { store_dir: "${store}" }` : ''}\n${config}\n`)
  let server: ChildProcess | undefined
  let port: number | undefined

  async function start(): Promise<void> {
    const child = spawn(program, ['-c', join(root, 'conf'), '-a', '127.0.0.1', '-p', '-1'])
    server = child
    let log = ''
    await new Promise<void>((resolve, reject) => {
      child.once('exit', () => reject(new Error(`nats-server ended:\n${log}`)))
      child.stderr.on('data', (text) => (log += text).includes('Server is ready') && resolve())
    })
    port = Number(/client connections on 127\.0\.0\.1:(\d+)/.exec(log)?.[1])
  }

  async function kill(): Promise<void> {
    const child = server
    port = server = undefined
    if (child?.kill('SIGKILL')) await once(child, 'exit')
  }

  onTestFinished(async () => {
    await kill()
    rmSync(root, { recursive: true, force: true })
  })
  await start()
  return {
    start,
    kill,
    cable: () => layCable(() => port),
    async publish(subject: string, text: string) {
      const client = await connectClient({ servers: `127.0.0.1:${port}` })
      client.publish(subject, text)
      await client.drain()
    },
    loseDisk: () => rmSync(store, { recursive: true }),
    /** All that the server has on its disk. */
    stored: () =>
      readdirSync(store, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile() && entry.name.endsWith('.blk'))
        .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'latin1'))
        .join(''),
  }
}

/** A way to the server that can be cut, and that keeps its port while the server is down, so no other test gets it. */
async function layCable(serverPort: () => number | undefined) {
  const sockets = new Set<Socket>()
  let isCut = false
  let heard = ''
  let cutsAt: string | undefined
  const cut = (): void => {
    isCut = true
    for (const socket of sockets) socket.destroy()
  }
  const relay = createServer({ noDelay: true }, (near) => {
    const port = serverPort()
    if (isCut || port === undefined) return void near.destroy()
    const far = connect({ port, host: '127.0.0.1', noDelay: true })
    for (const socket of [near, far]) {
      sockets.add(socket)
      socket.on('error', () => {}).on('close', () => [near, far].forEach((one) => sockets.delete(one.destroy())))
    }
    far.pipe(near)
    near.on('data', (bytes) => {
      const text = bytes.toString('latin1')
      heard += text
      if (cutsAt !== undefined && text.includes(cutsAt)) cut()
      else far.write(bytes)
    })
  })
  await once(relay.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => {
    cut()
    relay.close()
  })
  const address = `127.0.0.1:${(relay.address() as AddressInfo).port}`
  return {
    address,
    url: `nats://${address}`,
    cut,
    isCut: () => isCut,
    /** Cuts as the host sends this text, which never arrives. */
    cutAt: (text: string) => void (cutsAt = text),
    mend() {
      isCut = false
      cutsAt = undefined
    },
    /** All that the host has sent. */
    heard: () => heard,
  }
}
