import { expect, test } from 'vitest'
import { gate, inOrder } from '../../support/model-mock.js'
import { realEngines, slowEngines } from '../../support/real-engines.js'
import { serveEngine } from '../../support/serve-engine.js'

/** One that each agent lists. Codex has none. */
const RUNS = { claude: '/cost', gemini: '/about', opencode: '/init', qwen: '/about', copilot: '/context' }

test.for([...realEngines, ...slowEngines])('$name is sent no slash command that it cannot run', async (engine) => {
  const slow = gate()
  let script = inOrder({ say: 'Done.' })
  const sandbox = await engine.sandbox((call) => script(call))
  const { bide, create } = await serveEngine(engine.name, sandbox)
  const agent = await create({ prompt: '/deploy now' })
  const { session } = agent
  const surfaces = (reason: string, text = '') =>
    agent.until((view) => expect(view.inbox).toMatchObject({ reason, text: expect.stringContaining(text) }))
  await surfaces('error', 'cannot run /deploy')

  script = inOrder(slow.hold({ say: 'Freed.' }))
  await bide.send({ session, text: '/tmp is full' })
  await sandbox.model.called(({ news }) => /\/tmp`? is full/.test(news))
  if (engine.name === 'codex') {
    await bide.send({ session, text: '/deploy' })
    const { mailbox } = await agent.until(({ cards }) => expect(cards[0]?.text).toContain('cannot run /deploy'))
    expect(mailbox).toMatchObject([{ text: '/deploy', state: 'draft' }])
  }
  slow.release()
  await surfaces('finished', 'Freed.')

  const command = RUNS[engine.name]
  if (command) {
    await bide.send({ session, text: command })
    await surfaces('finished')
  }
  const said = sandbox.model.calls.flatMap(({ entries }) => entries.map(({ text }) => text))
  expect(said.filter((text) => /\/deploy/.test(text) || text === command)).toEqual([])
})
