// How long `bide ls` and an agent's hook take on a running daemon, beside starting Node and doing nothing.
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
const env = { HOME: home, BIDE_DATA: join(home, 'data'), BIDE_DESKTOP_NOTIFICATIONS_ENABLED: 'false' }
const node = (args, input) => execFileSync(process.execPath, args, { env, input, encoding: 'utf8', stdio: 'pipe' })

function timeMs(args, input) {
  const start = performance.now()
  node(args, input)
  return performance.now() - start
}

let turns = 0
function timeHook() {
  const stop = { hook_event_name: 'Stop', session_id: 'bench', cwd: home }
  const input = JSON.stringify({ ...stop, last_assistant_message: `Step ${(turns += 1)} is done.` })
  return timeMs([MAIN, 'hook', 'claude', '--data', env.BIDE_DATA], input)
}

try {
  const bide = await connect({ url: node([MAIN, 'open']).trim() })
  for (let count = 1; count < SESSIONS; count++)
    await bide.create({ engine: 'acp', command: [process.execPath], cwd: home })
  printMachine()
  const { bare, ls, hook } = await interleave(ROUNDS, {
    hook: timeHook,
    bare: () => timeMs(['-e', '0']),
    ls: () => timeMs([MAIN, 'ls']),
  })
  // A hook never fails, so only the daemon can say that each one arrived.
  const { total } = (await bide.audit()).totals
  await bide.close()
  if (total !== ROUNDS) throw new Error(`Expected ${ROUNDS} turn ends from the hook, got ${total}`)
  printRatio(`bide ls of ${SESSIONS} sessions, beside node -e 0`, { ours: ls, beside: bare, unit: 'ms', atMost: 4 })
  printRatio("the hook of a turn's end, beside node -e 0", { ours: hook, beside: bare, unit: 'ms', atMost: 4 })
} finally {
  node([MAIN, 'daemon', 'stop', '--all'])
  rmSync(home, { recursive: true })
}
