import { expect, test } from 'vitest'
import { searchAll } from '../../src/ui-bridge/client/search-all.js'
import { KEEP_ALIVE, scriptedRig } from '../support/scripted-rig.js'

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
