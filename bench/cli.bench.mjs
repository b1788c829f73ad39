// How long `bide ls` takes on a running daemon, against starting Node and doing nothing.
import { execFileSync } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { connect } from '../dist/ui-bridge/client/index.js'

const MAIN = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url))
const SESSIONS = 20
const ROUNDS = 31
const TARGET = 4

const home = mkdtempSync(join(tmpdir(), 'bide-bench-'))
const env = { HOME: home, BIDE_DATA: join(home, 'data') }
const node = (...args) => execFileSync(process.execPath, args, { env, encoding: 'utf8', stdio: 'pipe' })
const median = (values) => values.sort((a, b) => a - b)[values.length >> 1]

function timeMs(...args) {
  const start = performance.now()
  node(...args)
  return performance.now() - start
}

try {
  const bide = await connect({ url: node(MAIN, 'open').trim() })
  for (let count = 0; count < SESSIONS; count++)
    await bide.create({ engine: 'acp', command: [process.execPath], cwd: home })
  await bide.close()
  const rounds = Array.from({ length: ROUNDS }, () => [timeMs('-e', '0'), timeMs(MAIN, 'ls')])
  const [bare, ls] = [0, 1].map((column) => median(rounds.map((round) => round[column])))
  console.log(
    `bide ls of ${SESSIONS} sessions: ${ls.toFixed(0)} ms; node -e 0: ${bare.toFixed(0)} ms (medians of ${ROUNDS})`,
  )
  console.log(`ratio ${(ls / bare).toFixed(2)}, target at most ${TARGET}`)
} finally {
  node(MAIN, 'daemon', 'stop', '--all')
  rmSync(home, { recursive: true })
}
