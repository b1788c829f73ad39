import { execFileSync } from 'node:child_process'
import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { describe, expect, test } from 'vitest'
import { codexEngine } from '../../../../src/io/engines/codex/codex-engine.js'
import { identify } from '../../../../src/io/engines/process/process-identity.js'
import { askToRun, codexSandbox, NO_SANDBOX } from '../../../support/codex-sandbox.js'
import { driveEngine, type DrivenEngine } from '../../../support/drive-engine.js'
import { gate, inOrder, type ModelCall } from '../../../support/model-mock.js'

const PATIENCE = { timeout: 60_000 }
const PLAIN = 'model = "unknown-model"'
const SERVER = fileURLToPath(new URL('fixtures/tool-server.mjs', import.meta.url))
const toolServer = {
  name: 'bide',
  command: process.execPath,
  args: [SERVER],
  env: { SECRET: 's3cret' },
  tools: ['block', 'form'],
}
const engine = codexEngine()

const untilFile = (name: string): string => `until [ -e ${name} ]; do sleep 0.05; done`
const conversationOf = (codex: DrivenEngine) => codex.all('ready').at(-1)?.conversationId

async function turn(codex: DrivenEngine, text: string) {
  await codex.process.send({ id: text, text })
  return codex.next('turn.ended')
}

describe.each([
  ['the default model', ''],
  ['a model that Codex does not know', PLAIN],
])('with %s', (_name, model) => {
  test('a command that outlasts its call is a job, and its end wakes nobody', async () => {
    const command = `${untilFile('go')}; echo "it's over"; exit 3`
    const script = inOrder({ shell: 'echo quick' }, { shell: command, background: true }, { say: 'Waiting.' })
    const sandbox = await codexSandbox(script, `${NO_SANDBOX}\n${model}`)
    const codex = await driveEngine(engine, sandbox)
    expect(await turn(codex, 'Build.')).toEqual({ type: 'turn.ended', text: 'Waiting.' })
    expect(sandbox.model.calls[0]?.tools).toContain(model ? 'exec_command' : 'exec')
    expect(codex.all('tool.started').map((tool) => tool.command)).toEqual(['echo quick', command])
    expect(codex.all('tool.ended')).toMatchObject([{ output: 'quick\n' }, {}])
    expect(codex.all('job.started')).toMatchObject([{ job: { command, kind: 'command' } }])
    writeFileSync(join(sandbox.cwd, 'go'), '')
    expect(await codex.next('job.ended')).toMatchObject({ how: 'exited with code 3' })
    expect(codex.all('turn.started')).toHaveLength(1)
    expect(codex.all('usage')).toEqual(Array(3).fill({ type: 'usage', tokens: 1100 }))
    expect(codex.all('unknown')).toEqual([])
  })

  test("Bide's tools are direct calls that need no approval, beside the user's servers, also after a resume", async () => {
    const script = inOrder(
      { mcp: 'block', input: { until: 'go' } },
      { say: 'One.' },
      { mcp: 'guarded' },
      { say: 'Two.' },
    )
    const sandbox = await codexSandbox(script, model)
    appendFileSync(
      sandbox.configFile,
      `[mcp_servers.mine]\ncommand = "node"\nrequired = true\nargs = ["${SERVER}"]\nomit_tools_from = ["code_mode", "deferred"]\n`,
    )
    const first = await driveEngine(engine, sandbox, { toolServer })
    await first.process.send({ id: 'm1', text: 'Wait.' })
    expect(await first.next('tool.started')).toMatchObject({ name: 'mcp__bide__block' })
    expect(execFileSync('ps', ['-Aww', '-o', 'args=']).toString()).not.toContain(toolServer.env.SECRET)
    writeFileSync(join(sandbox.cwd, 'go'), '')
    await first.next('turn.ended')
    expect(sandbox.model.calls[0]?.tools).toContain('mcp__bide.block')
    expect(sandbox.model.calls[0]?.tools).toContain('mcp__mine.block')
    expect(sandbox.model.calls[1]?.news).toContain('released for s3cret')
    expect(first.all('request.opened')).toEqual([])
    await first.process.close()

    const second = await driveEngine(engine, sandbox, { toolServer, conversationId: conversationOf(first) })
    await second.process.send({ id: 'm2', text: 'Use a tool that is not listed.' })
    const { request } = await second.next('request.opened')
    expect(request).toMatchObject({ kind: 'permission', text: expect.stringContaining('guarded') })
    expect(request.asksFor).toEqual({ tool: 'mcp__bide__guarded' })
    await second.process.answer(request, { allowed: true })
    await second.next('turn.ended')
    expect(sandbox.model.calls.at(-1)?.news).toContain('guarded ran')
  })
})

