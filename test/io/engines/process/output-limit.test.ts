import { spawn } from 'node:child_process'
import { mkdirSync, openSync, readFileSync, statSync } from 'node:fs'
import { expect, onTestFinished, test } from 'vitest'
import { limitOutput } from '../../../../src/io/engines/process/output-limit.js'
import { identify } from '../../../../src/io/engines/process/process-identity.js'
import { runFiles } from '../../../../src/io/engines/process/run-files.js'
import { tempFolder } from '../../../support/scripted-rig.js'

const LIMIT = 200_000
const PATIENT = { timeout: 60_000 }

test.skipIf(process.platform !== 'linux')(
  'an engine that floods while no Bide runs is paused, and goes on under the next',
  async () => {
    const files = runFiles(tempFolder(), 'flood')
    mkdirSync(files.folder)
    // The writer is the launcher's child, and ends by itself.
    const flood = `let n = 0; setInterval(() => (n < 10000 ? console.log(String(n++).padEnd(9999)) : process.exit()), 10)`
    const stdio = ['ignore', openSync(files.output, 'a'), 'ignore'] as const
    const engine = spawn('/bin/sh', ['-c', '"$@"; true', 'sh', process.execPath, '-e', flood], {
      stdio: [...stdio],
      detached: true,
    })
    onTestFinished(() => void process.kill(-engine.pid, 'SIGKILL'))
    const identity = identify(engine.pid)
    const state = () => readFileSync(`/proc/${engine.pid}/stat`, 'utf8').split(') ')[1][0]
    const size = () => statSync(files.output).size

    const first = limitOutput(files, identity, LIMIT)
    await expect.poll(size, PATIENT).toBeGreaterThan(2 * LIMIT)
    expect(state()).not.toBe('T')
    first.handOver()
    await expect.poll(state, PATIENT).toBe('T')
    const paused = size()

    const next = limitOutput(files, identity, LIMIT)
    onTestFinished(next.cancel)
    await expect.poll(size, PATIENT).toBeGreaterThan(paused + 2 * LIMIT)
    const lines = readFileSync(files.output, 'utf8').split('\n').slice(0, -1).map(Number)
    expect(lines).toEqual(lines.map((_, at) => at))
  },
)
