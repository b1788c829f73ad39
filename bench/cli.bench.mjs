// How long `bide ls` takes on a running daemon, beside starting Node and doing nothing.
import { execFileSync } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { connect } from '../dist/ui-bridge/client/index.js'
import { interleave, printMachine, printRatio } from './support/figures.mjs'

const MAIN = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url))
const SESSIONS = 20
const ROUNDS = 31

const home = mkdtempSync(join(tmpdir(), 'bide-bench-'))
const env = { HOME: home, BIDE_DATA: join(home, 'data') }
const node = (args) => execFileSync(process.execPath, args, { env, encoding: 'utf8', stdio: 'pipe' })

function timeMs(args) {
  const start = performance.now()
  node(args)
  return performance.now() - start
}

try {
  const bide = await connect({ url: node([MAIN, 'open']).trim() })
  for (let count = 0; count < SESSIONS; count++)
    await bide.create({ engine: 'acp', command: [process.execPath], cwd: home })
  printMachine()
  const { bare, ls } = await interleave(ROUNDS, {
    bare: () => timeMs(['-e', '0']),
    ls: () => timeMs([MAIN, 'ls']),
  })
  await bide.close()
  printRatio(`bide ls of ${SESSIONS} sessions, beside node -e 0`, { ours: ls, beside: bare, unit: 'ms', atMost: 2.2 })
} finally {
  node([MAIN, 'daemon', 'stop', '--all'])
  rmSync(home, { recursive: true })
}
