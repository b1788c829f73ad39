import { execFileSync } from 'node:child_process'
import { mkdirSync, realpathSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { deviceScope } from '../../../src/features/channels/device-scope.js'
import { rules } from '../../../src/features/rules/rules.js'
import { tasks } from '../../../src/features/tasks/tasks.js'
import { eventually } from '../../support/eventually.js'
import { scriptedRig, tempFolder } from '../../support/scripted-rig.js'

let asked = 0
const asks = (command: string, more = {}) =>
  ({
    type: 'request.opened',
    request: { id: `r${++asked}`, kind: 'permission', text: command, asksFor: { command }, ...more },
  }) as const

async function ruleRig() {
  const rig = await scriptedRig({ extensions: (core) => [rules(core), tasks(core)] })
  type Session = Pick<Awaited<ReturnType<typeof rig.start>>, 'id' | 'agent'>
  return Object.assign(rig, {
    /** Whether the agent is allowed it with nobody asked. If not, it is denied. */
    async passes({ id, agent }: Session, event: ReturnType<typeof asks>) {
      await agent.emit(event)
      await rig.bide.settled()
      if ((await rig.bide.get({ session: id })).inbox) await rig.bide.deny({ session: id })
      await rig.bide.settled()
      expect(agent.answers.at(-1)?.request.id).toBe(event.request.id)
      return agent.answers.at(-1)!.answer.allowed
    },
    async allow({ id, agent }: Session, event: ReturnType<typeof asks>, more = {}) {
      await agent.emit(event)
      await rig.bide.settled()
      return rig.bide.alwaysAllow({ session: id, ...more })
    },
  })
}

test('a rule answers that command in that session, through a restart, until it is revoked', async () => {
  const rig = await ruleRig()
  const [one, other] = [await rig.start({ name: 'one' }), await rig.start()]
  const { id } = await rig.allow(one, asks('sh test.sh'))
  await rig.restart()
  rig.notified.length = 0
  expect([await rig.passes(one, asks('sh test.sh')), rig.notified]).toEqual([true, []])
  expect((await one.rows()).slice(-4)).toMatchObject([
    { kind: 'answer', allowed: true, by: 'user' },
    { kind: 'notice', text: `Always allowed from now on, by the rule ${id} of this session: sh test.sh` },
    { kind: 'request', text: 'sh test.sh' },
    { kind: 'answer', by: 'policy', rule: id, text: `Allowed by the rule ${id} of this session: sh test.sh` },
  ])
  expect(one.agent.answers.map(({ answer }) => answer)).toEqual([{ allowed: true }, { allowed: true }])
  expect(await rig.passes(one, asks('sh test.sh; touch x'))).toBe(false)
  expect(await rig.passes(other, asks('sh test.sh'))).toBe(false)
  expect(await rig.bide.rules({ session: other.id })).toEqual([])
  expect(await rig.bide.rules()).toMatchObject([{ id, kind: 'command', text: 'sh test.sh', sessionName: 'one' }])
  await rig.bide.revokeRule({ rule: id })
  expect(await rig.passes(one, asks('sh test.sh'))).toBe(false)
  await expect(rig.bide.revokeRule({ rule: id })).rejects.toMatchObject({ code: 'not_found' })
})

test("a repository's rule reaches its folders and its tasks, also those that already ask, and outlives its session", async () => {
  const rig = await ruleRig()
  const root = realpathSync(tempFolder())
  const [repository, env] = [join(root, 'app'), { PATH: process.env.PATH!, HOME: root }]
  for (const folder of ['app/src', 'app/vendor/.git', 'app-two']) mkdirSync(join(root, folder), { recursive: true })
  symlinkSync(join(repository, 'src'), join(root, 'link'))
  const git = (line: string) => execFileSync('git', line.split(' '), { cwd: repository, env })
  git('init -q')
  git('-c user.name=t -c user.email=t@localhost commit -q --allow-empty -m first')
  const { id } = await rig.bide.create({ prompt: 'Build it.', cwd: repository, env, worktree: true })
  const task = { id, agent: rig.engine.agent(id) }
  await eventually(() => expect(task.agent.received).toHaveLength(1))
  const inFolder = (folder: string) => rig.start({ cwd: join(root, folder) })
  const waiting = await inFolder('link')
  await waiting.emit(asks('make lint'), asks('make test'))

  await rig.allow(task, asks('make test'), { scope: 'repository' })
  expect((await waiting.view()).requests.map(({ text }) => text)).toEqual(['make lint'])
  expect((await waiting.rows()).at(-1)).toMatchObject({ allowed: true, rule: expect.any(String) })
  await rig.bide.alwaysAllow({ session: waiting.id })
  await rig.allow(waiting, asks('make docs'), { scope: 'repository' })
  await rig.bide.stop({ session: waiting.id })
  await rig.bide.remove({ session: waiting.id })
  expect((await rig.bide.rules()).map(({ text, within }) => `${text} in ${within}`).sort()).toEqual([
    `make docs in ${repository}`,
    `make test in ${repository}`,
  ])
  expect(await rig.passes(task, asks('make docs'))).toBe(true)
  for (const [folder, passes] of Object.entries({ app: true, 'app/vendor': false, 'app-two': false }))
    expect([folder, await rig.passes(await inFolder(folder), asks('make test'))]).toEqual([folder, passes])
  const denying = await rig.start({ cwd: repository, permissions: 'deny' })
  expect(await rig.passes(denying, asks('make test'))).toBe(false)
})

test('a prefix must allow the request that it is made on, and a tool is allowed whatever its input', async () => {
  const rig = await ruleRig()
  const one = await rig.start()
  await one.emit(asks('npm test -- login'))
  for (const prefix of ['git', 'npm te', 'npm test;', 'npm *', ' '])
    await expect(rig.bide.alwaysAllow({ session: one.id, prefix })).rejects.toMatchObject({ code: 'invalid_argument' })
  expect([one.agent.answers, await rig.bide.rules()]).toEqual([[], []])
  await rig.bide.alwaysAllow({ session: one.id, prefix: 'npm test' })
  expect([await rig.passes(one, asks('npm test -u')), await rig.passes(one, asks('npm publish'))]).toEqual([
    true,
    false,
  ])
  const uses = (tool: string, file: string) => asks(`${tool} ${file}`, { asksFor: { tool } })
  await rig.allow(one, uses('Edit', 'a'))
  expect([await rig.passes(one, uses('Edit', 'b')), await rig.passes(one, uses('Write', 'a'))]).toEqual([true, false])
})

test.for([{ kind: 'question' }, { kind: 'plan' }, { warning: 'It deletes.' }, { asksFor: undefined }])(
  'a request with %o is answered by no rule, and makes none',
  async (more) => {
    const rig = await ruleRig()
    const one = await rig.start()
    await rig.allow(one, asks('make'))
    const { inbox, choices } = await one.emit(asks('make', more))
    expect([inbox?.text, choices.filter(({ action }) => action === 'alwaysAllow')]).toEqual(['make', []])
    await expect(rig.bide.alwaysAllow({ session: one.id })).rejects.toThrow('No rule may answer')
  },
)

test('a countdown asks for a command that has a rule', async () => {
  const rig = await ruleRig()
  const one = await rig.start()
  await rig.allow(one, asks('true'))
  await rig.core.dispatch(one.id, {
    type: 'countdown.called',
    callId: 'c',
    reason: 'Go',
    delayMs: 60_000,
    command: 'true',
  })
  expect((await one.view()).countdown?.phase).toBe('asking')
  await expect(rig.bide.alwaysAllow({ session: one.id })).rejects.toThrow('No rule may answer')
})

test('no rule is made of a request that was replaced, lost a race or could not be stored', async () => {
  const rig = await ruleRig()
  const one = await rig.start()
  const choiceIn = ({ choices }: Awaited<ReturnType<typeof one.view>>) =>
    choices.find(({ action }) => action === 'alwaysAllow')!.params as { session: string; seen: string }
  const first = choiceIn(await one.emit(asks('make one'), asks('make two'), asks('make three')))
  const second = choiceIn(await rig.bide.deny({ session: one.id }))
  for (const stale of [first, { session: one.id, seen: first.seen }])
    await expect(rig.bide.alwaysAllow(stale)).rejects.toMatchObject({ code: 'not_found' })
  const raced = await Promise.allSettled([rig.bide.deny({ session: one.id }), rig.bide.alwaysAllow(second)])
  expect(raced.map(({ status }) => status)).toEqual(['fulfilled', 'rejected'])
  await rig.bide.settled()
  rig.disk.isFull = true
  await expect(rig.bide.alwaysAllow({ session: one.id })).rejects.toMatchObject({ code: 'store_failed' })
  rig.disk.isFull = false
  expect([await rig.bide.rules(), (await one.view()).inbox?.text]).toEqual([[], 'make three'])
})

test('a phone approves once, and is neither offered nor allowed a rule', async () => {
  const rig = await ruleRig()
  const one = await rig.start()
  await one.emit(asks('make'))
  const phone = deviceScope(rig.bide, rig.clock, () => {})
  const offered = (await phone.get({ session: one.id })).choices.map(({ action }) => action)
  expect([offered.includes('approve'), offered.includes('alwaysAllow')]).toEqual([true, false])
  await expect(phone.alwaysAllow({ session: one.id })).rejects.toMatchObject({ code: 'unauthorized' })
})

test('a rule past a limit is refused, and a damaged one allows nothing', async () => {
  const rig = await ruleRig()
  const one = await rig.start()
  await expect(rig.allow(one, asks(`echo ${'a'.repeat(2000)}`))).rejects.toMatchObject({ code: 'too_large' })
  await rig.bide.deny({ session: one.id })
  await rig.allow(one, asks('make'))
  const [{ key }] = [...rig.core.store.scan({ prefix: ['rule'] })]
  await rig.core.store.commit([{ key, value: '{"kind":"command"' }])
  expect(await rig.passes(one, asks('make'))).toBe(false)
  expect((await rig.bide.status()).problems).toEqual([expect.stringContaining('cannot be read')])
  await rig.core.store.commit(Array.from({ length: 999 }, (_, at) => ({ key: ['rule', 'other', at], value: '{}' })))
  await expect(rig.allow(one, asks('make'))).rejects.toMatchObject({ code: 'limit_reached' })
})
