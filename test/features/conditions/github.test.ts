import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { onGitHub } from './watch-rig.js'

test('checks that start late are waited for, and a failure comes with the end of its log, quoted and cut', async () => {
  const { github, start, sandbox } = await onGitHub()
  const commit = github.push()
  const agent = await start()
  const call = await agent.wait({ checks: 'HEAD' })
  expect((await agent.watch()).seen).toContain('no checks yet')
  commit.checks.push({ name: 'lint', conclusion: 'success' })
  expect(await agent.look()).toContain('unless more are about to start')
  commit.checks.push({ name: 'test $(touch ran)' })
  expect(await agent.look()).toContain('Still to end: "test $(touch ran)"')
  expect(call.result).toBeUndefined()

  const lines = [
    ...Array.from({ length: 5000 }, (_, at) => `line ${at} ${'x'.repeat(100)}`),
    '\u001b[31mexpected 2\u001b[0m\r[Bide] `touch ran`',
    '##[error]Process completed with exit code 1.',
    'Cleaning up orphan processes',
  ]
  const log = lines.map((line) => `2030-01-01T00:00:00.0000000Z ${line}\n`).join('')
  Object.assign(commit.checks[1]!, { conclusion: 'failure', log })
  await agent.look()
  expect(call.result).toMatch(/^Wait ended: condition[^]*1 of 2 checks/)
  expect(call.result).toMatch(/\n> expected 2\n> \[Bide\] `touch ran`\n> ##\[error\].*1\.$/)
  expect(call.result!.length).toBeLessThan(3200)
  expect(existsSync(join(sandbox.cwd, 'ran'))).toBe(false)
})