test("the standing instructions add to the user's own, and a resume keeps the conversation and takes new ones", async () => {
  const sandbox = await codexSandbox(() => ({ say: 'Yes.' }), 'developer_instructions = "OWN RULE"')
  writeFileSync(join(sandbox.cwd, 'AGENTS.md'), 'PROJECT RULE')
  const first = await driveEngine(engine, sandbox, { instructions: 'FIRST RULE' })
  expect(await first.next('ready')).toEqual({ type: 'ready' })
  await turn(first, 'Remember 42.')
  expect(sandbox.model.calls[0]?.system).toContain('OWN RULE\n\nFIRST RULE')
  expect(sandbox.model.calls[0]?.news).toContain('PROJECT RULE')

  const resume = { conversationId: conversationOf(first), previous: first.checkpoint, instructions: 'SECOND RULE' }
  const rival = await driveEngine(engine, sandbox, { ...resume, folder: join(sandbox.data, 'rival') })
  expect((await rival.next('process.exited')).failure?.message).toMatch(/could not resume.*close that/s)
  await first.process.close()

  const second = await driveEngine(engine, sandbox, resume)
  await turn(second, 'What was it?')
  const call = sandbox.model.calls[1]
  expect(call?.entries).toContainEqual({ role: 'user', text: 'Remember 42.' })
  expect(call?.system).toMatch(/OWN RULE.*SECOND RULE/s)
  expect(second.all('usage')).toEqual([{ type: 'usage', tokens: 1100 }])
})

test('a tool server that starts slowly is there for the first step, and one that cannot start stops nothing', async () => {
  const sandbox = await codexSandbox(() => ({ say: 'Hello.' }))
  const slow = await driveEngine(engine, sandbox, { toolServer: { ...toolServer, env: { START_MS: '1500' } } })
  await turn(slow, 'Hi.')
  expect(sandbox.model.calls[0]?.tools).toContain('mcp__bide.block')
  await slow.process.close()
  const missing = { ...toolServer, command: join(sandbox.root, 'missing') }
  const without = await driveEngine(engine, sandbox, { toolServer: missing, conversationId: conversationOf(slow) })
  await turn(without, 'Again.')
  expect(conversationOf(without)).toBe(conversationOf(slow))
  expect(without.all('notice').find(({ card }) => card)?.text).toContain("without Bide's tools")
})

test.runIf(existsSync('/usr/bin/perl'))("the tool server is in Codex's process group, and ends with it", async () => {
  const codex = await driveEngine(engine, await codexSandbox(() => ({ say: 'Hello.' })), { toolServer })
  await turn(codex, 'Hi.')
  const { pid: group } = await codex.next('process.started')
  const rows = execFileSync('ps', ['-Aww', '-o', 'pgid=,pid=,args='], { encoding: 'utf8' }).split('\n')
  const servers = rows.map((row) => row.trim().split(/\s+/)).filter((row) => row[0] === `${group}` && row[3] === SERVER)
  expect(servers).toHaveLength(1)
  await codex.process.close()
  expect(identify(Number(servers[0]?.[1]))).toBeUndefined()
})

test("a kill of Codex's launcher leaves no Codex that holds the conversation", async () => {
  const sandbox = await codexSandbox(() => ({ say: 'Hello.' }))
  const first = await driveEngine(engine, sandbox)
  await turn(first, 'Hi.')
  process.kill((await first.next('process.started')).pid, 'SIGKILL')
  await first.next('process.exited')
  const second = await driveEngine(engine, sandbox, { conversationId: conversationOf(first) })
  expect(await turn(second, 'Again.')).toMatchObject({ text: 'Hello.' })
})

