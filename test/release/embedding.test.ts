import { execFile } from 'node:child_process'
import { readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'
import { isAlive } from '../../src/daemon/find-daemon.js'
import { baselineAcpCommand } from '../support/baseline-acp-command.js'
import { engineSandbox, type EngineSandbox } from '../support/engine-sandbox.js'

/** Resolves only when the program has exited by itself. */
async function runFixture({ cwd, env }: EngineSandbox, name: string, argument: string) {
  const file = fileURLToPath(new URL(`fixtures/${name}`, import.meta.url))
  const { stdout, stderr } = await promisify(execFile)(process.execPath, [file, argument], {
    cwd,
    env,
    timeout: 100_000,
  })
  expect(stderr).toBe('')
  return JSON.parse(stdout)
}

const host = (sandbox: EngineSandbox, plan: object) =>
  runFixture(sandbox, 'host.mjs', JSON.stringify({ dataDir: sandbox.data, ...plan }))
const scripted = (prompt: string) => ({ engine: 'acp', command: baselineAcpCommand(), prompt })

test.each(['bide', 'bide/detect', 'bide/client', 'bide/testing'])(
  'importing %s starts and writes nothing',
  async (entry) => {
    const sandbox = engineSandbox()
    const files = () => readdirSync(sandbox.root).flatMap((name) => readdirSync(join(sandbox.root, name)))
    const before = files()
    expect(await runFixture(sandbox, 'watch-import.mjs', entry)).toEqual({ hasExports: true, begun: [], listeners: [] })
    expect(files()).toEqual(before)
  },
)

test('close() leaves no timer or file open and the agent running, and the next host picks it up', async () => {
  const sandbox = engineSandbox()
  const script = 'job sh -c "until test -e done; do sleep 0.1; done"\nsay It is compiling.\nlater\nsay It is built.'
  const first = await host(sandbox, { create: scripted(script), until: 'held' }).finally(() =>
    writeFileSync(join(sandbox.cwd, 'done'), ''),
  )
  expect(first.left).toEqual({ timers: [], files: [] })
  expect(isAlive(first.enginePid)).toBe(true)

  const second = await host(sandbox, { until: 'surfaced' })
  expect(second).toEqual({ left: { timers: [], files: [] }, enginePid: first.enginePid, reply: 'It is built.' })
})

test("an agent reaches Bide's tools when execPath is Node only on request, as Electron's is", async () => {
  const sandbox = engineSandbox()
  const execPath = join(sandbox.root, 'electron')
  const program = `#!/bin/sh\ntest "$ELECTRON_RUN_AS_NODE" = 1 && exec '${process.execPath}' "$@"\n`
  writeFileSync(execPath, program, { mode: 0o755 })
  const script =
    'run test -z "$ELECTRON_RUN_AS_NODE" && touch clean\ncall wait {"reason":"r","minutes":1,"until":{"file":"clean"}}'
  const { reply } = await host(sandbox, { create: scripted(script), execPath, until: 'surfaced' })
  expect(reply).toContain('clean')
  expect(readdirSync(sandbox.cwd)).toEqual(['clean'])
})
