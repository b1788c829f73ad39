import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { openDataFolder } from '../../../src/io/store/open-data-folder.js'
import { withoutStores } from '../../../src/io/store/store-descriptors.js'
import { tempFolder } from '../../support/scripted-rig.js'

/** Text that compression cannot shorten. */
const noise = (chars) => createHash('shake256', { outputLength: chars / 2 }).digest('hex')

function open() {
  const store = openDataFolder(tempFolder())
  onTestFinished(() => store.close())
  return store
}

test('a scan keeps to its prefix, in the order of numbers, in both directions', async () => {
  const store = open()
  const keys = [
    ['row', 'a', 2],
    ['row', 'a', 10],
    ['row', 'a', 1],
    ['row', 'ab', 1],
    ['rows', 1],
  ]
  await store.commit(keys.map((key) => ({ key, value: '' })))
  const scan = (range) => [...store.scan({ prefix: ['row', 'a'], ...range })].map(({ key }) => key[2])
  expect([scan({}), scan({ reverse: true, limit: 2 }), scan({ after: ['row', 'a', 2] })]).toEqual([
    [1, 2, 10],
    [10, 2],
    [10],
  ])
  expect(store.count(['row'])).toBe(4)
})

test('a commit with a bad key writes nothing, and a read does not see a commit before it resolves', async () => {
  const store = open()
  await expect(
    store.commit([
      { key: ['a'], value: '1' },
      { key: ['x'.repeat(3000)], value: '' },
    ]),
  ).rejects.toThrow(/too long/)
  const committed = store.commit([{ key: ['b'], value: '2' }])
  expect(store.get(['b'])).toBeUndefined()
  await committed
  expect([store.get(['a']), store.get(['b'])]).toEqual([undefined, '2'])
})

/** Runs a script, in which `open()` opens the folder, where no file can grow past so many blocks. */
function runWithFileLimit(blocks: number, folder: string, body: string): string {
  const script = `
    import { openDataFolder } from ${JSON.stringify(new URL('../../../dist/io/store/open-data-folder.js', import.meta.url).href)}
    import { randomBytes } from 'node:crypto'
    process.on('SIGXFSZ', () => {})
    const open = () => openDataFolder(process.argv[1])
    ${body}`
  const node = [process.execPath, '--input-type=module', '-e', script, folder]
  const limited = ['-c', `ulimit -f ${blocks}; exec "$@"`, 'sh', ...node]
  return execFileSync('/bin/sh', limited, { encoding: 'utf8', stdio: 'pipe' })
}

test('a commit that finds no space rejects, and the process and the store go on', () => {
  const body = `
    const store = open()
    const outcome = (value) => store.commit([{ key: ['k'], value }]).then(() => 'kept', () => 'refused')
    console.log(await outcome('small'), await outcome(randomBytes(4e6).toString('hex')), store.get(['k']), await outcome('next'))
    await store.close()`
  expect(runWithFileLimit(2000, tempFolder(), body)).toBe('kept refused small kept\n')
})

test('a store file that is no store is refused untouched, with the cure', () => {
  const folder = tempFolder()
  const damaged = Buffer.alloc(20_000, 'not a store')
  mkdirSync(join(folder, 'store'))
  writeFileSync(join(folder, 'store/data.mdb'), damaged)
  expect(() => openDataFolder(folder)).toThrow(/is damaged.*backup/)
  expect(readFileSync(join(folder, 'store/data.mdb')).equals(damaged)).toBe(true)
})

/** The file of a store with branch, leaf and overflow pages. */
async function storeFile(): Promise<{ folder: string; file: string; whole: Buffer }> {
  const folder = tempFolder()
  const store = openDataFolder(folder, { durable: false })
  await store.commit(Array.from({ length: 300 }, (_, at) => ({ key: ['row', at], value: noise(500) })))
  await store.commit([{ key: ['long'], value: noise(200_000) }])
  await store.close()
  const file = join(folder, 'store/data.mdb')
  return { folder, file, whole: readFileSync(file) }
}

test.each<[string, (whole: Buffer) => Buffer]>([
  ['is empty', () => Buffer.alloc(0)],
  ['is cut short', (whole) => whole.subarray(0, 1000)],
  ['is cut short', (whole) => whole.subarray(0, whole.length / 4)],
  ['is cut short', (whole) => whole.subarray(0, -100_000)],
  ['is overwritten', (whole) => whole.fill(0, whole.length / 4)],
  ['is overwritten', (whole) => whole.fill('other data', 200)],
  ['is overwritten', (whole) => whole.fill('other data', 65_536, 131_072)],
])('a store file that %s is refused untouched, with the cure (%#)', async (how, damage) => {
  const { folder, file, whole } = await storeFile()
  const damaged = damage(whole)
  writeFileSync(file, damaged)
  const message = expect.stringMatching(new RegExp(`data.mdb ${how}.*backup`))
  expect(() => openDataFolder(folder)).toThrow(expect.objectContaining({ code: 'data_damaged', message }))
  expect(readFileSync(file).equals(damaged)).toBe(true)
})

test('a store file that ends before pages which LMDB counted but never wrote is whole', async () => {
  const { folder, file, whole } = await storeFile()
  const [pageBytesAt, lastPageAt] = [48, 144]
  for (const at of [lastPageAt, whole.readUInt32LE(pageBytesAt) + lastPageAt])
    whole.writeBigUInt64LE(whole.readBigUInt64LE(at) + 3n, at)
  writeFileSync(file, whole)
  const again = openDataFolder(folder)
  onTestFinished(() => again.close())
  expect(again.count(['row'])).toBe(300)
})

test('a store that finds no room as it is made leaves no half file behind', () => {
  const folder = tempFolder()
  expect(runWithFileLimit(8, folder, 'try { open() } catch (error) { console.log(error.code) }')).toBe(
    'data_unwritable\n',
  )
  expect(readdirSync(join(folder, 'store'))).toEqual([])
})

test.runIf(process.platform === 'linux')('a program that Bide starts inherits neither the store nor its lock', () => {
  const folder = tempFolder()
  const store = openDataFolder(folder)
  onTestFinished(() => store.close())
  const list = (stdio) => execFileSync('ls', ['-l', '/dev/fd/'], { encoding: 'utf8', stdio })
  expect(list('pipe')).toContain(folder)
  expect(withoutStores(['pipe', 'pipe', 'pipe'], list)).not.toContain(folder)
})

test.runIf(process.platform === 'linux')('a data folder that can never be made is refused at once', () => {
  expect(() => openDataFolder('/proc/none/bide')).toThrow(/cannot be written/)
})

test('the empty file of a first start that was killed is no damage', async () => {
  const folder = tempFolder()
  mkdirSync(join(folder, 'store'))
  for (const name of ['being-made', 'data.mdb']) writeFileSync(join(folder, 'store', name), '')
  const store = openDataFolder(folder)
  onTestFinished(() => store.close())
  await store.commit([{ key: ['a'], value: 'b' }])
  expect(readdirSync(join(folder, 'store'))).toEqual(['data.mdb', 'lock.mdb'])
})
