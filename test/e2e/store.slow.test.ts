import { randomBytes } from 'node:crypto'
import { copyFileSync, mkdirSync, readdirSync, readFileSync, statSync, watch } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import type { Client } from '../../src/ui-bridge/client/index.js'
import { baselineAcpCommand } from '../support/baseline-acp-command.js'
import { AGENT, cheapBide } from '../support/cheap-bide.js'
import { startDaemon } from '../support/start-daemon.js'

const PATIENT = { timeout: 60_000, interval: 50 }

const filesWith = (folder: string, text: string) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter(
    (file) => statSync(join(folder, file)).isFile() && readFileSync(join(folder, file)).includes(text),
  )

async function repliesOf(client: Client, session: string): Promise<string[]> {
  const { rows } = await client.transcript({ session, after: 0, limit: 500 })
  return rows.flatMap((row) => (row.kind === 'reply' ? row.text : []))
}

test(
  'a daemon that is killed while it compacts loses nothing, and its agent goes on',
  { timeout: 240_000 },
  async () => {
    const bide = cheapBide()
    const folder = join(bide.data, 'store')
    let daemon = await startDaemon(bide)
    let client = await daemon.connect()
    const { id: session } = await client.create({ engine: 'acp', command: baselineAcpCommand(), cwd: bide.cwd })
    const [said, pids] = [[], new Set()]
    // The copy's file changes as it is made, filled and renamed, so each kill comes at a later stage.
    for (const changes of [1, 3, 6, 9, Infinity]) {
      said.push(`Reply ${said.length} is ${randomBytes(8000).toString('hex')}.`)
      await client.send({ session, text: `say ${said.at(-1)}` })
      let seen = 0
      const { child } = daemon
      const watcher = watch(
        folder,
        (_, name) => name === 'compacting.mdb' && ++seen === changes && child.kill('SIGKILL'),
      )
      const lost = daemon.done.then(() => client.close())
      await Promise.race([client.compact().catch(() => {}), lost])
      child.kill('SIGKILL')
      await lost
      watcher.close()
      expect(seen).toBeGreaterThan(0)

      daemon = await startDaemon(bide)
      client = await daemon.connect()
      await expect.poll(() => repliesOf(client, session), PATIENT).toEqual(said)
      pids.add((await client.get({ session })).enginePid)
      expect(readdirSync(folder).sort()).toEqual(['data.mdb', 'lock.mdb'])
    }
    expect([...pids]).toEqual([expect.any(Number)])
  },
)

test('from the command line: back up, prune, compact, and restore', async () => {
  const [key, words] = [randomBytes(12).toString('hex'), randomBytes(12).toString('base64url')]
  const bide = cheapBide({ SOME_API_KEY: key })
  await bide.json('daemon', 'start')
  await bide.json('run', ...AGENT, '--name', 'old', `think ${words}\nsay It is done.`)
  await bide.json('backup', 'copy')
  expect(await bide.json('prune', '--older-than', '1s')).toEqual([])
  await bide.json('archive', 'old')
  const dryRun = () => bide.json('prune', '--older-than', '1s', '--dry-run')
  await expect.poll(dryRun, PATIENT).toMatchObject([{ name: 'old', deleted: false }])
  expect(await bide.json('prune', '--older-than', '90d')).toEqual([])
  expect(await bide.json('prune', '--older-than', '1s')).toMatchObject([{ name: 'old', deleted: true }])
  expect(filesWith(bide.data, key)).toEqual([])
  expect(filesWith(bide.data, words)).not.toEqual([])
  const [{ bytes }] = await bide.json('compact')
  expect(filesWith(bide.data, words)).toEqual([])
  expect(bytes).toBe(statSync(join(bide.data, 'store/data.mdb')).size)
  expect((await bide.run('daemon', 'status')).stdout).toMatch(/\d+(\.\d)? kB/)

  const restored = cheapBide()
  mkdirSync(join(restored.data, 'store'))
  copyFileSync(join(bide.cwd, 'copy'), join(restored.data, 'store/data.mdb'))
  expect((await restored.run('log', 'old')).stdout).toContain('It is done.')
})
