import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { gunzipSync } from 'node:zlib'
import fc from 'fast-check'
import { expect, test, vi } from 'vitest'
import type { Row } from '../../src/actors/contract/views.js'
import { filterOf, filterTest } from '../../src/actors/store/gram-filter.js'
import { put } from '../../src/actors/store/ledger.js'
import { filteredSpans, searchedText } from '../../src/actors/store/search-index.js'
import { openDataFolder } from '../../src/io/store/open-data-folder.js'
import { ManualClock } from '../../src/testing/index.js'
import { searchAll } from '../../src/ui-bridge/client/search-all.js'
import { HOUR, KEEP_ALIVE, scriptedRig, tempFolder } from '../support/scripted-rig.js'

async function withSessions() {
  const rig = await scriptedRig()
  const login = await rig.start({ name: 'login', prompt: 'Fix the "École" page in C:\\site (v2).' })
  await login.emit(
    { type: 'tool.started', id: 't', name: 'Bash', summary: 'grep -r timeout src' },
    { type: 'tool.ended', id: 't', output: 'src/pool.ts: ETIMEDOUT' },
  )
  await login.reply(`${'Some words. '.repeat(50)}The Timeout was\ntoo short. 数据库已修复。`)
  await (await rig.start({ name: 'cache', prompt: 'Raise the timeout.' })).reply(KEEP_ALIVE)
  const names = async (words: string) => (await rig.bide.search({ words })).items.map(({ session }) => session.name)
  return { rig, login, names }
}

test('a search finds the sessions that have every word, wherever and however each is written', async () => {
  const { names } = await withSessions()
  expect(await names('TIMEOUT')).toEqual(['cache', 'login'])
  for (const words of ['"école"', 'C:\\site', '(v2).', 'etimedout', '数据库', 'login short', 'page  pool.ts'])
    expect(await names(words), words).toEqual(['login'])
  // Neither a pattern, nor the store's own words, nor those that Bide says in every session.
  for (const words of ['login raise', 't.meout', '.*', 'hidden', 'keep_alive', 'ntoo'])
    expect(await names(words), words).toEqual([])
})

test('a hit shows what was said before a tool call, and names its row', async () => {
  const { rig, login } = await withSessions()
  const { items } = await rig.bide.search({ words: 'timeout login' })
  const reply = (await login.rows()).find(({ kind }) => kind === 'reply')
  expect(items).toMatchObject([{ seq: reply!.seq, excerpt: expect.stringMatching(/^….{30,40}Timeout was too short/) }])
})

test('an archived session is found, a deleted one is not, and pages miss none', async () => {
  const { rig, names } = await withSessions()
  await rig.bide.archive({ session: 'login' })
  const first = await rig.bide.search({ words: 'timeout', limit: 1 })
  const second = await rig.bide.search({ words: 'timeout', cursor: first.next! })
  expect([...first.items, ...second.items].map(({ session }) => session.name)).toEqual(['cache', 'login'])
  const oneAtATime = (given: { words: string }) => rig.bide.search({ ...given, limit: 1 })
  expect(await searchAll({ search: oneAtATime }, { words: 'timeout', limit: 5 })).toMatchObject({
    items: [{}, {}],
    next: null,
  })
  await rig.bide.remove({ session: 'login' })
  expect(await names('timeout')).toEqual(['cache'])
  await expect(rig.bide.search({ words: ' ' })).rejects.toMatchObject({ code: 'invalid_argument' })
})

type Rig = Awaited<ReturnType<typeof scriptedRig>>

const SEED = 7
const said = (count: number, text = 'Step') =>
  Array.from({ length: count }, (_, n) => ({ type: 'text', text: `${text} ${n}.` }) as const)
const indexKeys = ({ core }: Rig) =>
  ['filter', 'unindexed'].flatMap((table) => Array.from(core.store.scan({ prefix: [table] }), ({ key }) => key))
