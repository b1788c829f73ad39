import { cpSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { claudeSandbox } from '../support/claude-sandbox.js'
import { codexSandbox } from '../support/codex-sandbox.js'
import { inOrder } from '../support/model-mock.js'
import { realEngines, slowEngines } from '../support/real-engines.js'
import { runBide } from '../support/run-bide.js'
import { serveEngine, type ServedSession } from '../support/serve-engine.js'
import { button, useConsole, visit } from '../support/use-console.js'

const finishes = (agent: ServedSession, text: string) =>
  agent.until(({ inbox }) => expect(inbox).toMatchObject({ reason: 'finished', text }))

const MODELS = { claude: 'claude-haiku-4-5', gemini: 'gemini-2.5-pro', opencode: 'mock/unpriced' }

test.for([...realEngines, ...slowEngines])('$name goes on with its conversation under a new model', async (engine) => {
  const sandbox = await engine.sandbox(inOrder({ say: 'One.' }, { say: 'Two.' }))
  const { bide, create } = await serveEngine(engine.name, sandbox)
  const agent = await create({ prompt: 'Remember the walrus.' })
  const model = MODELS[engine.name] ?? 'second-model'
  await finishes(agent, 'One.')
  expect((await runBide(sandbox, ['set', agent.session, '--model', model])).stderr).toContain('from its next turn')
  await bide.send({ session: agent.session, text: 'Go on.' })
  await finishes(agent, 'Two.')
  const { body, path, entries } = sandbox.model.calls.at(-1)!
  expect(body.model ?? path).toContain(model.replace('mock/', ''))
  expect(JSON.stringify(entries)).toContain('walrus')
})

const openConsole = useConsole()

test('Codex takes over from a rate-limited Claude Code at a click, and hands back at a command', async () => {
  const claude = await claudeSandbox(
    inOrder(
      { shell: 'echo half > work' },
      { fail: 429, message: 'Usage limit reached. Try again in 2 hours.', headers: { 'x-should-retry': 'false' } },
      { say: 'Checked.' },
    ),
  )
  const codex = await codexSandbox(inOrder({ shell: 'echo whole >> work' }, { say: 'Finished it.' }))
  cpSync(join(codex.home, '.codex'), join(claude.home, '.codex'), { recursive: true })
  Object.assign(claude.env, { PATH: `${claude.env.PATH}:${codex.env.PATH}`, MOCK_API_KEY: 'dummy-key' })
  const { create } = await serveEngine('claude', claude)
  const agent = await create({ prompt: 'Write the walrus file.', name: 'job', permissions: 'allow' })
  await agent.until(({ hold }) => expect(hold?.kind).toBe('rate_limit'))
  expect((await runBide(claude, ['why', 'job'])).stdout).toContain('bide handoff job codex')

  const page = await openConsole(JSON.parse((await runBide(claude, ['open', '--json'])).stdout).url)
  await visit(page, `session/${agent.session}`)
  await button(page, 'Hand off to codex…').waitFor()
  await button(page, 'Hand off to codex…').click()
  await button(page, 'Hand off to codex').click()
  expect(await finishes(agent, 'Finished it.')).toMatchObject({ engine: 'codex' })
  expect(codex.model.calls[0]?.news).toMatch(/User: Write the walrus file.*echo half > work/s)
  expect(readFileSync(join(claude.cwd, 'work'), 'utf8')).toBe('half\nwhole\n')

  const { stdout } = await runBide(claude, ['handoff', 'job', 'claude', '--json'])
  expect(JSON.parse(stdout)).toMatchObject({ engine: 'claude', status: 'running' })
  await finishes(agent, 'Checked.')
  expect(claude.model.calls.at(-1)?.news).toContain('Agent: Finished it.')
})
