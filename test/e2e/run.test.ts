import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { identify } from '../../src/io/engines/process/process-identity.js'
import { claudeSandbox } from '../support/claude-sandbox.js'
import { engineSandbox } from '../support/engine-sandbox.js'
import { BUILD, gatedJob } from '../support/gated-job.js'
import { gate, inOrder } from '../support/model-mock.js'
import { processesOf } from '../support/processes-of.js'
import { jsonLines, runBide, startBide } from '../support/run-bide.js'

const KEEP_ALIVE = "Waiting on a background process to finish — I'll continue once it completes."
const statuses = (stdout: string) => jsonLines(stdout).flatMap(({ status }) => status ?? [])
const result = (stdout: string) => jsonLines(stdout).at(-1)

test('a plain answer is all that is on stdout, and nothing is left running', async () => {
  const sandbox = await claudeSandbox(inOrder({ say: 'It is 42.' }))
  expect(await runBide(sandbox, ['run', 'What is the answer?'])).toMatchObject({ code: 0, stdout: 'It is 42.\n' })
  expect(sandbox.model.calls).toHaveLength(1)
  expect(sandbox.model.calls[0]?.system).toContain('[[BIDE_FINAL]]')
  expect(sandbox.model.calls[0]?.tools).toContain('mcp__bide__wait')
  expect(processesOf(sandbox)).toEqual([])
})

test('a background build holds the run, wakes the agent, and only then is there an answer', async () => {
  const woken = gate()
  const sandbox = await claudeSandbox(
    inOrder(
      { shell: BUILD, background: true },
      { say: 'I have started the build.' },
      woken.hold({ say: 'The build is green.' }),
    ),
  )
  const build = gatedJob(sandbox)
  const run = startBide(sandbox, ['run', '--json', '--permissions', 'allow', "build it and tell me when it's green"])
  expect(JSON.parse(await run.printed(/"held"/))).toMatchObject({ type: 'status', hold: 'background' })
  build.finish()
  // A turn that is over before Bide reads its start is one commit, and shows no status of its own.
  await run.printed(/"status":"running"/, 2)
  woken.release()
  const { code, stdout } = await run.done
  expect(result(stdout)).toMatchObject({ type: 'result', reason: 'finished', text: 'The build is green.' })
  expect(statuses(stdout)).toEqual(['running', 'held', 'running', 'surfaced'])
  expect(code).toBe(0)
})

test('the answer to a probe stays hidden, and the original reply is the result', async () => {
  const reply = 'Standing by for the deploy notification.'
  const sandbox = await claudeSandbox(inOrder({ say: reply }, { say: 'Not waiting' }))
  const { code, stdout, stderr } = await runBide(sandbox, ['run', 'Deploy it'])
  expect({ code, stdout }).toEqual({ code: 0, stdout: `${reply}\n` })
  expect(sandbox.model.calls[1]?.news).toContain('card:')
  expect(stderr).not.toContain('Not waiting')
})

test('a question exits 3, and --resume answers it in the same conversation', async () => {
  const sandbox = await claudeSandbox(inOrder({ say: 'Should I use Postgres or SQLite?' }, { say: 'SQLite it is.' }))
  const asked = await runBide(sandbox, ['run', '--name', 'db', 'Add a database'])
  expect(asked).toMatchObject({ code: 3, stdout: 'Should I use Postgres or SQLite?\n' })
  expect(processesOf(sandbox)).toEqual([])
  const answered = await runBide(sandbox, ['run', '--resume', 'db', 'The small one'])
  expect(answered).toMatchObject({ code: 0, stdout: 'SQLite it is.\n' })
  expect(JSON.stringify(sandbox.model.calls[1]?.entries)).toMatch(/Add a database.*or SQLite.*The small one/)
})

