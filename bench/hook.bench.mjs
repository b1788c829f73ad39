// Shows what a hook costs an agent: it may take at most four times as long as starting Node and doing nothing.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { createSupervisor } from '../dist/index.js'
import { hookCommand } from '../dist/features/attach/hook-targets.js'
import { printMachine, printRatio } from './support/figures.mjs'

const MAX_RATIO = 4
const ROUNDS = 31

const root = mkdtempSync(join(tmpdir(), 'bide-'))
const program = [process.execPath, fileURLToPath(new URL('../dist/cli/main.js', import.meta.url))]
const hookFor = (name) => ['/bin/sh', '-c', hookCommand({ engine: 'claude', program, dataDir: join(root, name) })]
const supervisor = await createSupervisor({ dataDir: join(root, 'up'), notifier: { notify() {} } })
const cases = {
  'node -e 0': [process.execPath, '-e', '0'],
  'hook, Bide down': hookFor('down'),
  'hook, Bide up': hookFor('up'),
}
// The slowest sort: it waits for its commit.
const input = JSON.stringify({ hook_event_name: 'UserPromptSubmit', session_id: 'bench', cwd: root, prompt: 'Go on.' })

const times = Object.fromEntries(Object.keys(cases).map((name) => [name, []]))
for (let round = 0; round < ROUNDS; round++) {
  for (const [name, [file, ...args]] of Object.entries(cases)) {
    const startedAt = performance.now()
    const child = spawn(file, args, { env: {}, stdio: ['pipe', 'ignore', 'inherit'] })
    child.stdin.on('error', () => {}).end(input)
    await once(child, 'close')
    times[name].push(performance.now() - startedAt)
  }
}
const { items } = await supervisor.list()
await supervisor.close()
rmSync(root, { recursive: true })
if (items.length !== 1) throw new Error('The hooks did not reach the supervisor.')

printMachine()
const { 'node -e 0': beside, ...hooks } = times
for (const [name, ours] of Object.entries(hooks))
  printRatio(`${name}, beside node -e 0`, { ours, beside, unit: 'ms', atMost: MAX_RATIO })