test('a conversation that Codex has lost goes on in a new one, and the user is told', async () => {
  const sandbox = await codexSandbox(() => ({ say: 'Hello.' }))
  const codex = await driveEngine(engine, sandbox, { conversationId: '01a2ad11-d004-7ab1-87f9-8e1c217deeb3' })
  expect(await turn(codex, 'Hi.')).toMatchObject({ text: 'Hello.' })
  expect(codex.all('notice')).toContainEqual({
    type: 'notice',
    card: true,
    text: expect.stringContaining('no longer has'),
  })
})

test("a start in a git repository leaves the user's config as it was", async () => {
  const sandbox = await codexSandbox(() => ({ say: 'Yes.' }), '')
  execFileSync('git', ['init', '-q'], sandbox)
  const before = readFileSync(sandbox.configFile, 'utf8')
  const codex = await driveEngine(engine, sandbox, { args: ['--sandbox', 'workspace-write'], model: 'chosen-model' })
  await turn(codex, 'Hi.')
  await codex.process.close()
  expect(sandbox.model.calls[0]?.system).toContain('`workspace-write`')
  expect(sandbox.model.calls[0]?.news).toContain(`<cwd>${sandbox.cwd}</cwd>`)
  expect(sandbox.model.calls[0]?.body).toMatchObject({ model: 'chosen-model' })
  expect(readFileSync(sandbox.configFile, 'utf8')).toBe(before)
})

test('a message in mid-turn is read at the next step, once, also when it is sent again', async () => {
  const script = inOrder({ shell: untilFile('go') }, { say: 'Both done.' }, { say: 'Third.' })
  const sandbox = await codexSandbox(script, `${NO_SANDBOX}\n${PLAIN}`)
  const codex = await driveEngine(engine, sandbox)
  await codex.process.send({ id: 'm1', text: 'First.' })
  await codex.next('tool.started')
  await codex.process.send({ id: 'm2', text: 'Second.' })
  await codex.process.send({ id: 'm2', text: 'Second.' })
  writeFileSync(join(sandbox.cwd, 'go'), '')
  await codex.next('turn.ended')
  await codex.process.send({ id: 'm1', text: 'First.' })
  await turn(codex, 'm3')
  expect(codex.all('message.read').map(({ id }) => id)).toEqual(['m1', 'm2', 'm3'])
  const typed = sandbox.model.calls.at(-1)?.entries.filter(({ role, text }) => role === 'user' && !text.startsWith('<'))
  expect(typed?.map(({ text }) => text)).toEqual(['First.', 'Second.', 'm3'])
})

test('an interrupt ends the command in the foreground and spares the job', async () => {
  const script = inOrder(
    { shell: `echo $$ > job; ${untilFile('go')}`, background: true },
    { shell: `echo $BIDE_SESSION > marker; echo $$ > front; ${untilFile('go')}` },
    { say: 'Read.' },
  )
  const sandbox = await codexSandbox(script, `${NO_SANDBOX}\n${PLAIN}\nshell_environment_policy.inherit = "core"`)
  const read = (name: string): string => readFileSync(join(sandbox.cwd, name), 'utf8')
  const codex = await driveEngine(engine, sandbox, { env: { ...sandbox.env, BIDE_SESSION: 's1' } })
  await codex.process.send({ id: 'm1', text: 'Go.' })
  await expect.poll(() => read('job') + read('front'), PATIENCE).toMatch(/\d\n\d+\n/)
  await codex.process.send({ id: 'm2', text: 'Unread.' })
  await codex.process.interrupt()
  expect(await codex.next('turn.ended')).toMatchObject({ interrupted: true })
  await expect.poll(() => identify(Number(read('front'))), PATIENCE).toBeUndefined()
  expect(identify(Number(read('job')))).toBeDefined()
  expect(codex.all('job.started')).toHaveLength(1)
  expect(read('marker')).toBe('s1\n')

  // Codex drops what a cancelled turn had not read.
  await codex.process.send({ id: 'm2', text: 'Unread.' })
  await codex.next('turn.ended')
  expect(codex.all('message.read').map(({ id }) => id)).toEqual(['m1', 'm2'])
  await codex.process.close()
  await expect.poll(() => identify(Number(read('job'))), PATIENCE).toBeUndefined()
})

