import { expect, onTestFinished, test, vi } from 'vitest'
import { replayTranscripts } from '../../../src/features/replay/replay-transcripts.js'
import { geminiEngine } from '../../../src/io/engines/acp/gemini-engine.js'
import { opencodeEngine } from '../../../src/io/engines/acp/opencode-engine.js'
import { driveEngine } from '../../support/drive-engine.js'
import { geminiSandbox } from '../../support/gemini-sandbox.js'
import { inOrder } from '../../support/model-mock.js'
import { opencodeSandbox } from '../../support/opencode-sandbox.js'

// More than a pipe holds, which a program that exits too soon would cut.
const LONG = `${Array.from({ length: 9000 }, (_, at) => `Fixed item ${at}.`).join(' ')} Want me to add a test too?`

test.each([
  ['Gemini CLI', geminiEngine, geminiSandbox],
  ['OpenCode', opencodeEngine, opencodeSandbox],
])('the history that the real %s wrote is read', async (_, engine, sandboxOf) => {
  const sandbox = await sandboxOf(inOrder({ shell: 'ls' }, { say: 'Waiting for the build.' }, { say: LONG }))
  const agent = await driveEngine(engine(), sandbox)
  for (const id of ['m1', 'm2']) {
    await agent.process.send({ id, text: 'Go on.' })
    await agent.next('turn.ended')
  }

  for (const name of Object.keys({ ...process.env, ...sandbox.env })) vi.stubEnv(name, sandbox.env[name])
  onTestFinished(() => void vi.unstubAllEnvs())
  const texts: string[] = []
  const totals = await replayTranscripts([sandbox.home], ({ text }) => texts.push(text))
  expect(totals).toMatchObject({ unreadable: [], skippedLines: 0, turns: 2, kinds: { waiting: 1, question: 1 } })
  expect(texts).toEqual(['Waiting for the build.', LONG])
})
