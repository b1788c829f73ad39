import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'

test('the examples rebuild the committed weights, to the byte', { timeout: 300_000 }, async () => {
  const { stderr } = await promisify(execFile)(process.execPath, ['scripts/scorer/train.mjs', '--check'])
  expect(stderr).toBe('')
})
