// Shows that one sweep of 1,000 real processes in 50 sessions costs no more processor time than one run of ps,
// never holds the event loop for 20 ms, and grows linearly. Linux only.
import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { ManualClock } from '../dist/testing/manual-clock.js'
import { createSupervisor } from '../dist/supervisor.js'

const SWEEP_MS = 120_000
const SWEEPS = 15
const COMMANDS_PER_SESSION = 3
/** With its shell a command has 6 processes; with the engine and a tool server, a session has 20. */
const PIPELINE = 'sleep 300 | cat | cat | cat | cat'
const MAX_BLOCK_MS = 20
const MAX_GROWTH = 1.5

const engines = []
/** A shell stands for the agent: it keeps one tool server, and runs each line of its input as a command. */
const engine = {
  name: 'shell',
  capabilities: {
    inputDuringTurn: true,
    wakesItself: false,
    jobEvents: true,
    resume: true,
    cost: false,
    denialText: true,
  },
  async start({ env }, report) {
    const script =
      'exec 3> >(exec cat); echo; while read -r line; do bash -c "$line" </dev/null 3>&- & echo; done; kill 0'
    const child = spawn('bash', ['-c', script], { env, detached: true, stdio: ['pipe', 'pipe', 'ignore'] })
    engines.push(child)
    await once(child.stdout, 'data')
    await delay(50)
    await report([{ type: 'process.started', pid: child.pid }, { type: 'ready' }])
    async function send({ id }) {
      void report([{ type: 'message.read', id }])
      for (let call = 0; call < COMMANDS_PER_SESSION; call++) {
        const command = `${PIPELINE} # ${call}`
        void report([{ type: 'tool.started', id: `call-${call}`, name: 'shell', summary: command, command }])
        child.stdin.write(`${command}\n`)
        await once(child.stdout, 'data')
      }
    }
    return { send, answer() {}, interrupt() {}, close() {}, detach() {} }
  },
}

const median = (values) => values.toSorted((one, other) => one - other)[values.length >> 1]

function psCpuMs() {
  const timed = spawnSync('bash', ['-c', 'TIMEFORMAT="%3U %3S"; time ps -eo pid,ppid,pcpu,args >/dev/null'])
  const [user, system] = String(timed.stderr).split(' ').map(Number)
  return (user + system) * 1000
}

/** The time that has passed for this thread, less what it spent queueing for a core that other programs held. */
const ownTimeMs = () => performance.now() - readFileSync('/proc/thread-self/schedstat', 'utf8').split(' ')[1] / 1e6

async function sweep(clock, bide) {
  let blockMs = 0
  let lastTurn = ownTimeMs()
  const turns = setInterval(() => {
    const now = ownTimeMs()
    blockMs = Math.max(blockMs, now - lastTurn)
    lastTurn = now
  }, 1)
  const before = process.cpuUsage()
  await clock.advance(SWEEP_MS)
  await bide.settled()
  const { user, system } = process.cpuUsage(before)
  await delay(2)
  clearInterval(turns)
  return { cpuMs: (user + system) / 1000, blockMs }
}

async function measure(sessions) {
  const dataDir = mkdtempSync(join(tmpdir(), 'bide-bench-'))
  const clock = new ManualClock(Date.now())
  const bide = await createSupervisor({ dataDir, clock, engines: [engine], settings: { waitingPeriodMinutes: 240 } })
  try {
    for (let count = 0; count < sessions; count++) await bide.create({ prompt: 'Go', cwd: dataDir, engine: 'shell' })
    await bide.settled()
    // A process's details are read again while it is under two seconds old.
    await delay(2500)
    const first = await sweep(clock, bide)
    const later = []
    const ps = []
    for (let count = 0; count < SWEEPS; count++) {
      later.push(await sweep(clock, bide))
      ps.push(psCpuMs())
    }
    const commands = await bide.commands()
    const processes = commands.flatMap(({ pids }) => pids).length + 2 * sessions
    if (processes !== 20 * sessions) throw new Error(`The sweep found ${processes} of ${20 * sessions} processes.`)
    const blockMs = Math.max(...[first, ...later].map((each) => each.blockMs))
    return {
      processes,
      firstMs: first.cpuMs,
      sweepMs: median(later.map(({ cpuMs }) => cpuMs)),
      psMs: median(ps),
      blockMs,
    }
  } finally {
    await bide.close()
    for (const child of engines.splice(0)) child.stdin.end()
    rmSync(dataDir, { recursive: true })
    await delay(1000)
  }
}

// The large one goes first, so that it also pays for code that has not run yet.
const results = [await measure(50), await measure(12)]
for (const { processes, firstMs, sweepMs, psMs, blockMs } of results) {
  console.log(
    `${processes} processes: a sweep takes ${sweepMs.toFixed(1)} ms of processor time (the first, ${firstMs.toFixed(0)}), ` +
      `ps ${psMs.toFixed(1)}, ratio ${(sweepMs / psMs).toFixed(2)}; longest block ${blockMs.toFixed(1)} ms`,
  )
}
const [large, small] = results
const growth = large.sweepMs / large.processes / (small.sweepMs / small.processes)
console.log(`The cost of a process at ${large.processes} is ${growth.toFixed(2)} times that at ${small.processes}.`)
const misses = [
  large.sweepMs > large.psMs && 'a sweep costs more than ps',
  large.blockMs > MAX_BLOCK_MS && `the event loop was held for over ${MAX_BLOCK_MS} ms`,
  growth > MAX_GROWTH && 'the cost grows faster than the processes',
].filter(Boolean)
if (misses.length > 0) console.error(`Missed: ${misses.join('; ')}.`)
process.exitCode = misses.length > 0 ? 1 : 0
