import { expect, test } from 'vitest'
import { copilotEngine, qwenEngine } from '../../../../src/index.js'
import { TESTED_VERSIONS } from '../../../../src/io/engines/process/check-version.js'
import { copilotSandbox } from '../../../support/copilot-sandbox.js'
import { driveEngine } from '../../../support/drive-engine.js'
import { engineSandbox } from '../../../support/engine-sandbox.js'
import { gate, inOrder } from '../../../support/model-mock.js'
import { qwenSandbox } from '../../../support/qwen-sandbox.js'

test.for([
  { engine: qwenEngine(), sandboxFor: qwenSandbox, version: TESTED_VERSIONS.qwen, resume: ['--resume', 'c1'] },
  { engine: copilotEngine(), sandboxFor: copilotSandbox, version: TESTED_VERSIONS.copilot, resume: ['--resume=c1'] },
])('$engine.name is checked, takes a model, obeys a cancel and opens in a terminal', async (cli) => {
  const { engine, sandboxFor, version, resume } = cli
  const sandbox = await sandboxFor(inOrder(gate().hold({ say: 'Never.' }), { say: 'Next.' }))
  expect(await engine.check?.(sandbox.env)).toEqual({ installed: true, version })
  expect(await engine.check?.(engineSandbox().env)).toMatchObject({ problem: expect.stringContaining('npm install') })

  const agent = await driveEngine(engine, sandbox, { model: 'another' })
  await agent.process.send({ id: 'm1', text: 'Go.' })
  expect((await sandbox.model.called(() => true)).body).toMatchObject({ model: 'another' })
  await agent.process.interrupt()
  expect(await agent.next('turn.ended')).toMatchObject({ interrupted: true })
  await agent.process.send({ id: 'm2', text: 'Again.' })
  await agent.next('turn.ended')
  expect(agent.all('text').at(-1)?.text).toBe('Next.')

  const inTerminal = engine.terminalCommand?.({ ...agent.launch, conversationId: 'c1' })
  expect(inTerminal).toEqual([engine.name, ...resume, '--model', 'another'])
})
