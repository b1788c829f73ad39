import { execFileSync } from 'node:child_process'
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { openDataFolder } from '../../src/io/open-data-folder.js'
import { withoutStores } from '../../src/io/store-descriptors.js'
import { tempFolder } from '../support/scripted-rig.js'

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

test('a commit that finds no space rejects, and the process and the store go on', () => {
  const script = `
    import { openDataFolder } from ${JSON.stringify(new URL('../../dist/io/open-data-folder.js', import.meta.url).href)}
    process.on('SIGXFSZ', () => {})
    const store = openDataFolder(process.argv[1])
    const outcome = (value) => store.commit([{ key: ['k'], value }]).then(() => 'kept', () => 'refused')
    console.log(await outcome('small'), await outcome('x'.repeat(8e6)), store.get(['k']), await outcome('next'))
    await store.close()`
  const limited = [
    '-c',
    'ulimit -f 2000; exec "$@"',
    'sh',
    process.execPath,
    '--input-type=module',
    '-e',
    script,
    tempFolder(),
  ]
  expect(execFileSync('/bin/sh', limited, { encoding: 'utf8', stdio: 'pipe' })).toBe('kept refused small kept\n')
})

test('a store file that is no store is refused untouched, with the cure', () => {
  const folder = tempFolder()
  const damaged = Buffer.alloc(20_000, 'not a store')
  mkdirSync(join(folder, 'store'))
  writeFileSync(join(folder, 'store/data.mdb'), damaged)
  expect(() => openDataFolder(folder)).toThrow(/is damaged.*backup/)
  expect(readFileSync(join(folder, 'store/data.mdb')).equals(damaged)).toBe(true)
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