const found = async ({ bide }: Rig, words: string) =>
  (await searchAll(bide, { words, limit: 100 })).items.map(({ session, seq }) => [session.id, seq])

/** Reads every row of every session. */
async function scanned({ bide }: Rig, words: string) {
  const patterns = words.split(' ').map((word) => new RegExp(word.replace(/[.\\]/g, '\\$&'), 'i'))
  const hits: unknown[] = []
  for (const { id, name, cwd, mailbox } of (await bide.list()).items) {
    const { rows } = await bide.transcript({ session: id, after: 0, limit: 500 })
    const all = [name, cwd, ...mailbox.map(({ text }) => text), ...rows.map(searchedText)].join(' ')
    const scores = rows.map(
      (row) => patterns.filter((word) => word.test(searchedText(row))).length - (row.kind === 'tool' ? 0.5 : 0),
    )
    const best = Math.max(0, ...scores)
    if (patterns.every((word) => word.test(all))) hits.push([id, best > 0 ? scores.indexOf(best) + 1 : null])
  }
  return hits
}

test('whatever sessions have done, a search finds what a plain scan does, and no row changes', async () => {
  const letter = fc.constantFrom(...'abcsSKkıİißẞσςΣéÉжЖǅǆſµ数据😀𐐀𐐨."\\/-7')
  const word = fc.string({ unit: letter, minLength: 1, maxLength: 9 })
  const kinds = ['say', 'start', 'end', 'reply', 'send', 'long', 'park', 'stop', 'archive', 'crash', 'restart'] as const
  const step = fc.record({ kind: fc.constantFrom(...kinds), who: fc.nat(1), call: fc.nat(1), text: word })
  const cut = fc.record({ step: fc.nat(), from: fc.nat(4), length: fc.integer({ min: 1, max: 7 }), casing: fc.nat(2) })
  const searches = fc.array(fc.array(cut, { minLength: 1, maxLength: 2 }), { minLength: 15, maxLength: 15 })
  const seen = { filters: 0, hits: 0, misses: 0 }
  const steps = fc.array(step, { minLength: 30, maxLength: 50 })
  const property = fc.asyncProperty(steps, searches, async (played, asked) => {
    const rig = await scriptedRig()
    const written = new Map<string, Row[]>()
    const listen = () =>
      rig.bide.subscribe((event) => {
        if (event.type !== 'session') return
        const rows = written.get(event.session.id) ?? []
        for (const row of event.rows) rows[row.seq - 1] = row
        written.set(event.session.id, rows)
      })
    listen()
    const restart = (restarted: Promise<void>) => restarted.then(listen)
    const ids = [(await rig.start()).id, (await rig.start()).id]
    for (const { kind, who, call, text } of played) {
      const [session, id] = [ids[who]!, `call-${call}`]
      const report = (...events) => rig.core.report(session, events)
      const acts = {
        say: () => report(...said(3), { type: 'text', text }),
        start: () => report({ type: 'tool.started', id, name: 'Bash', summary: text }),
        end: () => report({ type: 'tool.ended', id, output: text }),
        reply: () => report({ type: 'turn.ended' }),
        send: () => rig.bide.send({ session, text }),
        long: () => report({ type: 'text', text: `${'padding '.repeat(17_000)}${text}` }),
        park: () => rig.clock.advance(HOUR),
        stop: () => rig.bide.stop({ session }),
        archive: () => rig.bide.archive({ session }),
        crash: () => report({ type: 'process.exited', message: 'It crashed.' }),
        restart: () => restart(rig.restart()),
      }
      await acts[kind]().catch((error) => expect(error).toMatchObject({ code: 'refused' }))
      await rig.bide.settled()
      // A filter must hold also if it is made while rows are still open, as after a migration.
      if (kind === 'start') await restart(indexNow(rig, session))
      if (kind === 'end') expect(await found(rig, text), text).toEqual(await scanned(rig, text))
    }
    for (const session of ids) {
      const { rows, rowCount } = await rig.bide.transcript({ session, after: 0, limit: 500 })
      expect(rows).toHaveLength(rowCount)
      expect(rows).toEqual(expect.arrayContaining(written.get(session)!.filter(Boolean)))
    }
    seen.filters += indexKeys(rig).length
    for (const cuts of asked) {
      const typed = cuts.map(({ step, from, length, casing }) => {
        const chars = [...played[step % played.length]!.text]
        const part = chars
          .slice(from % chars.length)
          .slice(0, length)
          .join('')
        return [part, part.toUpperCase(), part.toLowerCase()][casing]
      })
      const hits = await found(rig, typed.join(' '))
      expect(hits, typed.join(' ')).toEqual(await scanned(rig, typed.join(' ')))
      seen[hits.length > 0 ? 'hits' : 'misses'] += 1
    }
    await rig.bide.close()
  })
  await fc.assert(property, { seed: SEED, numRuns: 15, endOnFailure: true })
  expect(Math.min(...Object.values(seen))).toBeGreaterThan(30)
})

