import { readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { claude, jsonLines } from '../../features/replay/transcript-lines.js'
import { engineSandbox } from '../../support/engine-sandbox.js'
import { runBide } from '../../support/run-bide.js'

test('a folder of transcripts gets a report, with no daemon', async () => {
  const sandbox = engineSandbox()
  const lines = [
    claude.says('Waiting for the build.'),
    claude.user('<task-notification>'),
    claude.says('Which tag?'),
    claude.user('v2'),
    claude.says('Tagged. Want me to add a changelog entry too?'),
  ]
  writeFileSync(join(sandbox.cwd, 'session.jsonl'), `${jsonLines(lines)}{"cut`)
  const { code, stdout } = await runBide(sandbox, ['replay', '.'])
  expect(code).toBe(0)
  expect(stdout).toContain('Found 3 turn ends in 1 file, and skipped 1 cut or unknown line.')
  expect(stdout).toMatch(/^waits +1 +33 %/m)
  expect(stdout).toMatch(/^questions +1 +33 %.*\noffers +1 +33 %/m)
  expect(stdout).toContain('Some offers:\n  Want me to add a changelog entry too?')
  expect(stdout).toContain('Some questions:\n  Which tag?')
  expect(readdirSync(sandbox.data)).toEqual([])
})

test('a path that does not exist is a usage error that says where transcripts are', async () => {
  const { code, stderr } = await runBide(engineSandbox(), ['replay', 'nowhere'])
  expect(code).toBe(2)
  expect(stderr).toMatch(/nowhere does not exist.*\.claude\/projects/)
})
