import { expect, test } from 'vitest'
import { engineSandbox } from '../../support/engine-sandbox.js'
import { jsonLines, runBide } from '../../support/run-bide.js'

test('a scenario that was pasted with no-break spaces plays as a clean one', async () => {
  const pasted = '- steps:\r\n  - send: Go.\r\n  - reply: Which?\r\n'.replaceAll(' ', '\u00a0')
  const { stdout, stderr } = await runBide(engineSandbox(), ['simulate', '--json', '-'], pasted)
  expect(jsonLines(stdout), stderr).toMatchObject([{ status: 'running' }, { inbox: 'question' }])
})