async function indexNow(rig: Rig, id: string) {
  await rig.restart(0, async () => {
    const store = openDataFolder(rig.dataDir, { durable: false })
    await store.commit([{ key: ['unindexed', id], value: '' }])
    await store.close()
  })
}

test('a filter passes each character that a pattern takes for the same in another case', () => {
  const missed: string[] = []
  for (let code = 33; code <= 0xffff; code++) {
    const char = String.fromCharCode(code)
    for (const other of [char.toLowerCase(), char.toUpperCase()]) {
      const isSame = other !== char && new RegExp(`^${other}$`, 'i').test(char)
      if (isSame && !filterTest(`a${other}`)(filterOf([`a${char}b`]))) missed.push(char)
    }
  }
  expect(missed).toEqual([])
})

test('a session is indexed when its engine is parked, not as it works, and a search then reads few of its rows', async () => {
  const rig = await scriptedRig()
  const session = await rig.start()
  await session.emit(...said(300, 'Padding '.repeat(250)))
  const { rowCount } = await session.reply('Which quokka?')
  expect(indexKeys(rig)).toEqual([])
  await rig.clock.advance(HOUR)
  expect(indexKeys(rig).map(([table]) => table)).toEqual(['filter', 'filter', 'filter'])

  const { store } = rig.core
  const { scan } = store
  let packsRead = 0
  store.scan = function* (range) {
    for (const entry of scan(range)) yield (entry.key[0] === 'row' && packsRead++, entry)
  }
  expect([await found(rig, 'padding wombat'), packsRead]).toEqual([[], 0])
  expect(await found(rig, 'QUOKKA')).toEqual([[session.id, rowCount - 1]])
  expect(packsRead).toBeLessThan(store.count(['row']) / 2)

  const commit = vi.spyOn(store, 'commit')
  await rig.clock.advance(24 * HOUR)
  expect(commit).not.toHaveBeenCalled()
})

test('packed rows read as they did, in any range, and around one that was damaged', async () => {
  const rig = await scriptedRig()
  const { id: session, emit } = await rig.start()
  await emit(...said(40, 'Two\nlines '.repeat(900)))
  await rig.core.store.commit([{ key: ['row', session, 20], value: '{' }])
  await rig.bide.transcript({ session })
  await rig.bide.settled()
  const edges = [undefined, ...Array.from({ length: 41 }, (_, n) => n + 1)]
  const ranges = edges.flatMap((edge) => [{ before: edge ?? 42 }, { after: edge ?? 0, before: 42 }])
  const read = () => Promise.all(ranges.map((range) => rig.bide.transcript({ session, limit: 9, ...range })))
  const before = (await read()).map(({ rows }) => rows)
  await rig.bide.stop({ session })
  await rig.bide.settled()
  expect(rig.core.store.count(['row'])).toBeLessThan(10)
  expect((await read()).map(({ rows }) => rows)).toEqual(before)
  const caughtUp: number[] = []
  rig.bide.subscribe((event) => event.type === 'session' && caughtUp.push(...event.rows.map(({ seq }) => seq)), {
    after: 0,
  })
  await rig.bide.settled()
  expect(caughtUp.slice(0, 40)).toEqual(edges.filter((seq) => seq && seq !== 20))
})

