import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import type { Key } from '../../src/actors/contract/ports.js'
import { openDataFolder } from '../../src/io/store/open-data-folder.js'
import { AGENT, cheapBide } from '../support/cheap-bide.js'
import { runBide } from '../support/run-bide.js'

const ONE_SENTENCE = /^bide: [^\n]+\n$/

async function overwrite(dataDir: string, key: Key, value: string): Promise<void> {
  const store = openDataFolder(dataDir)
  await store.commit([{ key, value }])
  await store.close()
}

// Permissions do not stop root, but a file in the way stops everybody.
test.each([[['serve']], [['run', ...AGENT, 'say Done.']]])(
  'a data folder that cannot be written ends %j',
  async (args) => {
    const bide = cheapBide()
    writeFileSync(join(bide.root, 'file'), '')
    const { code, stdout, stderr } = await runBide({ ...bide, data: join(bide.root, 'file/data') }, args)
    expect({ code, stdout }).toEqual({ code: 1, stdout: '' })
    expect(stderr).toMatch(ONE_SENTENCE)
    expect(stderr).toMatch(/file\/data cannot be written .*--data/)
  },
)

test('data of a newer format is refused untouched', async () => {
  const bide = cheapBide()
  await overwrite(bide.data, ['meta', 'format'], '999')
  const stored = () => readFileSync(join(bide.data, 'store/data.mdb'))
  const before = stored()
  for (const command of ['ls', 'serve']) {
    const { code, stderr } = await bide.run(command)
    expect(code).toBe(1)
    expect(stderr).toMatch(ONE_SENTENCE)
    expect(stderr).toMatch(/format 999.*upgrade Bide/)
  }
  expect((await bide.run('doctor')).stdout).toMatch(/^data +problem .*format 999/m)
  expect(stored().equals(before)).toBe(true)
})

test('a store that is no database is named, and left as it is', async () => {
  const bide = cheapBide()
  const [file, text] = [join(bide.data, 'store/data.mdb'), 'This is no database.\n'.repeat(2000)]
  mkdirSync(join(bide.data, 'store'))
  writeFileSync(file, text)
  const { code, stderr } = await bide.run('ls')
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringMatching(/store is damaged .*backup/) })
  expect(readFileSync(file, 'utf8')).toBe(text)
})

test('a damaged record is reported, and the other sessions are still listed', async () => {
  const bide = cheapBide()
  const [[damaged], [healthy]] = [
    await bide.json('new', ...AGENT, 'say One.'),
    await bide.json('new', ...AGENT, 'say Two.'),
  ]
  await bide.json('daemon', 'stop', '--all')
  await overwrite(bide.data, ['session', String(damaged?.id)], '{"snapshot":')

  const { code, stdout, stderr } = await bide.run('ls')
  expect(code).toBe(0)
  expect(stdout).toContain(healthy?.id)
  expect(stdout).not.toContain(damaged?.id)
  expect(stderr).toContain('damaged')
  await bide.json('daemon', 'start')
  expect((await bide.run('inbox')).stderr).toMatch(/Problem:.*damaged/)
  expect((await bide.run('daemon', 'status')).stdout).toMatch(/Problem:.*damaged.*bide daemon clear/)
  await bide.json('daemon', 'clear')
  expect((await bide.run('daemon', 'status')).stdout).not.toContain('Problem')
})
