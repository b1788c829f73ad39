import { expect, test } from 'vitest'
import { engineSandbox } from '../../support/engine-sandbox.js'
import { jsonLines, runBide } from '../../support/run-bide.js'

test.each([
  ['YAML with no-break spaces', '- steps:\r\n  - send: Go.\r\n  - reply: Which?\r\n'.replaceAll(' ', '\u00a0')],
  ['JSON with a comment', '// One question\n[{"steps": [{"send": "Go."}, {"reply": "Which?"},]}]'],
])('a scenario in %s plays as a clean one', async (_, text) => {
  const { stdout, stderr } = await runBide(engineSandbox(), ['simulate', '--json', '-'], text)
  expect(jsonLines(stdout), stderr).toMatchObject([{ status: 'running' }, { inbox: 'question' }])
})