test('a row that was open when its session was indexed is found by what it says later', async () => {
  const rig = await scriptedRig()
  const session = await rig.start()
  await session.emit(...said(10), { type: 'tool.started', id: 't', name: 'Bash', summary: 'make' }, ...said(10))
  await indexNow(rig, session.id)
  expect(filteredSpans(rig.core.store, session.id)).toMatchObject([{ after: 0, last: 11 }])
  await session.emit({ type: 'tool.ended', id: 't', output: 'a wombat' })
  expect(await found(rig, 'wombat')).toEqual([[session.id, 12]])
})

test('indexing that a full disk stopped is done at the next start, and a damaged filter hides nothing', async () => {
  const rig = await scriptedRig()
  const session = await rig.start()
  await session.emit(...said(10, 'Quokka'))
  const { store } = rig.core
  const { commit } = store
  store.commit = (writes) => (writes[0]?.key[0] === 'filter' ? Promise.reject(new Error('No space')) : commit(writes))
  await rig.bide.stop({ session: session.id })
  await rig.bide.settled()
  expect(indexKeys(rig)).toEqual([['unindexed', session.id]])
  await rig.restart()
  expect(indexKeys(rig)).toEqual([['filter', session.id, 0]])
  for (const value of ['', '{', '0 x', '11 ']) {
    await rig.core.store.commit([{ key: ['filter', session.id, 0], value }])
    expect(await found(rig, 'quokka')).toEqual([[session.id, 2]])
  }
})

test('a deletion leaves no filter, also while they are being made', async () => {
  const rig = await scriptedRig()
  for (const waits of [true, false]) {
    const session = await rig.start()
    await session.emit(...said(1000, 'Padding '.repeat(250)))
    await rig.bide.stop({ session: session.id })
    if (waits) await rig.bide.settled()
    expect(indexKeys(rig).some(([table]) => table === 'unindexed')).toBe(!waits)
    await rig.bide.remove({ session: session.id })
    await rig.bide.settled()
    expect(indexKeys(rig)).toEqual([])
  }
})

test('the sessions of a format 1 store are indexed once it is awake', async () => {
  const fixture = (ending: string) => readFileSync(new URL(`../fixtures/format-1.${ending}`, import.meta.url))
  const { sessions, now } = JSON.parse(fixture('json').toString())
  const { id } = sessions.find(({ name }) => name === 'archived')
  const dataDir = tempFolder()
  mkdirSync(join(dataDir, 'store'))
  writeFileSync(join(dataDir, 'store/data.mdb'), gunzipSync(fixture('mdb.gz')))
  const old = openDataFolder(dataDir, { durable: false })
  const record = JSON.parse(old.get(['session', id])!)
  const rows = said(10, 'Quokka').map(({ text }) => ({ seq: ++record.snapshot.context.rows, kind: 'text', text }))
  await old.commit([put(['session', id], record), ...rows.map((row) => put(['row', id, row.seq], row))])
  await old.close()
  const rig = await scriptedRig({ dataDir, clock: new ManualClock(now), dormant: true })
  expect(await found(rig, 'quokka')).toEqual([[id, rows[0]!.seq]])
  await rig.wakeAll()
  await rig.bide.settled()
  expect(filteredSpans(rig.core.store, id)).toMatchObject([{ after: 0, last: rows.at(-1)!.seq }])
  for (const words of ['quokka', 'build', 'branch']) expect(await found(rig, words)).toEqual(await scanned(rig, words))
})
