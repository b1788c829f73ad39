import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'
import { AGENT, cheapBide, KEEP_ALIVE } from '../support/cheap-bide.js'
import { startDaemon } from '../support/start-daemon.js'

async function withSession(script: string, ...flags: string[]) {
  const bide = cheapBide()
  const daemon = await startDaemon(bide)
  const client = await daemon.connect()
  await bide.json('new', ...AGENT, '--name', 's', ...flags, script)
  const until = (view: object) =>
    expect.poll(() => client.get({ session: 's' }), { timeout: 60_000 }).toMatchObject(view)
  return { bide, daemon, until }
}

test('requests are shown, approved and denied, and no escape sequence reaches the terminal', async () => {
  const { bide, daemon, until } = await withSession('ask touch yes\nask touch no #\x1b[2J\nsay Now \x1b]0;x\x07what?')
  const following = bide.start('log', '-f', 's')
  await until({ inbox: { reason: 'permission' } })
  expect((await bide.run('inbox')).stdout).toMatch(/touch yes[^]*bide approve s/)
  await bide.json('approve', 's')
  await until({ inbox: { text: expect.stringContaining('touch no') } })
  await bide.json('deny', 's')
  await until({ inbox: { reason: 'question' } })
  expect(['yes', 'no'].filter((name) => existsSync(join(bide.cwd, name)))).toEqual(['yes'])

  expect(await following.printed(/Now /)).toContain('Now what?')
  for (const { stdout } of await Promise.all(
    [['ls'], ['inbox'], ['log', '--all', 's'], ['why', 's'], ['audit']].map((args) => bide.run(...args)),
  )) {
    expect(stdout).toContain('Now what?')
    expect(stdout).not.toContain('\x1b')
  }
  expect(await bide.json('snooze', 's', '2h')).toMatchObject([{ inbox: null }])
  expect(await bide.json('inbox')).toEqual([])
  daemon.child.kill()
  await following.printed(/The daemon has gone/)
})

test('a message waits for the turn and can be taken back; a session is then put away and deleted', async () => {
  const { bide, until } = await withSession('run touch busy\nsilent')
  await until({ rowCount: 2 })
  const send = ['send', 's', 'later', '--client-id', 'once']
  expect([...(await bide.json(...send)), ...(await bide.json(...send))]).toMatchObject([
    { delivery: 'next_turn' },
    { delivery: 'repeat' },
  ])
  expect((await bide.run('unsend', 's')).stdout).toBe('later\n')
  await bide.json('unsend', 's', 'once')
  await bide.json('send', 's', 'or never')
  const [, id = ''] = /^Not yet read \((\w{12})\): or never$/m.exec((await bide.run('log', 's')).stdout) ?? []
  expect(await bide.json('unsend', 's', id)).toMatchObject([{ text: 'or never' }])
  expect((await bide.run('interrupt', 's')).stdout).toBe('s is running (its turn is being cancelled)\n')
  await until({ status: 'resting' })
  expect(await bide.json('schedule', 's', '--every', '2h', 'Look')).toMatchObject([
    { schedule: { everyMs: 7_200_000, prompt: 'Look' } },
  ])
  expect(await bide.run('delete', 's')).toMatchObject({ code: 1 })
  expect(await bide.json('archive', 's')).toMatchObject([{ status: 'archived', enginePid: null }])
  await bide.json('delete', 's')
  expect(await bide.ls()).toEqual([])
})

test('a wait is explained, folded, audited and extended', async () => {
  const { bide, until } = await withSession(`say ${KEEP_ALIVE}\nlater\nsay [[BIDE_FINAL]]`)
  await until({ status: 'held' })
  const [why] = await bide.json<{ dueAt: string; next: object[] }>('why', 's')
  expect(why).toMatchObject({ costUsd: null, automaticCostUsd: null })
  expect(why?.next).toContainEqual(expect.objectContaining({ kind: 'hold', dueAt: why?.dueAt }))
  await bide.json('check-in', 's')
  await until({ hold: { kind: 'quiet' } })
  expect(await bide.json('log', 's')).toContainEqual(expect.objectContaining({ kind: 'message', from: 'check_in' }))

  const [newest] = await bide.json<{ id: number }>('audit')
  await bide.json('audit', 'mark', `${newest?.id}`, 'bad', 'It was done')
  expect(await bide.json('audit', 'export')).toMatchObject([{ bad: 1, verdicts: [{ id: newest?.id }] }])
  expect(await bide.run('keep-waiting', 's')).toMatchObject({ code: 1 })
  expect(await bide.json('stop', 's')).toMatchObject([{ status: 'stopped' }])
})

test('config changes the file with no daemon, both with one, and one session alone', async () => {
  const bide = cheapBide()
  writeFileSync(bide.configFile, '# mine\nmaxWaitHours: 7\n')
  await bide.json('config', 'set', 'autoNudgeEnabled', 'on')
  const client = await (await startDaemon(bide)).connect()
  await bide.json('config', 'unset', 'maxWaitHours')
  expect((await client.settings()).values).toMatchObject({ autoNudgeEnabled: true, maxWaitHours: 24 })
  await client.create({ name: 's', engine: 'acp', command: ['true'], cwd: bide.cwd, env: bide.env })
  await bide.json('config', 'set', '--session', 's', 'maxWaitHours', '9')
  expect(await bide.json('config', '--session', 's')).toContainEqual(
    expect.objectContaining({ name: 'maxWaitHours', value: 9, source: 'session' }),
  )
  expect(readFileSync(bide.configFile, 'utf8')).toBe('# mine\nautoNudgeEnabled: true\n')
})

test('the example UI and the client in docs/bridge.md work over the bridge, and the UI in-process too', async () => {
  const { bide, daemon, until } = await withSession('say Which one?')
  await until({ status: 'surfaced' })
  const example = /```js\n([^]*?)```/.exec(readFileSync('docs/bridge.md', 'utf8'))?.[1] ?? ''
  const listed = await promisify(execFile)(process.execPath, [
    '--input-type=module',
    '-e',
    example,
    'list.mjs',
    daemon.url,
  ])
  expect(listed.stdout).toMatch(/^\S+ surfaced\n$/)

  for (const [where, reply] of [
    [daemon.url, 'Remote.'],
    [bide.data, 'Local.'],
  ] as const) {
    if (where === bide.data) await bide.json('daemon', 'stop')
    const ui = spawn(process.execPath, ['examples/inbox-ui.mjs', where], {
      env: bide.env,
      stdio: ['pipe', 'pipe', 'inherit'],
    })
    const exited = once(ui, 'exit')
    ui.stdin.write(`s say ${reply}\n`)
    const lines: string[] = []
    for await (const line of createInterface({ input: ui.stdout }))
      if (lines.push(line) && line.includes(reply)) ui.stdin.end()
    expect(lines.at(-1)).toBe(`s [surfaced] ${reply}`)
    expect(await exited).toEqual([0, null])
  }
  expect(readFileSync('examples/inbox-ui.mjs', 'utf8').split('\n').length).toBeLessThan(50)
})
