import { existsSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { readAddress, readToken } from '../../src/daemon/daemon-files.js'
import { isAlive } from '../../src/daemon/find-daemon.js'
import { connect } from '../../src/ui-bridge/client/index.js'
import { baselineAcpCommand } from '../support/baseline-acp-command.js'
import { AGENT, cheapBide } from '../support/cheap-bide.js'
import { eventually } from '../support/eventually.js'
import { preloaded } from '../support/preloaded-bide.js'
import { runBide, startBide } from '../support/run-bide.js'
import { startDaemon } from '../support/start-daemon.js'

const UNTIL_GO = 'touch began; until [ -e go ] || [ ! -e began ]; do sleep 0.05; done; touch built'

test('a daemon whose data folder is removed says so, acknowledges nothing, and can be stopped with its agents', async () => {
  const bide = cheapBide()
  const daemon = await startDaemon(bide)
  const client = await daemon.connect()
  const id = (await bide.run('new', ...AGENT, `run ${UNTIL_GO}`)).stdout.trim()
  await eventually(() => expect(existsSync(join(bide.cwd, 'began'))).toBe(true))
  rmSync(bide.data, { recursive: true })

  await expect(client.send({ session: id, text: 'Hello.' })).rejects.toThrow(/was removed/)
  expect((await bide.run('inbox')).stderr).toMatch(/Problem:.*was removed/)
  await daemon.printed(/was removed/)
  expect(await bide.run('daemon', 'stop')).toMatchObject({ code: 0, stdout: expect.stringMatching(/had been removed/) })
  expect(bide.processes()).toEqual([])
})

test('a run whose data folder is removed ends with the cause, and leaves nothing', async () => {
  const bide = cheapBide()
  const run = bide.start('run', ...AGENT, `run ${UNTIL_GO}`)
  await eventually(() => expect(existsSync(join(bide.cwd, 'began'))).toBe(true))
  rmSync(bide.data, { recursive: true })
  expect(await run.done).toMatchObject({ code: 1, stderr: expect.stringMatching(/was removed/) })
  await eventually(() => expect(bide.processes()).toEqual([]))
})

test('a run outlasts a daemon that stalls for three pings, and its build lives', async () => {
  const bide = cheapBide()
  // Its pings and its patience pass thirty times faster, and each attempt to connect is counted.
  const hurried = preloaded(
    bide,
    `import net from 'node:net'
    const [every, connect] = [setInterval, net.connect]
    let isStalled = false
    process.on('SIGUSR2', () => (isStalled = true))
    globalThis.setInterval = (run, ms) => {
      let ticks = 0
      return ms < 20_000 ? every(run, ms) : every(() => (isStalled || ++ticks % 30 === 0) && run(), ms / 30)
    }
    let attempts = 0
    net.connect = (...args) => (isStalled && console.error('attempt', ++attempts), connect(...args))`,
  )
  const run = startBide(hurried, ['run', ...AGENT, `run ${UNTIL_GO}\nsay Built.`])
  await eventually(() => expect(existsSync(join(bide.cwd, 'began'))).toBe(true))
  const { pid } = readAddress(bide.data)!
  process.kill(pid, 'SIGSTOP')
  onTestFinished(() => void (isAlive(pid) && process.kill(pid, 'SIGCONT')))
  run.child.kill('SIGUSR2')
  await run.printed(/^attempt 9/)
  run.child.kill('SIGUSR2')
  process.kill(pid, 'SIGCONT')
  await bide.json('ls')
  writeFileSync(join(bide.cwd, 'go'), '')
  expect(await run.done).toMatchObject({ code: 0, stdout: 'Built.\n' })
  expect(existsSync(join(bide.cwd, 'built'))).toBe(true)
})

test('the end of a job wakes its agent after the clock was set back', async () => {
  const bide = cheapBide()
  const back = join(bide.root, 'back')
  await startDaemon(
    preloaded(
      bide,
      `import { existsSync } from 'node:fs'
      const now = Date.now
      Date.now = () => now() - (existsSync(${JSON.stringify(back)}) ? 600_000 : 0)`,
    ),
  )
  await bide.json('new', ...AGENT, `job ${UNTIL_GO}\nsay It is building.\nlater\nsay Shall I deploy it?`)
  await eventually(async () => expect(await bide.ls()).toMatchObject([{ hold: 'background' }]))
  writeFileSync(back, '')
  writeFileSync(join(bide.cwd, 'go'), '')
  await eventually(async () => expect(await bide.ls()).toMatchObject([{ inbox: 'question' }]))
})

test("a session from the bridge gets no key of the command that started the daemon, and then `bide open`'s", async () => {
  const bide = cheapBide({ BROWSER: 'none' })
  const as = (variables: object, ...args: string[]) => runBide({ ...bide, env: { ...bide.env, ...variables } }, args)
  await as({ SOME_API_KEY: 'first', DATABASE_URL: 'first', CODEX_HOME: '/codex' }, 'new', ...AGENT, 'say Done.')
  const client = await connect({ url: readAddress(bide.data)!.url, token: readToken(bide.data) })
  onTestFinished(() => client.close())
  async function hasVariables(check: string): Promise<boolean> {
    const prompt = `run ${check} && touch yes\nsay Done.`
    rmSync(join(bide.cwd, 'yes'), { force: true })
    const { id } = await client.create({ engine: 'acp', command: baselineAcpCommand(), cwd: bide.cwd, prompt })
    await eventually(async () => expect((await client.get({ session: id })).inbox?.reason).toBe('finished'))
    return existsSync(join(bide.cwd, 'yes'))
  }
  expect(await hasVariables('[ "$SOME_API_KEY$DATABASE_URL$CODEX_HOME" = /codex ] && [ -d "$HOME" ]')).toBe(true)
  await as({ SOME_API_KEY: 'opened' }, 'open')
  await as({ SOME_API_KEY: 'third' }, 'new', ...AGENT, 'say Done.')
  expect(await hasVariables('[ "$SOME_API_KEY$DATABASE_URL" = opened ]')).toBe(true)
})
