import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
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

test('what --explore prints is a file that breaks the same invariant when it is played', async () => {
  const sandbox = engineSandbox()
  const rules = join(sandbox.cwd, 'my rules.mjs')
  await writeFile(rules, "export const invariants = { 'nobody asks': (s) => s.inbox?.reason !== 'question' }")
  const found = await runBide(sandbox, ['simulate', '--explore', '--seed', '2', '--rules', rules])
  expect(found).toMatchObject({ code: 1, stderr: '' })
  const played = await runBide(sandbox, ['simulate', '-', '--rules', rules], found.stdout)
  expect(played).toMatchObject({ code: 1, stdout: expect.stringContaining('BROKEN: nobody asks') })
  const held = await runBide(sandbox, ['simulate', '--explore', '--steps', '20'])
  expect(held).toMatchObject({ code: 0, stdout: 'Nothing broke in 20 steps.\n' })
})
