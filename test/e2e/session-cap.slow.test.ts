import { expect, test } from 'vitest'
import { claudeSandbox } from '../support/claude-sandbox.js'
import { codexSandbox } from '../support/codex-sandbox.js'
import { jsonLines, runBide } from '../support/run-bide.js'

test.each([
  ['maxSessionUsd=0.05', claudeSandbox],
  ['maxSessionTokens=5000', codexSandbox],
])('%s interrupts a turn that would never end', async (cap, sandboxOf) => {
  const sandbox = await sandboxOf(({ entries }) => ({ shell: `sleep 0.2; echo ${entries.length}` }))
  const args = ['run', '--permissions', 'allow', '--timeout', '60s', '--set', cap, 'Look for it']
  expect(await runBide(sandbox, args)).toMatchObject({ code: 1, stderr: expect.stringContaining('past maxSession') })
  expect(sandbox.model.calls.length).toBeLessThan(20)
})

test("what Claude Code's turns cost on the way is not counted again at their end, or after a resume", async () => {
  const sandbox = await claudeSandbox(({ afterTool }) => (afterTool ? { say: 'It is done.' } : { shell: 'ls' }))
  const costAfter = async (...args: string[]) => {
    expect(await runBide(sandbox, ['run', ...args, 'Look'])).toMatchObject({ code: 0 })
    return Number(jsonLines((await runBide(sandbox, ['ls', '--json'])).stdout)[0]?.costUsd)
  }
  const first = await costAfter('--name', 'one')
  const plain = await claudeSandbox(() => ({ say: 'It is done.' }))
  await runBide(plain, ['run', 'Look'])
  const oneCall = Number(jsonLines((await runBide(plain, ['ls', '--json'])).stdout)[0]?.costUsd)
  expect(oneCall).toBeGreaterThan(0)
  expect(first).toBeCloseTo(2 * oneCall, 6)
  expect(await costAfter('--resume', 'one')).toBeCloseTo(4 * oneCall, 6)
})
