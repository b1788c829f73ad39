import { existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { runShell } from '../../src/io/run-shell.js'
import { systemClock } from '../../src/io/system-clock.js'
import { engineSandbox } from '../support/engine-sandbox.js'

const PATIENT = { timeout: 60_000 }

function run(command: string, changes: Partial<Parameters<typeof runShell>[0]> = {}) {
  const { cwd, env } = engineSandbox()
  const letGo = new AbortController().signal
  return { cwd, ended: runShell({ command, cwd, env, timeoutMs: 60_000, clock: systemClock(), letGo, ...changes }) }
}

test('only the end of a long output is kept, from both streams', async () => {
  const { output, how } = await run(`awk 'BEGIN { while (i++ < 99999) print i }'; echo last >&2; exit 4`).ended
  expect(how).toBe('exited with code 4')
  expect(output).toMatch(/^\[\d+ earlier bytes are left out\]\n[\d\n]{8000,8192}\n99999\nlast$/)
})

test('a folder that is gone is named', async () => {
  const { how } = await run('true', { cwd: '/no/such/folder' }).ended
  expect(how).toContain('could not be started in /no/such/folder')
})

test.each([
  ['time', 'sleep 600', { timeoutMs: 1 }, 'was stopped after 0.001 s'],
  ['output', 'head -c 70000000 /dev/zero; sleep 600', {}, 'was stopped at 64 MB of output'],
])('a command is stopped at the limit on its %s', async (_, command, changes, how) => {
  expect(await run(command, changes).ended).toMatchObject({ succeeded: false, how })
})

test('a command that is let go runs on, and can still print', async () => {
  const letGo = new AbortController()
  const command = 'until [ -e go ] || [ ! -d "$PWD" ]; do sleep 0.05; done; echo more && touch done'
  const { cwd, ended } = run(command, { letGo: letGo.signal })
  letGo.abort()
  expect((await ended).how).toContain('left to finish')
  writeFileSync(join(cwd, 'go'), '')
  await expect.poll(() => existsSync(join(cwd, 'done')), PATIENT).toBe(true)
})