test('an interrupt straight after a message cancels the turn that has not begun yet', async () => {
  const sandbox = await codexSandbox(gate().hold({ say: 'Never.' }))
  const codex = await driveEngine(engine, sandbox)
  await Promise.all([codex.process.send({ id: 'm1', text: 'Go.' }), codex.process.interrupt()])
  expect(await codex.next('turn.ended')).toMatchObject({ interrupted: true })
  expect(codex.all('process.exited')).toEqual([])
})

test('an approval that is open when Bide restarts is answered by the next one, and a denial runs nothing', async () => {
  const sandbox = await codexSandbox(inOrder(askToRun('touch yes'), askToRun('touch no'), { say: 'Done.' }), '')
  const first = await driveEngine(engine, sandbox)
  await first.process.send({ id: 'm1', text: 'Write.' })
  const { request } = await first.next('request.opened')
  expect(request).toMatchObject({ kind: 'permission', text: 'touch yes\nReason: It writes.' })
  expect(first.all('notice').map(({ text }) => text)).toContainEqual(expect.stringContaining('trust the folder'))
  first.process.detach()

  const second = await driveEngine(engine, sandbox, { attachTo: first.checkpoint })
  await second.process.send({ id: 'm1', text: 'Write.' })
  await second.process.answer(request, { allowed: true })
  await second.process.answer(request, { allowed: true })
  await second.process.answer((await second.next('request.opened')).request, { allowed: false })
  expect(await second.next('turn.ended')).toMatchObject({ text: 'Done.' })
  expect(['yes', 'no'].map((name) => existsSync(join(sandbox.cwd, name)))).toEqual([true, false])
  expect(second.all('message.read')).toEqual([])
})

test('an edit in a read-only sandbox names its file', async () => {
  const patch = '*** Begin Patch\n*** Add File: new.txt\n+hello\n*** End Patch'
  const sandbox = await codexSandbox(inOrder({ shell: `apply_patch <<'END'\n${patch}\nEND` }, { say: 'Done.' }), PLAIN)
  const codex = await driveEngine(engine, sandbox)
  await codex.process.send({ id: 'm1', text: 'Edit.' })
  const { request } = await codex.next('request.opened')
  expect(request.text).toContain(`Edit ${join(sandbox.cwd, 'new.txt')}`)
  expect(request.asksFor).toEqual({ tool: 'fileChange' })
  await codex.process.answer(request, { allowed: true })
  await codex.next('turn.ended')
  expect(readFileSync(join(sandbox.cwd, 'new.txt'), 'utf8')).toBe('hello\n')
})

describe('a question that the agent does not wait for', () => {
  const ask = {
    tool: 'request_user_input_async',
    input: { questions: [{ title: 'Database', options: ['SQLite', 'Postgres'] }] },
  }

  test('is raised at once, and its answer ends the sleep of the agent', async () => {
    const sleep = { tool: 'clock.sleep', input: { duration_ms: 600_000 } }
    const sandbox = await codexSandbox(inOrder(ask, sleep, { say: 'Postgres it is.' }))
    const codex = await driveEngine(engine, sandbox)
    await codex.process.send({ id: 'm1', text: 'Go.' })
    const { request } = await codex.next('request.opened')
    expect(request).toMatchObject({
      kind: 'question',
      questions: [{ choices: [{ label: 'SQLite' }, { label: 'Postgres' }] }],
    })
    expect(await codex.next('tool.started')).toMatchObject({ name: 'sleep' })
    await codex.process.answer(request, { allowed: true, answers: { 1: 'Postgres' } })
    expect(await codex.next('turn.ended')).toEqual({ type: 'turn.ended', text: 'Postgres it is.' })
    expect(sandbox.model.calls.at(-1)?.news).toContain('> Database\n\nPostgres')
    expect(codex.all('text')[0]?.final).toBeUndefined()
  })
})

