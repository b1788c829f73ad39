import { createHash } from 'node:crypto'
import { copyFileSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { gunzipSync } from 'node:zlib'
import { expect, test } from 'vitest'
import { ManualClock } from '../../src/testing/index.js'
import { addTelegram } from '../features/channels/phone-rig.js'
import { eventually } from '../support/eventually.js'
import { HOUR, jobStarts, KEEP_ALIVE, scriptedRig, tempFolder } from '../support/scripted-rig.js'
import { telegramMock } from '../support/telegram-mock.js'
import { webhookServer } from '../support/webhook-server.js'

const DAY = 24 * HOUR
/** Compression finds nothing in it, so it stands in a file as it is. */
const unique = (seed) => createHash('sha256').update(seed).digest('base64url').slice(0, 20)
const filesWith = (folder, text) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter(
    (file) => statSync(join(folder, file)).isFile() && readFileSync(join(folder, file)).includes(text),
  )
const contents = (store) => [...store.scan({ prefix: [] })]

function folderWith(store: Buffer | string) {
  const dataDir = tempFolder()
  mkdirSync(join(dataDir, 'store'))
  if (typeof store === 'string') copyFileSync(store, join(dataDir, 'store/data.mdb'))
  else writeFileSync(join(dataDir, 'store/data.mdb'), store)
  return dataDir
}

test("a deleted session's keys are in no file, and after a compaction neither are its words", async () => {
  const rig = await scriptedRig({ extensions: undefined })
  const [key, renewed, argument, prompt, job, late] = ['key', 'renewed', 'argument', 'prompt', 'job', 'late'].map(
    unique,
  )
  const session = await rig.start({ name: prompt, prompt, env: { API_KEY: key }, args: ['--key', argument] })
  const other = await rig.start({ env: { API_KEY: 'another' } })
  await rig.core.renewEnvironment(session.id, { SECOND: renewed })
  await session.emit(jobStarts('j', { description: job }))
  await session.reply(`${'It compiles. '.repeat(50)}\n\nShould I delete ${late}?`)
  await session.send('No.')
  await session.reply('It is compiling.')
  for (const secret of [key, renewed, argument])
    expect(filesWith(rig.dataDir, secret)).toEqual([expect.stringMatching(/^secrets/)])
  await rig.bide.stop({ session: session.id })
  await rig.bide.remove({ session: session.id })
  for (const secret of [key, renewed, argument]) expect(filesWith(rig.dataDir, secret)).toEqual([])
  expect(filesWith(rig.dataDir, late)).toEqual(['store/data.mdb'])
  await rig.bide.compact()
  for (const word of [prompt, job, late]) {
    expect(filesWith(rig.dataDir, word)).toEqual([])
    expect(JSON.stringify(contents(rig.core.store))).not.toContain(word)
  }
  expect((await rig.bide.audit()).items.at(-1).replyStart).toContain('It compiles.')
  expect(rig.core.launch(other.id).env.API_KEY).toBe('another')
})

test('nor does a check, a watch, an event, a notification or a post to the phone keep them', async () => {
  const [telegram, hook] = [await telegramMock(), await webhookServer(503, 503, 503)]
  const settings = { notifyUrl: hook.url, desktopNotificationsEnabled: false }
  const rig = await scriptedRig({ extensions: undefined, notifier: undefined, settings })
  await addTelegram(rig.bide, telegram)
  await rig.bide.away({ on: true })
  const words = ['check', 'watch', 'event', 'report', 'question'].map(unique)
  const [check, watch, event, report, question] = words
  const { id, reply } = await rig.start({ cwd: tempFolder(), check: `echo ${check}` })
  await reply(`I renamed ${report}, and the tests pass.`)
  await telegram.message(report)
  await rig.bide.wake({ session: id, until: { command: `echo ${watch}; false` } })
  const { key } = await rig.bide.eventKey({ session: id })
  await rig.bide.event({ session: id, text: event })
  await rig.bide.settled()
  await reply(`Should I delete ${question}?`)
  await telegram.message(question)
  // The audit keeps the start of each reply.
  const stored = () => JSON.stringify(contents(rig.core.store).filter(({ key }) => key[0] !== 'audit'))
  expect([...words, key].filter((word) => !stored().includes(word))).toEqual([])

  await rig.bide.stop({ session: id })
  await rig.bide.remove({ session: id })
  await rig.bide.compact()
  expect([...words, key].filter((word) => stored().includes(word))).toEqual([])
  for (const word of [check, watch, event, key]) expect(filesWith(rig.dataDir, word)).toEqual([])
  await eventually(() => expect(telegram.shown.flatMap(({ buttons }) => Object.keys(buttons))).toEqual([]))
})

test('sessions with the same environment keep it until the last is deleted, and a refused one leaves none', async () => {
  const rig = await scriptedRig()
  const env = { API_KEY: unique('shared') }
  const [first, second] = [await rig.start({ env }), await rig.start({ env })]
  await Promise.all([first, second].map(({ id }) => rig.bide.stop({ session: id })))
  await rig.bide.remove({ session: first.id })
  expect(rig.core.launch(second.id).env).toMatchObject(env)
  const [, third] = await Promise.all([rig.bide.remove({ session: second.id }), rig.start({ env })])
  expect(rig.core.launch(third.id).env).toMatchObject(env)
  rig.disk.isFull = true
  await expect(rig.start({ env: { API_KEY: unique('refused') } })).rejects.toMatchObject({ code: 'store_failed' })
  expect(filesWith(rig.dataDir, unique('refused'))).toEqual([])
})

test('the environments of a format 1 store leave its file, free pages included', async () => {
  const dataDir = folderWith(gunzipSync(readFileSync(new URL('../fixtures/format-1.mdb.gz', import.meta.url))))
  expect(filesWith(dataDir, 'GREETING')).toEqual(['store/data.mdb'])
  const rig = await scriptedRig({ dataDir, dormant: true })
  expect(filesWith(dataDir, 'GREETING')).toEqual([expect.stringMatching(/^secrets/)])
  expect(JSON.stringify(contents(rig.core.store))).not.toContain('GREETING')
})

test('prune takes only stopped and archived sessions of that age, and a dry run takes none', async () => {
  const rig = await scriptedRig()
  const start = (name) => rig.start({ name })
  const [asking, stopped, archived, recent] = await Promise.all(['asking', 'stopped', 'archived', 'recent'].map(start))
  await Promise.all([asking.reply('Which one?'), recent.reply('Which one?')])
  await rig.bide.stop({ session: stopped.id })
  await rig.bide.archive({ session: archived.id })
  await rig.clock.advance(90 * DAY)
  await rig.bide.stop({ session: recent.id })
  const names = async () => (await rig.bide.list()).items.map(({ name }) => name).sort()
  const result = { pruned: [{ name: 'stopped' }, { name: 'archived' }], kept: [] }
  expect(await rig.bide.prune({ olderThanMs: 90 * DAY, dryRun: true })).toMatchObject(result)
  expect(await names()).toHaveLength(4)
  expect(await rig.bide.prune({ olderThanMs: 90 * DAY })).toMatchObject(result)
  expect(await names()).toEqual(['asking', 'recent'])
})

test('a compaction shrinks the file, and loses no commit that is made meanwhile', async () => {
  const rig = await scriptedRig()
  const [talker, large] = [await rig.start(), await rig.start()]
  await large.emit(
    ...Array.from(
      { length: 200 },
      (_, n) => ({ type: 'text', text: Array.from({ length: 100 }, (_, m) => unique(`${n} ${m}`)).join() }) as const,
    ),
  )
  await rig.bide.stop({ session: large.id })
  await rig.bide.remove({ session: large.id })
  let [said, isDone] = [0, false]
  const compacting = Promise.all([rig.bide.compact(), rig.bide.compact()]).finally(() => (isDone = true))
  // oxlint-disable-next-line no-unmodified-loop-condition
  while (!isDone) await talker.agent.emit({ type: 'text', text: `Step ${(said += 1)}.` })
  const [{ bytesBefore, bytes }] = await compacting
  expect(said).toBeGreaterThan(1)
  expect(bytes).toBeLessThan(bytesBefore / 3)
  await talker.emit({ type: 'text', text: 'After.' })
  const before = contents(rig.core.store)
  await rig.restart(0, undefined, { dormant: true })
  expect(contents(rig.core.store)).toEqual(before)
  expect((await talker.rows()).filter(({ kind }) => kind === 'text')).toHaveLength(said + 1)
  expect(readdirSync(join(rig.dataDir, 'store')).sort()).toEqual(['data.mdb', 'lock.mdb'])
})

test('a backup opens as a store, with its environments, and overwrites no file', async () => {
  const rig = await scriptedRig()
  const key = unique('backed up')
  const session = await rig.start({ env: { API_KEY: key } })
  const [view, rows] = [await session.reply(KEEP_ALIVE), await session.rows()]
  const folder = tempFolder()
  const { file } = await rig.bide.backup({ file: join(folder, 'copy') })
  expect([readdirSync(folder), statSync(file).mode & 0o777]).toEqual([['copy'], 0o600])
  await expect(rig.bide.backup({ file })).rejects.toThrow('exists already')
  await expect(rig.bide.backup({ file: join(folder, 'no/copy') })).rejects.toMatchObject({ code: 'no_such_folder' })

  const restored = await scriptedRig({
    dataDir: folderWith(file),
    clock: new ManualClock(rig.clock.now()),
    dormant: true,
  })
  expect(await restored.bide.get({ session: session.id })).toEqual(view)
  expect((await restored.bide.transcript({ session: session.id })).rows).toEqual(rows)
  expect(restored.core.launch(session.id).env.API_KEY).toBe(key)
  expect(filesWith(restored.dataDir, key)).toEqual([expect.stringMatching(/^secrets/)])
})
