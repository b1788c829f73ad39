import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { keepToken, publishAddress, readAddress, readStandingPlan, readToken } from '../../src/daemon/daemon-files.js'
import { createSupervisor } from '../../src/index.js'
import { connect } from '../../src/ui-bridge/client/index.js'
import { serveBridge } from '../../src/ui-bridge/server/serve-bridge.js'
import { AGENT, cheapBide, KEEP_ALIVE } from '../support/cheap-bide.js'
import { runBide } from '../support/run-bide.js'
import { startDaemon } from '../support/start-daemon.js'

const SLOWLY = { timeout: 60_000 }
const WAITS = `job until test -e go; do sleep 0.05; done\nsay ${KEEP_ALIVE}\nlater\nrun touch woken\nsay Green.`

test('two daemons started at once leave one', async () => {
  const bide = cheapBide()
  const both = [bide.start('serve', '--json'), bide.start('serve', '--json')]
  const lost = await Promise.race(both.map(({ done }) => done))
  expect(lost).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringMatching(/^\{.*"data_locked".*A daemon .* already serves .*\n$/),
  })
  const [winner] = both.filter(({ child }) => child.exitCode === null)
  expect(await bide.json('serve', '--open')).toEqual([JSON.parse((await winner?.printed(/^\{/)) ?? '')])
  expect(statSync(join(bide.data, 'token')).mode & 0o777).toBe(0o600)
})

test('with the daemon stopped a session can be read and is not woken; the next daemon has its address and agent', async () => {
  const bide = cheapBide()
  const first = await startDaemon(bide)
  const client = await first.connect()
  await bide.json('new', ...AGENT, '--name', 'build', WAITS)
  await expect.poll(async () => (await client.get({ session: 'build' })).status, SLOWLY).toBe('held')
  const before = await bide.ls()
  expect(before).toMatchObject([
    { hold: 'keep_alive', dueAt: expect.stringMatching(/Z$/), enginePid: expect.any(Number) },
  ])
  first.child.kill('SIGTERM')
  expect(await first.done).toMatchObject({ code: 0 })

  writeFileSync(join(bide.cwd, 'go'), '')
  expect(await bide.ls()).toEqual(before)
  expect(readAddress(bide.data)?.pid, 'no daemon is started for a list').toBe(first.pid)
  const unwatched = expect.stringContaining('No daemon watches')
  expect(await bide.run('inbox')).toMatchObject({ stdout: '', stderr: unwatched })
  expect(await bide.run('log', 'build')).toMatchObject({
    stdout: expect.stringContaining('Auto-waited'),
    stderr: unwatched,
  })
  expect(bide.processes()).toEqual([expect.stringContaining('baseline-acp-agent')])
  expect(existsSync(join(bide.cwd, 'woken'))).toBe(false)

  expect(await bide.json('open')).toMatchObject([{ url: first.url, token: first.token }])
  const finished = { inbox: { text: 'Green.' }, enginePid: before[0]?.enginePid }
  await expect.poll(() => client.get({ session: 'build' }), SLOWLY).toMatchObject(finished)
  await bide.json('daemon', 'stop', '--all')
  expect(bide.processes()).toEqual([])
  expect(await bide.run('daemon', 'status', '--json')).toMatchObject({ code: 1, stdout: '{"running":false}\n' })
})

test('the same `serve --port 0` after a SIGKILL has the same address and token', async () => {
  const bide = cheapBide()
  const first = await startDaemon(bide, ['--port', '0'])
  first.child.kill('SIGKILL')
  await first.done
  expect(await startDaemon(bide, ['--port', '0'])).toMatchObject({ url: first.url, token: first.token })
})

test('a daemon that is started after a crash has the flags of the last, until it is stopped on purpose', async () => {
  const bide = cheapBide()
  const first = await startDaemon(bide, ['--listen', 'localhost', '--set', 'maxWaitHours=7'])
  await (await first.connect()).create({ name: 's', engine: 'acp', command: ['true'], cwd: bide.cwd, env: bide.env })
  first.child.kill('SIGKILL')
  await first.done
  expect(await bide.json('config', 'get', '--session', 's', 'maxWaitHours')).toEqual([7])
  expect(bide.processes()).toEqual([])

  expect((await bide.run('daemon', 'start')).stderr).toMatch(/had crashed.*listening on localhost/)
  expect(readAddress(bide.data)).toMatchObject({ listen: 'localhost', port: +new URL(first.url).port })
  expect(await bide.json('config', 'get', 'maxWaitHours')).toEqual([7])
  await bide.json('daemon', 'stop')
  expect(readStandingPlan(bide.data)).toEqual({ overrides: {} })
})

test("a session gets its caller's folder and environment, and never the token", async () => {
  const bide = cheapBide({ ONLY_DAEMON: 'yes' })
  const { token } = await startDaemon(bide, ['--set', 'maxWaitHours=7'])
  const { ONLY_DAEMON, ...env } = bide.env
  const caller = { data: bide.data, cwd: bide.home, env: { ...env, ONLY_CALLER: 'private', AUTH: `Bearer ${token}` } }
  await runBide(caller, ['run', ...AGENT, '--name', 'a', 'run env > seen\nsay Done.'])
  const seen = readFileSync(join(bide.home, 'seen'), 'utf8')
  expect(seen).toContain('ONLY_CALLER=private')
  expect(seen).not.toMatch(new RegExp(`ONLY_DAEMON|${token}`))
  expect((await bide.run('export', 'a')).stdout).toMatch(/^(?![^]*private)[^]*"text":"Done\."/)

  const { url, pid } = readAddress(bide.data) ?? {}
  const [restarted] = await bide.json('daemon', 'restart')
  expect(restarted).toMatchObject({ url, pid: expect.toSatisfy((next) => next !== pid) })
  expect(await bide.json('config', 'get', 'maxWaitHours')).toEqual([7])
})

test('a daemon in the background holds no pipe or lock of the script that started it', async () => {
  const bide = cheapBide()
  const program = ['/bin/bash', '-c', 'exec "$@" 200>&1', '-', process.execPath, resolve('dist/cli/main.js')]
  // This ends only once nobody has its stdout open.
  expect(await runBide({ ...bide, program }, ['daemon', 'start'])).toMatchObject({ code: 0 })
})

test("serve takes over from a run's transient daemon, and the run goes on", async () => {
  const bide = cheapBide()
  const run = bide.start('run', ...AGENT, 'until go\nsay Done.')
  await run.printed(/session/)
  const outsider = { url: readAddress(bide.data)?.url ?? '', token: readToken(bide.data) }
  await expect(connect(outsider)).rejects.toThrow('`bide open` makes it a lasting one')
  await startDaemon(bide)
  writeFileSync(join(bide.cwd, 'go'), '')
  expect(await run.done).toMatchObject({ code: 0, stdout: 'Done.\n' })
  expect(bide.processes()).toEqual([expect.stringContaining('serve')])
})

test('a daemon of another version, and a port that is taken, name the cure', async () => {
  const [bide, other] = [cheapBide(), cheapBide()]
  const supervisor = await createSupervisor({ dataDir: bide.data })
  const { url, port, close } = await serveBridge({ bide: supervisor, token: keepToken(bide.data), version: '0.0.1' })
  onTestFinished(() => close().then(() => supervisor.close()))
  publishAddress(bide.data, { url, port, pid: process.pid, transient: false, overrides: {} })
  expect(await bide.run('ls')).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/0\.0\.1; run `bide daemon restart`/),
  })
  expect(await other.run('serve', '--port', `${port}`)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/in use; /),
  })
})
