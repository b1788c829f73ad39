import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { askAppServer } from '../../src/io/engines/codex/ask-app-server.js'
import { codexSandbox, NO_SANDBOX } from '../support/codex-sandbox.js'
import { copilotSandbox } from '../support/copilot-sandbox.js'
import { geminiSandbox } from '../support/gemini-sandbox.js'
import { inOrder, type Script } from '../support/model-mock.js'
import { qwenSandbox } from '../support/qwen-sandbox.js'
import { serveEngine, type ServedSession } from '../support/serve-engine.js'
import { USERS_HOOKS } from '../support/users-hooks.js'

const QUESTION = 'Should I drop the old table or keep it?'

const surfaces = (agent: ServedSession, reason: string, text: string) =>
  agent.until((view) => expect(view.inbox).toMatchObject({ reason, text: expect.stringContaining(text) }))
const rowsOf = async (agent: ServedSession, kind: string) => (await agent.rows()).filter((row) => row.kind === kind)

test("Codex's hooks, plans and goals are not taken for finished", async () => {
  let script = inOrder({ say: QUESTION }, { shell: 'echo' }, { say: 'Committed.' })
  const sandbox = await codexSandbox((call) => script(call), `${NO_SANDBOX}\nfeatures.goals = true\nmodel = "plain"`)
  const { home, cwd, env } = sandbox
  writeFileSync(join(home, '.codex', 'hooks.json'), USERS_HOOKS)
  const listed = await askAppServer(join(env.PATH!, 'codex'), env, { method: 'hooks/list', params: { cwds: [cwd] } })
  for (const { key, currentHash } of listed.data[0].hooks)
    appendFileSync(sandbox.configFile, `[hooks.state.${JSON.stringify(key)}]\ntrusted_hash = "${currentHash}"\n`)
  const { bide, create } = await serveEngine('codex', sandbox)
  writeFileSync(join(cwd, 'block-stop'), '')
  const agent = await create({ prompt: 'Migrate.' })
  const { session } = agent
  await surfaces(agent, 'question', QUESTION)

  writeFileSync(join(cwd, 'block-prompt'), '')
  await bide.send({ session, text: 'Use this key.' })
  await surfaces(agent, 'error', 'No secrets')

  script = inOrder({ say: '<proposed_plan>\n1. Split the table.\n</proposed_plan>' })
  await bide.send({ session, text: 'Plan it.' })
  expect((await surfaces(agent, 'question', 'Split the table')).inbox?.detail).toBe('plan')

  script = inOrder(
    { tool: 'goals.create_goal', input: { objective: 'Fix all tests' } },
    { say: 'Fixed 3 of the 10 failing tests.' },
    { tool: 'goals.update_goal', input: { status: 'complete' } },
    { say: 'All tests pass.' },
  )
  await bide.send({ session, text: 'Set a goal to fix all tests.' })
  await surfaces(agent, 'finished', 'All tests pass.')
  const decided = (await rowsOf(agent, 'decision')).map((row) => row.reason ?? row.hold)
  expect(decided).toEqual(['question', 'error', 'question', 'background', 'finished'])
  expect(await rowsOf(agent, 'unknown')).toEqual([])
})

test.for(['qwen', 'acp'])("Qwen Code's questions, hooks and failures reach the user through %s", async (engine) => {
  const options = ['Red', 'Blue'].map((label) => ({ label, description: `In ${label}` }))
  const questions = [{ question: 'Which colour?', header: 'Colour', options }]
  let script = inOrder({ tool: 'ask_user_question', input: { questions } }, ({ news }) => ({ say: `Noted. ${news}` }))
  const sandbox = await qwenSandbox((call) => script(call))
  const settings = join(sandbox.home, '.qwen', 'settings.json')
  writeFileSync(settings, JSON.stringify({ ...JSON.parse(readFileSync(settings, 'utf8')), ...JSON.parse(USERS_HOOKS) }))
  const { bide, create } = await serveEngine(engine, sandbox)
  const command = engine === 'acp' ? { command: ['qwen', '--acp'] } : {}
  const agent = await create({ prompt: 'Paint it.', permissions: 'allow', ...command })
  const { session } = agent
  expect((await surfaces(agent, 'question', 'Which colour?')).requests[0]?.questions?.[0]?.choices).toEqual(options)
  await bide.send({ session, text: 'Blue' })
  await surfaces(agent, 'finished', '**Colour**: Blue')

  script = inOrder({ say: QUESTION }, { shell: 'echo' }, { say: 'Committed.' })
  writeFileSync(join(sandbox.cwd, 'block-stop'), '')
  await bide.send({ session, text: 'Migrate.' })
  await surfaces(agent, 'question', QUESTION)

  writeFileSync(join(sandbox.cwd, 'block-prompt'), '')
  await bide.send({ session, text: 'Use this key.' })
  await surfaces(agent, 'error', 'No secrets')

  script = inOrder({ fail: 401 })
  await bide.send({ session, text: 'Go on.' })
  expect((await surfaces(agent, 'error', 'not logged in')).cards).toEqual([])
  expect(await rowsOf(agent, 'unknown')).toEqual([])
  expect(JSON.stringify(await agent.rows())).not.toContain("left out Bide's tools")
})

