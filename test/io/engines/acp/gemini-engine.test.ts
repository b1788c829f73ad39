import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { geminiEngine } from '../../../../src/io/engines/acp/gemini-engine.js'
import { driveEngine } from '../../../support/drive-engine.js'
import { geminiSandbox } from '../../../support/gemini-sandbox.js'
import { inOrder, type ModelCall, type Script } from '../../../support/model-mock.js'
import { INSTRUCTIONS, withTools } from './with-tools.js'

const told = ({ system, entries }: ModelCall): string => [system, ...entries.map(({ text }) => text)].join('\n')

test('Gemini CLI keeps its settings, and each of its habits is translated', async () => {
  let script: Script = inOrder(
    { tool: 'write_file', input: { file_path: 'listed', content: 'x' } },
    { mcp: 'wait' },
    { mcp: 'guarded' },
    { say: 'Went on.' },
  )
  const sandbox = await geminiSandbox((call) => script(call), {
    settings: { tools: { allowed: ['write_file'] } },
  })
  const { cwd, home, model } = sandbox
  writeFileSync(join(cwd, 'GEMINI.md'), 'The project speaks of otters.')
  const settings = (): string => readFileSync(join(home, '.gemini', 'settings.json'), 'utf8')
  const before = settings()
  const agent = await driveEngine(geminiEngine(), sandbox, withTools)

  // The user's allowed tool and Bide's own tool run unasked. Another tool asks, and the turn outlives a denial.
  await agent.process.send({ id: 'm1', text: 'Begin.' })
  const { request } = await agent.next('request.opened')
  expect(request).toMatchObject({ kind: 'permission', text: expect.stringContaining('guarded') })
  await agent.process.answer(request, { allowed: false })
  await agent.next('turn.ended')
  expect(existsSync(join(cwd, 'listed'))).toBe(true)
  expect(agent.all('tool.ended')).toMatchObject([{ failed: false }, { output: 'wait was called' }, { failed: true }])
  expect(agent.all('text')).toEqual([{ type: 'text', text: 'Went on.' }])
  expect(agent.all('usage')).toEqual([{ type: 'usage', tokens: 4400 }])
  expect(told(model.calls[0]!)).toContain('otters')
  expect(told(model.calls[0]!)).toContain(INSTRUCTIONS)

  // A second prompt would kill the command, so it waits.
  script = inOrder({ shell: 'until test -e go; do sleep 0.05; done; touch survived' }, { say: 'One.' }, { say: 'Two.' })
  await agent.process.send({ id: 'm2', text: 'Run it.' })
  await agent.process.answer((await agent.next('request.opened')).request, { allowed: true })
  await agent.process.send({ id: 'm3', text: 'And then this.' })
  writeFileSync(join(cwd, 'go'), '')
  for (let turn = 0; turn < 2; turn++) expect(await agent.next('turn.ended')).toEqual({ type: 'turn.ended' })
  expect(existsSync(join(cwd, 'survived'))).toBe(true)
  expect(agent.all('tool.started').at(-1)?.command).toMatch(/^until test -e go/)
  expect(model.calls.at(-1)?.news).toBe('And then this.')

  script = () => ({ fail: 400, message: 'API key not valid. Please pass a valid API key.' })
  await agent.process.send({ id: 'm4', text: 'With a bad key.' })
  expect((await agent.next('failed')).failure).toEqual({
    kind: 'auth',
    message: expect.stringMatching(/refused: API key not valid.*GEMINI_API_KEY/),
  })

  script = () => ({ fail: 429, message: 'You exceeded your current quota.', headers: { 'retry-after': '3600' } })
  const sentAt = Date.now()
  await agent.process.send({ id: 'm5', text: 'Over the limit.' })
  const { failure } = await agent.next('failed')
  expect(failure.kind).toBe('rate_limit')
  expect(failure.resetAt).toBeGreaterThanOrEqual(sentAt + 3_600_000)
  expect(failure.resetAt).toBeLessThanOrEqual(Date.now() + 3_600_000)

  // Its request to leave plan mode is a plan, which no permission policy may answer.
  script = inOrder(
    { tool: 'enter_plan_mode' },
    (call) => {
      const folder = /\.gemini\/[^\s`]+\/plans/.exec(call.system)?.[0] ?? ''
      return { tool: 'write_file', input: { file_path: join(home, folder, 'plan.md'), content: '# Paint the shed' } }
    },
    { tool: 'exit_plan_mode', input: { plan_filename: 'plan.md' } },
    { say: 'Planned.' },
  )
  await agent.process.send({ id: 'm6', text: 'Plan it.' })
  await agent.process.answer((await agent.next('request.opened')).request, { allowed: true })
  expect((await agent.next('request.opened')).request).toMatchObject({ kind: 'plan', text: '# Paint the shed' })
  // It forgot both messages that its model refused, so they came again.
  expect(model.calls.at(-3)?.news).toMatch(/^With a bad key\.\s+Over the limit\.\s+Plan it\.$/)
  await agent.process.interrupt()
  expect(await agent.next('turn.ended')).toMatchObject({ interrupted: true })

  expect(agent.all('text').map(({ text }) => text)).toEqual(['Went on.', 'One.', 'Two.'])
  expect([...agent.all('notice'), ...agent.all('unknown')]).toEqual([])
  expect(settings()).toBe(before)
})

test('an untrusted folder stays untrusted, the user learns what it lacks, and a key alone can resume', async () => {
  const sandbox = await geminiSandbox(() => ({ say: 'Hello.' }), { trusted: false })
  const agent = await driveEngine(geminiEngine(), sandbox, { ...withTools, model: 'gemini-2.5-pro' })
  await agent.process.send({ id: 'm1', text: 'Begin.' })
  await agent.next('turn.ended')
  const [call] = sandbox.model.calls
  expect(call?.tools).not.toContain('mcp_bide_wait')
  expect(call?.news).toContain(INSTRUCTIONS)
  expect(agent.all('notice')).toMatchObject([{ text: expect.stringContaining(`run gemini in ${sandbox.cwd}`) }])
  expect(existsSync(join(sandbox.home, '.gemini', 'trustedFolders.json'))).toBe(false)
  await agent.process.close()

  // A load calls no model, and the mock stands in as the proxy so that nothing else could leave this machine.
  const { conversationId } = await agent.next('ready')
  const { GOOGLE_GEMINI_BASE_URL, ...rest } = sandbox.env
  const env = { ...rest, HTTPS_PROXY: sandbox.model.url }
  const resumed = await driveEngine(geminiEngine(), sandbox, { env, conversationId })
  expect(await resumed.next('ready')).toMatchObject({ conversationId })
  expect(resumed.events.map(({ type }) => type)).toEqual(['process.started', 'ready'])
  expect(readFileSync(join(sandbox.home, '.gemini', 'settings.json'), 'utf8')).not.toContain('selectedType')
})

test('Gemini CLI with no key asks for a login', async () => {
  const sandbox = await geminiSandbox(() => ({ say: 'Unreachable.' }))
  const { GOOGLE_GEMINI_BASE_URL, GEMINI_API_KEY, ...env } = sandbox.env
  const agent = await driveEngine(geminiEngine(), sandbox, { env: { ...env, HTTPS_PROXY: sandbox.model.url } })
  expect((await agent.next('process.exited')).failure).toMatchObject({ kind: 'auth' })
})
