import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { gunzipSync } from 'node:zlib'
import { describe, expect, test } from 'vitest'
import type { Row } from '../../src/actors/contract/views.js'
import { searchedText } from '../../src/actors/store/search-index.js'
import { rules } from '../../src/features/rules/rules.js'
import { ManualClock } from '../../src/testing/index.js'
import { MINUTE, scriptedRig, tempFolder } from '../support/scripted-rig.js'

const fixtures = new URL('../fixtures/', import.meta.url)
const formats = readdirSync(fixtures).flatMap((file) => /^format-(\d+)\.json$/.exec(file)?.[1] ?? [])

async function openFixture(format) {
  const stored = JSON.parse(readFileSync(new URL(`format-${format}.json`, fixtures), 'utf8'))
  const dataDir = tempFolder()
  mkdirSync(join(dataDir, 'store'))
  writeFileSync(join(dataDir, 'store/data.mdb'), gunzipSync(readFileSync(new URL(`format-${format}.mdb.gz`, fixtures))))
  for (const [name, text] of Object.entries(stored.secrets ?? {})) {
    mkdirSync(join(dataDir, 'secrets'), { recursive: true })
    writeFileSync(join(dataDir, 'secrets', name), text)
  }
  return {
    stored,
    rig: await scriptedRig({
      dataDir,
      clock: new ManualClock(stored.now),
      dormant: true,
      extensions: (core) => [rules(core)],
    }),
  }
}

test("today's format has a fixture", async () => {
  expect(formats).toContain((await scriptedRig()).core.store.get(['meta', 'format']))
})

describe.each(formats)('a store of format %s', (format) => {
  test('opens whole', async () => {
    const { stored, rig } = await openFixture(format)
    // What the chart says of a session is not stored, and is today's.
    const sessions = stored.sessions.map(({ choices, description, ...view }) => ({
      ...view,
      next: view.next.map(({ kind, dueAt }) => ({ kind, dueAt })),
    }))
    expect((await rig.bide.list()).items).toMatchObject(sessions)
    for (const [session, rows] of Object.entries(stored.transcripts))
      expect((await rig.bide.transcript({ session })).rows).toMatchObject(rows)
    expect(await rig.bide.rules()).toMatchObject(stored.rules ?? [])
    expect((await rig.bide.exportAudit()).good).toBe(1)
    expect(rig.core.launch(stored.sessions[0].id).env.GREETING).toBe('hello')
    expect((await rig.bide.send({ session: 'running', text: 'Again.', clientId: 'pending' })).delivery).toBe('repeat')
  })

  test('finds each session by its own words', async () => {
    const { stored, rig } = await openFixture(format)
    for (const [name, rows] of Object.entries<Row[]>(stored.transcripts)) {
      for (const words of rows.map(searchedText).filter((text) => text.trim())) {
        const { items } = await rig.bide.search({ words: words.slice(0, 100).replace(/\s+/g, ' '), limit: 100 })
        expect(items.map(({ session }) => session.name)).toContain(name)
      }
    }
  })

  test('gives each session every field and region that a new one has', async () => {
    const { stored, rig } = await openFixture(format)
    const partsOf = (id) => {
      const { context, value } = JSON.parse(rig.core.store.get(['session', id])!).snapshot
      return [Object.keys(context).sort(), Object.keys(value).sort()]
    }
    const fresh = partsOf((await rig.bide.create({ env: {} })).id)
    for (const { id } of stored.sessions) expect(partsOf(id)).toEqual(fresh)
  })

  test('goes on where it left off, in every state', async () => {
    const { stored, rig } = await openFixture(format)
    await rig.wakeAll()
    await rig.bide.settled()
    await rig.clock.advance(36 * MINUTE - 1)
    expect((await rig.bide.get({ session: 'held' })).status).toBe('held')
    await rig.clock.advance(1)
    expect((await rig.bide.get({ session: 'held' })).status).toBe('nudged')
    expect((await rig.bide.get({ session: 'question' })).inbox?.text).toBe('Which branch?')
    for (const { id } of stored.sessions) expect((await rig.bide.stop({ session: id })).status).toBe('stopped')
    expect((await rig.bide.audit({ limit: 500 })).items.map(({ rule }) => rule)).not.toContain('session-threw')
    expect((await rig.bide.status()).problems).toEqual([])
  })
})
