import { connect, type Socket } from 'node:net'

// A random key and masks protect a proxy from a browser's scripts. Neither is here, so the key is the example of RFC 6455.
const KEY = 'dGhlIHNhbXBsZSBub25jZQ=='
const ACCEPT = 's3pPLMBiTxaQ9kYGzzhZRbK+xOo='
const MASK_BYTES = 4

/** Those of Node's HTTP parser and of `ws`. */
const MAX_HEAD_BYTES = 16 * 1024
const MAX_FRAME_BYTES = 100 * 1024 * 1024

const [FINAL, MASKED] = [0x80, 0x80]
const OPCODE = { continuation: 0, text: 1, close: 8, ping: 9, pong: 10 }
/** In the place of a length, these say that it follows in two bytes, or in eight. */
const [TWO_BYTES, EIGHT_BYTES] = [126, 127]

interface Heard {
  data: unknown
  message?: string
}

/**
 * The `bide` command's WebSocket to the daemon of its own machine. `ws` needs Node's HTTP client and crypto, which take
 * half as long to load as Node takes to start.
 */
export class CommandSocket {
  readonly #socket: Socket
  readonly #listeners = new Map<string, (event: Heard) => void>()
  #isOpen = false
  #unread: Buffer[] = []
  /** How many more bytes must come before `#unread` is worth joining. */
  #missingBytes = 0
  #fragments: Buffer[] = []

  constructor(url: string) {
    const { host, hostname, port } = new URL(url)
    const headers = ['Connection: Upgrade', 'Upgrade: websocket', 'Sec-WebSocket-Version: 13']
    this.#socket = connect({ host: hostname.replace(/^\[|\]$/g, ''), port: Number(port || 80), noDelay: true })
      .on('data', (chunk: Buffer) => this.#read(chunk))
      .on('error', ({ message }) => this.#tell('error', { message }))
      .on('close', () => this.#tell('close'))
    this.#socket.write(
      ['GET / HTTP/1.1', `Host: ${host}`, ...headers, `Sec-WebSocket-Key: ${KEY}`, '\r\n'].join('\r\n'),
    )
  }

  /** It keeps one listener of each type. */
  addEventListener(type: 'open' | 'message' | 'error' | 'close', listener: (event: Heard) => void): void {
    this.#listeners.set(type, listener)
  }

  send(text: string): void {
    this.#write(OPCODE.text, Buffer.from(text))
  }

  close(): void {
    this.#socket.destroy()
  }

  #tell(type: string, event?: Partial<Heard>): void {
    this.#listeners.get(type)?.({ data: undefined, ...event })
  }

  #write(opcode: number, payload: Buffer): void {
    const { length } = payload
    const [size, sizeBytes] = length < TWO_BYTES ? [length, 0] : length < 2 ** 16 ? [TWO_BYTES, 2] : [EIGHT_BYTES, 8]
    const head = Buffer.alloc(2 + sizeBytes + MASK_BYTES)
    head.set([FINAL | opcode, MASKED | size])
    if (size === TWO_BYTES) head.writeUInt16BE(length, 2)
    if (size === EIGHT_BYTES) head.writeBigUInt64BE(BigInt(length), 2)
    if (this.#socket.writable) this.#socket.write(Buffer.concat([head, payload]))
  }

  #read(chunk: Buffer): void {
    this.#unread.push(chunk)
    this.#missingBytes -= chunk.length
    if (this.#missingBytes > 0) return
    let bytes = Buffer.concat(this.#unread)
    while (!this.#socket.destroyed) {
      const needed = this.#isOpen ? this.#readFrame(bytes) : this.#readHead(bytes)
      this.#missingBytes = needed - bytes.length
      if (this.#missingBytes > 0) break
      bytes = bytes.subarray(needed)
    }
    this.#unread = [bytes]
  }

  /** Returns how many bytes it needs, and has taken them if they are there. */
  #readHead(bytes: Buffer): number {
    const end = bytes.indexOf('\r\n\r\n')
    const head = bytes.toString('latin1', 0, end < 0 ? MAX_HEAD_BYTES : end)
    const mayBeHttp = 'HTTP/'.startsWith(head.slice(0, 5))
    if (end < 0 && mayBeHttp && bytes.length < MAX_HEAD_BYTES) return bytes.length + 1
    const status = /^HTTP\/1\.[01] (\d{3})/.exec(head)?.[1] ?? 'not HTTP'
    this.#isOpen = status === '101' && head.includes(ACCEPT)
    if (this.#isOpen) this.#tell('open')
    else this.#socket.destroy(new Error(`Unexpected server response: ${status}`))
    return end + 4
  }

  /** As `#readHead`. */
  #readFrame(bytes: Buffer): number {
    const [first = 0, size = 0] = bytes
    const start = size === EIGHT_BYTES ? 10 : size === TWO_BYTES ? 4 : 2
    if (bytes.length < start) return start
    const length = start === 10 ? Number(bytes.readBigUInt64BE(2)) : start === 4 ? bytes.readUInt16BE(2) : size
    if (size & MASKED || length > MAX_FRAME_BYTES) this.#socket.destroy(new Error('it sent a frame that is not valid'))
    else if (bytes.length >= start + length) this.#take(first, bytes.subarray(start, start + length))
    return start + length
  }

  #take(first: number, payload: Buffer): void {
    const opcode = first & ~FINAL
    if (opcode === OPCODE.close) return this.close()
    if (opcode === OPCODE.ping) return this.#write(OPCODE.pong, payload)
    if (opcode !== OPCODE.text && opcode !== OPCODE.continuation) return
    this.#fragments.push(payload)
    if (first & FINAL) this.#tell('message', { data: Buffer.concat(this.#fragments.splice(0)).toString() })
  }
}