const { Stop, UserPromptSubmit } = JSON.parse(USERS_HOOKS).hooks

const withHooks = {
  gemini: (script: Script) =>
    geminiSandbox(script, { settings: { hooks: { AfterAgent: Stop, BeforeAgent: UserPromptSubmit } } }),
  async copilot(script: Script) {
    const sandbox = await copilotSandbox(script)
    const [agentStop, userPromptSubmitted] = [Stop, UserPromptSubmit].map(([{ hooks }]) => [
      { type: 'command', bash: hooks[0].command },
    ])
    const folder = join(sandbox.home, '.copilot', 'hooks')
    mkdirSync(folder, { recursive: true })
    writeFileSync(join(folder, 'own.json'), JSON.stringify({ version: 1, hooks: { agentStop, userPromptSubmitted } }))
    return sandbox
  },
}

test.for([
  ['gemini', 'a hook'],
  ['copilot', 'No secrets'],
] as const)("%s's hooks hide no question, and a message that they block is an error", async ([engine, cause]) => {
  let script = inOrder({ say: QUESTION }, { shell: 'echo' }, { say: 'Committed.' })
  const sandbox = await withHooks[engine]((call) => script(call))
  const { bide, create } = await serveEngine(engine, sandbox)
  writeFileSync(join(sandbox.cwd, 'block-stop'), '')
  const agent = await create({ prompt: 'Migrate.', permissions: 'allow' })
  const { session } = agent
  const { tokens } = await surfaces(agent, 'question', QUESTION)
  expect(sandbox.model.calls).toHaveLength(3)

  writeFileSync(join(sandbox.cwd, 'block-prompt'), '')
  await bide.send({ session, text: 'Use this key.' })
  expect((await surfaces(agent, 'error', cause)).tokens).toBe(tokens)

  script = inOrder([{ say: 'What is in here?' }, { shell: 'ls' }], { say: 'Kept.' })
  await bide.send({ session, text: 'Keep it.' })
  await surfaces(agent, 'finished', 'Kept.')
})

test("Copilot CLI's failures are errors, and a question beside a job is not held back", async () => {
  let script = inOrder({ shell: 'until test -e built; do sleep 0.1; done', background: true }, { say: QUESTION })
  const sandbox = await copilotSandbox((call) => script(call))
  const { bide, create } = await serveEngine('copilot', sandbox)
  const agent = await create({ prompt: 'Build it.', permissions: 'allow' })
  const { session } = agent
  await surfaces(agent, 'question', QUESTION)
  script = inOrder({ say: 'Kept.' }, { say: 'Built.' })
  await bide.send({ session, text: 'Keep it.' })
  await surfaces(agent, 'finished', 'Kept.')
  writeFileSync(join(sandbox.cwd, 'built'), '')
  await surfaces(agent, 'finished', 'Built.')

  script = inOrder({ fail: 400, message: 'The context is too long' })
  await bide.send({ session, text: 'Go on.' })
  await surfaces(agent, 'error', 'The context is too long')
  script = inOrder({ fail: 401 })
  await bide.send({ session, text: 'Go on.' })
  await surfaces(agent, 'error', 'not logged in')
  expect(await rowsOf(agent, 'unknown')).toEqual([])
  expect(JSON.stringify(await agent.rows())).not.toContain("left out Bide's tools")
})

test("Copilot CLI as a plain ACP agent lacks Bide's tools, and a notice says so", async () => {
  const sandbox = await copilotSandbox(inOrder({ say: 'Done.' }))
  const agent = await (await serveEngine('acp', sandbox)).create({ prompt: 'Go.', command: ['copilot', '--acp'] })
  await surfaces(agent, 'finished', 'Done.')
  expect(sandbox.model.calls[0]?.tools).not.toContain('bide-wait')
  expect(JSON.stringify(await rowsOf(agent, 'notice'))).toContain("left out Bide's tools")
})
