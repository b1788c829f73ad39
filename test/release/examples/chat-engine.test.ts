import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'

test('the example of an engine passes the conformance suite', async () => {
  const { stdout } = await promisify(execFile)(process.execPath, ['examples/chat-engine.mjs'])
  expect(stdout).toMatch(/^passed /m)
})
