import { closeSync, fstatSync, openSync, readSync } from 'node:fs'

/** A start must not grow with the store, so of a file that has its full length only this many pages are read. */
const MAX_CHECKED_PAGES = 1000

/** Byte offsets in LMDB's data format 2, on a 64-bit little-endian machine. */
const META = { magic: 24, version: 28, pageBytes: 48, roots: [88, 136], lastPage: 144, commit: 152, bytes: 160 }
const PAGE = { number: 0, flags: 18, slotBytes: 20, body: 24 }
const NODE = { valueBytes: 0, child: 0, flags: 4, keyBytes: 6, key: 8 }
const MAGIC = 0xbeefc0de
const VERSION = 2
const NO_PAGE = 2n ** 64n - 1n
const [BRANCH, LEAF, OVERFLOW] = [1, 2, 4]
const HAS_OVERFLOW = 1

/** A page that another refers to, with the flags that it may have and the bytes that must follow its start. */
interface Reference {
  number: number
  kinds: number
  bytes: number
}

/**
 * What is wrong with LMDB's file, as the end of the sentence "The file …". LMDB maps the file and trusts it, so a page
 * that is missing or overwritten would end the process with a signal. A layout that is not known here is left to LMDB.
 */
export function findStoreDamage(file: string): string | undefined {
  const fd = openSync(file, 'r')
  try {
    return findDamage(fd, fstatSync(fd).size)
  } finally {
    closeSync(fd)
  }
}

function findDamage(fd: number, size: number): string | undefined {
  if (size === 0) return 'is empty'
  const first = readAt(fd, 0, Buffer.alloc(META.bytes))
  if (!isMeta(first)) return undefined
  const cutShort = `is cut short at ${size} bytes`
  const pageBytes = first.readUInt32LE(META.pageBytes)
  if (size < 2 * pageBytes) return cutShort
  const second = readAt(fd, pageBytes, Buffer.alloc(META.bytes))
  if (pageBytes < META.bytes || !isMeta(second)) return 'is overwritten in its header'
  const meta = first.readBigUInt64LE(META.commit) >= second.readBigUInt64LE(META.commit) ? first : second
  const pages = Number(meta.readBigUInt64LE(META.lastPage)) + 1
  // The length alone proves nothing, since LMDB never writes a last page that was freed in the commit that made it.
  const most = size < pages * pageBytes ? pages : MAX_CHECKED_PAGES
  const roots = META.roots.map((at) => meta.readBigUInt64LE(at)).filter((root) => root !== NO_PAGE)
  const queue = roots.map((root) => treePage(Number(root), pageBytes))
  const page = Buffer.alloc(pageBytes)
  for (const reference of queue) {
    const start = reference.number * pageBytes
    if (reference.number < pages && start + reference.bytes > size) return cutShort
    const children = reference.number < pages && referencesOf(readAt(fd, start, page), reference)
    if (!children) return `is overwritten near byte ${start}`
    queue.push(...children.slice(0, Math.max(0, most - queue.length)))
  }
  return undefined
}

function readAt(fd: number, start: number, into: Buffer): Buffer {
  readSync(fd, into, 0, into.length, start)
  return into
}

function isMeta(page: Buffer): boolean {
  return page.readUInt32LE(META.magic) === MAGIC && page.readUInt16LE(META.version) === VERSION
}

function treePage(number: number, bytes: number): Reference {
  return { number, kinds: BRANCH | LEAF, bytes }
}

/** Undefined if this is not the page that was referred to. */
function referencesOf(page: Buffer, { number, kinds }: Reference): Reference[] | undefined {
  const kind = page.readUInt16LE(PAGE.flags) & kinds
  if (kind === 0 || Number(page.readBigUInt64LE(PAGE.number)) !== number) return undefined
  if (kind === OVERFLOW) return []
  try {
    const references: Reference[] = []
    for (let slot = 0; slot + 2 <= page.readUInt16LE(PAGE.slotBytes); slot += 2) {
      const node = PAGE.body + page.readUInt16LE(PAGE.body + slot)
      if (kind === BRANCH) references.push(treePage(page.readUIntLE(node + NODE.child, 6), page.length))
      else if (page.readUInt16LE(node + NODE.flags) & HAS_OVERFLOW) {
        const first = Number(page.readBigUInt64LE(node + NODE.key + page.readUInt16LE(node + NODE.keyBytes)))
        references.push({
          number: first,
          kinds: OVERFLOW,
          bytes: PAGE.body + page.readUInt32LE(node + NODE.valueBytes),
        })
      }
    }
    return references
  } catch {
    // An offset points out of the page.
    return undefined
  }
}