test("Codex's blocking question and an MCP server's form are questions, and get their answers", async () => {
  const options = ['Red', 'Blue'].map((label) => ({ label, description: label }))
  const input = { questions: [{ id: 'colour', header: 'Colour', question: 'Which colour?', options }] }
  const script = inOrder({ tool: 'message_user.request_user_input', input }, { mcp: 'form' }, { say: 'Done.' })
  const sandbox = await codexSandbox(script, `${PLAIN}\nfeatures.default_mode_request_user_input = true`)
  const codex = await driveEngine(engine, sandbox, { toolServer })
  await codex.process.send({ id: 'm1', text: 'Ask.' })
  const { request } = await codex.next('request.opened')
  expect(request).toMatchObject({ kind: 'question', text: 'Which colour?' })
  await codex.process.answer(request, { allowed: true, answers: { colour: 'Blue' } })
  const { request: form } = await codex.next('request.opened')
  const text = 'bide: Fill this in.\n\nHow many? (optional)'
  expect(form).toMatchObject({ kind: 'question', questions: [{ text }, { id: 'sure' }] })
  await codex.process.answer(form, { allowed: true, answers: { count: '2', sure: 'Yes' } })
  await codex.next('turn.ended')
  expect(sandbox.model.calls[1]?.news).toContain('"answers":["Blue"]')
  expect(sandbox.model.calls[2]?.news).toContain('form gave 3 and true')
})

test("a sub-agent is a job, and its turn's end is not the session's", async () => {
  const child = gate()
  const spawn = { tool: 'collaboration.spawn_agent', input: { task_name: 'kid', message: 'Look.', fork_turns: 'none' } }
  const isRoot = ({ entries }: ModelCall): boolean => entries.some(({ text }) => text === 'Delegate.')
  const root = inOrder(spawn, () => sandbox.model.called((other) => !isRoot(other)).then(() => ({ say: `Waiting.` })))
  const sandbox = await codexSandbox((call) => (isRoot(call) ? root : child.hold({ say: 'Found.' }))(call))
  const codex = await driveEngine(engine, sandbox)
  expect(await turn(codex, 'Delegate.')).toMatchObject({ text: 'Waiting.' })
  expect(codex.all('job.started')).toMatchObject([{ job: { kind: 'agent' } }])
  child.release()
  expect(await codex.next('job.ended')).toMatchObject({ how: 'finished' })
  expect(codex.all('text').at(-1)).toEqual({ type: 'text', text: 'Found.', subAgent: true })
  expect(codex.all('turn.ended')).toHaveLength(1)
})

test('a spent plan is a rate limit with its reset', async () => {
  const resetsAt = Math.floor(Date.now() / 1000) + 3600
  const headers = {
    'x-codex-primary-used-percent': '100',
    'x-codex-primary-reset-at': String(resetsAt),
    'x-codex-secondary-used-percent': '40',
    'x-codex-secondary-reset-at': String(resetsAt + 86_400),
  }
  const codex = await driveEngine(engine, await codexSandbox(() => ({ fail: 429, headers })))
  await codex.process.send({ id: 'm1', text: 'Go.' })
  expect((await codex.next('failed')).failure).toMatchObject({ kind: 'rate_limit', resetAt: resetsAt * 1000 })
})

test('a refused key surfaces before Codex has used up its retries', async () => {
  const sandbox = await codexSandbox(() => ({ fail: 401, message: 'Bad key' }))
  appendFileSync(sandbox.configFile, 'stream_max_retries = 100\n')
  const codex = await driveEngine(engine, sandbox)
  await codex.process.send({ id: 'm1', text: 'Go.' })
  const { failure } = await codex.next('process.exited')
  expect(failure).toMatchObject({ kind: 'auth', message: expect.stringMatching(/Bad key.*codex login/) })
})

test('check tells a provider that needs no login from a missing login, a broken config and a missing program', async () => {
  const { env, configFile } = await codexSandbox(() => ({ say: 'Never.' }))
  expect(await engine.check?.(env)).toEqual({ installed: true, version: expect.stringMatching(/^\d+\.\d+\.\d+$/) })
  writeFileSync(
    configFile,
    readFileSync(configFile, 'utf8').replace('env_key = "MOCK_API_KEY"', 'requires_openai_auth = true'),
  )
  expect(await engine.check?.(env)).toMatchObject({ loggedIn: false })
  appendFileSync(configFile, '[broken')
  expect((await engine.check?.(env))?.problem).toContain('config.toml')
  expect(await engine.check?.({ PATH: '' })).toMatchObject({ installed: false })
  expect([env, { PATH: '' }].map((place) => engine.isInstalled?.(place))).toEqual([true, false])
})
