import { crc32, deflateSync } from 'node:zlib'

/** A real PNG of one grey, 8 pixels square. */
export function picture(grey = 128): Buffer {
  const chunk = (name: string, data: Buffer): Buffer => {
    const body = Buffer.concat([Buffer.from(name), data])
    const whole = Buffer.concat([Buffer.alloc(4), body, Buffer.alloc(4)])
    whole.writeUInt32BE(data.length)
    whole.writeUInt32BE(crc32(body), whole.length - 4)
    return whole
  }
  const rows = Buffer.concat(Array.from({ length: 8 }, () => Buffer.from([0, ...Array(8).fill(grey)])))
  return Buffer.concat([
    Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'),
    chunk('IHDR', Buffer.from([0, 0, 0, 8, 0, 0, 0, 8, 8, 0, 0, 0, 0])),
    chunk('IDAT', deflateSync(rows)),
    chunk('IEND', Buffer.alloc(0)),
  ])
}
