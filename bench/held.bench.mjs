// What 100,000 held sessions cost `bide serve` in memory, start-up and idle time. It reads /proc, so it needs Linux.
// Filling the store takes minutes and 0.7 GB; BENCH_STORES names a folder in which to keep it for the next run.
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readFileSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { connect } from '../dist/ui-bridge/client/index.js'
import { interleave, printMachine, printRatio, round } from './support/figures.mjs'
import { anonymousMb, processorMs } from './support/read-process.mjs'
import { scratchFolder } from './support/scratch-folder.mjs'

const MANY = 100_000
const ROUNDS = 9
/** V8 shrinks its heap once, up to two minutes after a start. */
const SETTLE_MS = 150_000
const IDLE_MS = 60_000

const here = (path) => fileURLToPath(new URL(path, import.meta.url))
const home = scratchFolder()
const running = new Set()
process.once('exit', () => running.forEach((child) => child.kill('SIGKILL')))

function storeOf(count) {
  const dataDir = join(process.env.BENCH_STORES ?? home, `held-${count}`)
  const filled = join(dataDir, 'filled.json')
  if (!existsSync(filled)) {
    console.log(`Filling a store with ${round(count)} sessions…`)
    rmSync(dataDir, { recursive: true, force: true })
    execFileSync(process.execPath, [here('support/fill-store.mjs'), dataDir, String(count)], { stdio: 'inherit' })
  }
  return { dataDir, count, ...JSON.parse(readFileSync(filled, 'utf8')) }
}

/** It is ready when a client has its first page of sessions. */
async function serve({ dataDir, count }) {
  const start = performance.now()
  const env = { HOME: home, BIDE_DATA: dataDir }
  const child = spawn(process.execPath, [here('../dist/cli/main.js'), 'serve', '--port', '0'], { env })
  running.add(child)
  const exited = once(child, 'exit')
  const [url] = await Promise.race([once(child.stdout, 'data'), exited])
  if (child.exitCode !== null) throw new Error(`The daemon did not start: ${child.stderr.read()}`)
  const client = await connect({ url: String(url).trim() })
  await client.list()
  const [readyMs, readyMb] = [performance.now() - start, anonymousMb(child.pid)]
  return {
    pid: child.pid,
    async stop() {
      const { held } = (await client.status()).sessions
      if (held !== count) throw new Error(`Expected ${count} held sessions, got ${held}`)
      await client.close()
      child.kill()
      await exited
      running.delete(child)
      return { readyMs, readyMb }
    },
  }
}

async function idle(store) {
  const daemon = await serve(store)
  await delay(SETTLE_MS)
  const beforeMs = processorMs(daemon.pid)
  await delay(IDLE_MS)
  const used = { ms: processorMs(daemon.pid) - beforeMs, mb: anonymousMb(daemon.pid) }
  await daemon.stop()
  return used
}

if (process.platform !== 'linux') {
  console.log('This benchmark reads /proc, so it is skipped on this system.')
  process.exit()
}
const [none, few, many] = [0, 100, MANY].map(storeOf)
printMachine()
const restart = (store) => async () => (await serve(store)).stop()
const starts = await interleave(ROUNDS, { none: restart(none), few: restart(few), many: restart(many) })
const of = (side, figure) => starts[side].map((start) => start[figure])
printRatio('restart to ready, 100,000 held beside 100', {
  ours: of('many', 'readyMs'),
  beside: of('few', 'readyMs'),
  unit: 'ms',
  atMost: 1.5,
})
printRatio('anonymous memory after a restart, 100,000 held beside none', {
  ours: of('many', 'readyMb'),
  beside: of('none', 'readyMb'),
  unit: 'MB',
  atMost: 1.25,
})
const storeGb = statSync(join(many.dataDir, 'store/data.mdb')).size / 1e9
console.log(`the peak while they were made, 500 at once: ${round(many.peakMb)} MB; on disk: ${round(storeGb)} GB`)

const [ours, beside] = await Promise.all([idle(many), idle(none)])
console.log(`an idle minute, 100,000 held beside none: ${round(ours.ms)} beside ${round(beside.ms)} ms of processor`)
console.log(`  anonymous memory after it: ${round(ours.mb)} beside ${round(beside.mb)} MB`)
