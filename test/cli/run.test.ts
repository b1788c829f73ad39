import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { AGENT, cheapBide, KEEP_ALIVE } from '../support/cheap-bide.js'
import { HAS_TERMINAL, onTerminal } from '../support/on-terminal.js'
import { jsonLines, runBide } from '../support/run-bide.js'
import { startDaemon } from '../support/start-daemon.js'
import { webhookServer } from '../support/webhook-server.js'

const SLOWLY = { timeout: 60_000 }
const JOB = 'job until test -e go; do sleep 0.05; done'
const WAITS = `${JOB}\nsay ${KEEP_ALIVE}\nlater\nsay Green.`

test('a run holds through a job, and prints only the final reply, whole and plain, on stdout', async () => {
  const bide = cheapBide()
  const report = `Green. ${'x'.repeat(50_000)}`
  const run = bide.start(
    'run',
    ...AGENT,
    '--summary',
    'summary.md',
    `${JOB}\nsay ${KEEP_ALIVE}\nlater\nsay Notes\\n[[BIDE_FINAL]]\\n\x1b[2J${report}`,
  )
  await run.printed(/held/)
  writeFileSync(join(bide.cwd, 'go'), '')
  expect(await run.done).toMatchObject({ code: 0, stdout: `${report}\n` })
  expect(readFileSync(join(bide.cwd, 'summary.md'), 'utf8')).toMatch(/^### Bide: finished\n[^]*```text\nGreen/)
  expect(bide.processes()).toEqual([])
})

test('a question exits 3, stays in the inbox with nothing left running, and --resume answers it', async () => {
  const bide = cheapBide()
  const asked = await bide.run('run', ...AGENT, '--name', 'q', `${JOB}\nsay Postgres or SQLite?`)
  expect(asked).toMatchObject({
    code: 3,
    stdout: 'Postgres or SQLite?\n',
    stderr: expect.stringContaining('--resume q'),
  })
  expect(bide.processes()).toEqual([])
  const [row] = await bide.ls()
  expect(row).toEqual({
    id: expect.any(String),
    name: 'q',
    engine: 'acp',
    cwd: bide.cwd,
    status: 'surfaced',
    inbox: 'question',
    detail: null,
    hold: null,
    dueAt: null,
    cards: [],
    enginePid: null,
    branch: null,
    check: null,
    after: [],
    costUsd: null,
  })

  const answered = await runBide(bide, ['run', '--json', '--resume', 'q', '-'], '\ufeffsay Done.\r\n')
  expect(jsonLines(answered.stdout)).toEqual([
    { type: 'status', id: row?.id, status: 'running', hold: null },
    { type: 'status', id: row?.id, status: 'surfaced', hold: null },
    { type: 'result', id: row?.id, reason: 'finished', text: 'Done.' },
  ])
  expect(bide.processes()).toEqual([])
})

test('ten runs at once share one daemon, each with its own settings and exit code, and leave nothing', async () => {
  const bide = cheapBide()
  const fast = ['--set', 'timeScale=10000']
  const cases: [code: number, stderr: RegExp, script: string, ...flags: string[]][] = [
    [0, /tool/, 'run test "$HOME" && touch made\nsay Done.'],
    [0, /allowed/, 'ask touch allowed\nsay Done.', '--permissions', 'allow'],
    [0, /denied/, 'ask touch denied', '--permissions', 'deny'],
    [0, /session/, 'say Done.\\n[[BIDE_ARCHIVE]]'],
    [1, /bide: .*no disk/, 'fail -32603 no disk'],
    [3, /has a question/, 'say Shall I go on?'],
    [4, /permission.*touch asked/, 'ask touch asked'],
    [5, /bide: .*--resume/, 'say [[BIDE_FINAL]]', ...fast, '--set', 'waitingPeriodMinutes=240'],
    [0, /held/, `job sleep 2\nsay ${KEEP_ALIVE}\nlater\nsay Green.`],
    [0, /session/, '- a list\nsay Done.'],
  ]
  const runs = cases.map(([, , script, ...flags]) => bide.start('run', ...AGENT, ...flags, `until all\n${script}`))
  await Promise.all(runs.map((run) => run.printed(/session/)))
  expect(await bide.ls()).toHaveLength(10)
  expect(bide.processes().filter((line) => line.includes('daemon-process'))).toHaveLength(1)
  writeFileSync(join(bide.cwd, 'all'), '')
  const results = await Promise.all(runs.map(({ done }) => done))
  expect(results).toMatchObject(cases.map(([code, stderr]) => ({ code, stderr: expect.stringMatching(stderr) })))
  expect(['made', 'allowed', 'denied', 'asked'].filter((name) => existsSync(join(bide.cwd, name)))).toEqual([
    'made',
    'allowed',
  ])
  expect(bide.processes()).toEqual([])
})

test('a permission that nobody gave is given by --resume --permissions, and so is the next', async () => {
  const bide = cheapBide()
  await startDaemon(bide)
  expect(await bide.run('run', ...AGENT, '--name', 'p', 'ask touch a\nask touch b\nsay Both.')).toMatchObject({
    code: 4,
  })
  expect(await bide.run('run', '--resume', 'p', '--permissions', 'allow')).toMatchObject({ code: 0, stdout: 'Both.\n' })
  expect(readdirSync(bide.cwd)).toEqual(['a', 'b'])
})

test.runIf(HAS_TERMINAL)('on a terminal a run asks the person, and Ctrl-D leaves the question', async () => {
  const bide = cheapBide()
  const terminal = onTerminal(bide, ['run', ...AGENT, 'ask touch a\nsay Which?'])
  for (const [prompt, keys] of [
    [/Allow it/, 'y\r'],
    [/Which\?[^]*Your answer/, 'say Sure?\r'],
    [/\nSure\?[^]*Your answer/, '\x04'],
  ] as const) {
    await expect.poll(terminal.screen, SLOWLY).toMatch(prompt)
    terminal.type(keys)
  }
  expect(await terminal.exitCode).toBe(3)
  expect(readdirSync(bide.cwd)).toEqual(['a'])
})

test('a run that is killed leaves no engine, job or daemon', async () => {
  const bide = cheapBide()
  const run = bide.start('run', ...AGENT, WAITS)
  await run.printed(/held/)
  expect(bide.processes().join('\n')).toContain('test -e go')
  run.child.kill('SIGKILL')
  await expect.poll(bide.processes, SLOWLY).toEqual([])
})

test("on a lasting daemon a signal ends the session's processes first, and --timeout leaves it going", async () => {
  const bide = cheapBide()
  await startDaemon(bide)
  const runs = ['int', 'term'].map((name) => bide.start('run', ...AGENT, '--name', name, WAITS))
  await Promise.all(runs.map((run) => run.printed(/held/)))
  runs[0]?.child.kill('SIGINT')
  runs[1]?.child.kill('SIGTERM')
  expect(await Promise.all(runs.map(({ done }) => done))).toMatchObject([{ code: 130 }, { code: 143 }])
  expect(bide.processes()).toEqual([expect.stringContaining('serve')])

  const late = await bide.run('run', ...AGENT, '--timeout', '2s', 'silent')
  expect(late).toMatchObject({ code: 5, stdout: '', stderr: expect.stringContaining('--timeout has passed') })
})

test('a --timeout shorter than the start of the daemon still leaves a session to resume', async () => {
  const bide = cheapBide()
  expect(await bide.run('run', ...AGENT, '--name', 'brief', '--timeout', '0.01s', 'silent')).toMatchObject({ code: 5 })
  expect(await bide.run('run', '--resume', 'brief', 'say Done.')).toMatchObject({ code: 0, stdout: 'Done.\n' })
})

test('a run outlives its daemon, and goes on saying that it waits', async () => {
  const bide = cheapBide({ BIDE_TIME_SCALE: '60', BIDE_WAITING_PERIOD_MINUTES: '240' })
  const daemon = await startDaemon(bide)
  const run = bide.start('run', ...AGENT, WAITS)
  await run.printed(/held/)
  daemon.child.kill('SIGKILL')
  await run.printed(/waiting +held for/)
  writeFileSync(join(bide.cwd, 'go'), '')
  expect(await run.done).toMatchObject({ code: 0, stdout: 'Green.\n' })
  expect(bide.processes()).toEqual([])
})

test('a job that outlasts its hold still wakes the agent, and the run ends on its answer', async () => {
  const bide = cheapBide({
    BIDE_TIME_SCALE: '60',
    BIDE_WAITING_PERIOD_MINUTES: '5',
    BIDE_INBOX_AUTO_CHECK_IN_ENABLED: 'off',
  })
  const run = bide.start('run', ...AGENT, `${JOB}\nsay It is compiling.\nlater\nsay Green.`)
  await run.printed(/overdue/)
  writeFileSync(join(bide.cwd, 'go'), '')
  expect(await run.done).toMatchObject({ code: 0, stdout: 'Green.\n' })
})

test('with no daemon, a question has reached the webhook by the time that the run exits', async () => {
  const webhook = await webhookServer()
  const bide = cheapBide({ BIDE_NOTIFY_URL: webhook.url })
  expect((await bide.run('run', ...AGENT, 'say Postgres or SQLite?')).code).toBe(3)
  expect(webhook.posts).toMatchObject([{ body: expect.stringContaining('Postgres or SQLite?') }])
})

test('with no daemon, a lead that gets the report of a run is not left unwatched', async () => {
  const bide = cheapBide()
  await bide.run('run', ...AGENT, '--name', 'lead', 'say Done.')
  expect(await bide.run('run', ...AGENT, '--reports-to', 'lead', 'say It is built.')).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('stays for another session'),
  })
  await expect
    .poll(() => bide.json('inbox'), SLOWLY)
    .toMatchObject([{ name: 'lead', text: expect.stringContaining('built') }])
  expect((await bide.run('log', 'lead')).stdout).toMatch(/peer +say-it-is-built: It is built\./)
  expect((await bide.run('why', 'say-it-is-built')).stdout).toMatch(/^Lead +lead$/m)
})

test('--resume after an error starts the engine with the new variables, and with those that are not given again', async () => {
  const bide = cheapBide()
  const { token } = await startDaemon(bide)
  const given = (env: object) => ({ ...bide, env: { ...bide.env, ...env } })
  const first = given({ KEY: 'expired', KEPT: 'yes' })
  expect(await runBide(first, ['run', ...AGENT, '--name', 'k', 'fail -32603 no disk'])).toMatchObject({ code: 1 })
  expect((await bide.run('log', 'k')).stdout.match(/failed: no disk/g)).toHaveLength(1)
  const again = ['run', '--resume', 'k', 'run echo "$KEY $KEPT $AUTH" > seen\nsay Done.']
  expect(await runBide(given({ KEY: 'rotated', AUTH: token }), again)).toMatchObject({ code: 0 })
  expect(readFileSync(join(bide.cwd, 'seen'), 'utf8')).toBe('rotated yes \n')
})
