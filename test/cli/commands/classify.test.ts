import { expect, test } from 'vitest'
import { engineSandbox } from '../../support/engine-sandbox.js'
import { jsonLines, runBide } from '../../support/run-bide.js'

test('one reply gets one verdict, with its words made safe for a terminal', async () => {
  const { code, stdout } = await runBide(engineSandbox(), ['classify', '-'], 'Pushed.\n\nWaiting for CI \u001b[2Jnow.')
  expect({ code, stdout }).toEqual({
    code: 0,
    stdout: 'waiting\n  rule     waiting-on-work (explicit-hold)\n  matched  Waiting for CI now.\n',
  })
})

test('each JSON line gets a verdict under its id, and a bad one is named without stopping the rest', async () => {
  const input = '\uFEFF{"id":"a","text":"Which?"}\r\n\r\n{"id":"b"}\r\n{"cut\r\n{"id":7,"text":"\\ud83d"}'
  const { code, stdout, stderr } = await runBide(engineSandbox(), ['classify', '--json', '-'], input)
  expect(jsonLines(stdout)).toMatchObject([
    { id: 'a', kind: 'question' },
    { id: 7, kind: 'finished' },
  ])
  expect(stderr.match(/Line \d+/g)).toEqual(['Line 3', 'Line 4'])
  expect(code).toBe(2)
})

test('comments, bare CRs and trailing commas cost no verdict', async () => {
  const input = '# The replies\r{"id":1,"text":"Which?"},\r// More\r{"id":2,"text":"Done."}\r'
  const { code, stdout } = await runBide(engineSandbox(), ['classify', '--json', '-'], input)
  expect({ code, ids: jsonLines(stdout).map(({ id }) => id) }).toEqual({ code: 0, ids: [1, 2] })
})