describe('no policy answers for a person', () => {
  test('the question tool exits 3 with its choices, and --resume answers it', async () => {
    const options = ['Red', 'Blue'].map((label) => ({ label, description: `Paint it ${label}` }))
    const questions = [{ question: 'Which colour?', header: 'Colour', multiSelect: false, options }]
    const sandbox = await claudeSandbox(inOrder({ tool: 'AskUserQuestion', input: { questions } }, { say: 'Painted.' }))
    const asked = await runBide(sandbox, ['run', '--name', 'shed', '--permissions', 'allow', 'Paint the shed'])
    expect(asked).toMatchObject({ code: 3, stdout: expect.stringMatching(/Which colour\?.*Red.*Blue/s) })
    expect(sandbox.model.calls).toHaveLength(1)
    expect(await runBide(sandbox, ['run', '--resume', 'shed', 'Teal'])).toMatchObject({ code: 0, stdout: 'Painted.\n' })
    expect(sandbox.model.calls[1]?.news).toContain('Teal')
  })

  test('a plan exits 3 with its text', async () => {
    const sandbox = await claudeSandbox(
      inOrder(
        ({ news }) => ({
          tool: 'Write',
          input: { file_path: /\/\S+plans\/[\w-]+\.md/.exec(news)?.[0], content: '1. Sand\n2. Paint' },
        }),
        { tool: 'ExitPlanMode' },
        { say: 'Approved.' },
      ),
    )
    const args = ['run', '--json', '--permissions', 'allow', 'Paint the shed', '--', '--permission-mode', 'plan']
    const { code, stdout } = await runBide(sandbox, args)
    expect(result(stdout)).toMatchObject({ reason: 'question', text: expect.stringContaining('1. Sand\n2. Paint') })
    expect(code).toBe(3)
    expect(sandbox.model.calls).toHaveLength(2)
  })
})

test.each([
  { permissions: 'ask', code: 4, ran: false, modelCalls: 1 },
  { permissions: 'deny', code: 0, ran: false, modelCalls: 2 },
  { permissions: 'allow', code: 0, ran: true, modelCalls: 2 },
])('a permission under $permissions exits $code', async ({ permissions, ...expected }) => {
  const sandbox = await claudeSandbox(inOrder({ shell: 'touch made.txt' }, { say: 'That is all.' }))
  const { code, stdout, stderr } = await runBide(sandbox, ['run', '--permissions', permissions, 'Make a file'])
  const ran = existsSync(join(sandbox.cwd, 'made.txt'))
  expect({ code, ran, modelCalls: sandbox.model.calls.length }).toEqual(expected)
  expect(stdout + stderr).toContain(code === 4 ? 'touch made.txt' : 'That is all.')
  expect(processesOf(sandbox)).toEqual([])
})

test('a wait that nothing ends is checked on, and then exits 5', async () => {
  const sandbox = await claudeSandbox(inOrder({ say: `${KEEP_ALIVE} ETA 50 minutes.` }))
  // Two holds of an hour pass in 7 s. The long waiting period keeps a slow start from counting as a stall.
  Object.assign(sandbox.env, { BIDE_TIME_SCALE: '1000', BIDE_WAITING_PERIOD_MINUTES: '240' })
  const { code, stdout } = await runBide(sandbox, ['run', '--json', 'Wait for the release'])
  expect(result(stdout)).toMatchObject({ reason: 'wait_timeout' })
  expect(statuses(stdout).slice(0, 4)).toEqual(['running', 'held', 'nudged', 'held'])
  expect(code).toBe(5)
})

test('a rejected key exits 1 with the cure, without the ten retries', async () => {
  const sandbox = await claudeSandbox(inOrder({ fail: 401, message: 'invalid x-api-key' }))
  const { code, stdout, stderr } = await runBide(sandbox, ['run', 'Hello'])
  expect({ code, stdout }).toEqual({ code: 1, stdout: '' })
  expect(stderr).toContain('claude auth login')
  expect(stderr).not.toMatch(/^\s+at /m)
  expect(sandbox.model.calls.length).toBeLessThan(10)
})

test('a missing engine exits 1 with the cure', async () => {
  const { code, stderr } = await runBide(engineSandbox(), ['run', '--engine', 'claude', 'Hello'])
  expect(code).toBe(1)
  expect(stderr).toMatch(/install/i)
})

test('Ctrl-C during a hold leaves no daemon, agent or job', async () => {
  const sandbox = await claudeSandbox(inOrder({ shell: BUILD, background: true }, { say: KEEP_ALIVE }))
  const build = gatedJob(sandbox)
  const run = startBide(sandbox, ['run', '--json', '--permissions', 'allow', 'Build it'])
  await run.printed(/"held"/)
  const pid = await build.pid()
  expect(processesOf(sandbox)).not.toEqual([])
  run.child.kill('SIGINT')
  expect((await run.done).code).toBe(130)
  expect(processesOf(sandbox)).toEqual([])
  expect(identify(pid)).toBeUndefined()
})
