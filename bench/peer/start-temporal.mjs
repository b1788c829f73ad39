import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { createServer } from 'node:net'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { findProgram } from '../../dist/io/files.js'
import { scratchFolder } from '../support/scratch-folder.mjs'

const START_WITHIN_MS = 60_000
/** More calls at once only wait on SQLite's one writer, until they time out. */
const AT_ONCE = 50
/** Under a backlog the usual ten seconds run out, and Temporal would be charged for doing its work twice. */
const PATIENCE = '2 minutes'
const NOTICE = `Temporal is not installed, so this is skipped. To run it:
  micromamba create -y -p /tmp/temporal -c conda-forge temporalio-cli
  npm install --prefix bench/peer --ignore-scripts
  PATH=/tmp/temporal/bin:$PATH npm run bench temporal`

const here = (name) => fileURLToPath(new URL(name, import.meta.url))

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address()
  await once(server.close(), 'close')
  return port
}

/** On loopback, with no UI, and without the server's call home to check its version. */
async function startServer(program) {
  const [folder, port] = [scratchFolder(), await freePort()]
  const env = { HOME: folder, TEMPORAL_VERSION_CHECK_DISABLED: '1' }
  const args = ['server', 'start-dev', '--headless', '--ip', '127.0.0.1', '--port', String(port)]
  args.push('--db-filename', join(folder, 'temporal.db'), '--log-level', 'never')
  args.push('--dynamic-config-value', 'frontend.enableServerVersionCheck=false')
  // Faster than the default journal, and as durable as Bide's store.
  args.push('--sqlite-pragma', 'journal_mode=WAL', '--sqlite-pragma', 'synchronous=FULL')
  const server = spawn(program, args, { env, stdio: ['ignore', 'ignore', 'inherit'] })
  process.once('exit', () => server.kill('SIGKILL'))
  const version = /Server ([\d.]+)/.exec(execFileSync(program, ['--version'], { env, encoding: 'utf8' }))?.[1]
  return { address: `127.0.0.1:${port}`, version, server }
}

async function connectWhenUp(Connection, address) {
  for (const giveUpAt = Date.now() + START_WITHIN_MS; ; await delay(250)) {
    try {
      return await Connection.connect({ address })
    } catch (error) {
      if (Date.now() > giveUpAt) throw error
    }
  }
}

/** Temporal's dev server on its file store, with a worker and `count` held workflows. Undefined if it is not there. */
export async function startTemporal(count) {
  const program = findProgram('temporal', process.env)
  if (!program || !existsSync(here('node_modules/@temporalio/worker'))) return void console.log(NOTICE)
  const { Client, Connection } = await import('@temporalio/client')
  const { DefaultLogger, NativeConnection, Runtime, Worker } = await import('@temporalio/worker')
  const telemetryOptions = { logging: { filter: 'ERROR' } }
  Runtime.install({ logger: new DefaultLogger('ERROR'), telemetryOptions, shutdownSignals: [] })
  const { address, version, server } = await startServer(program)
  const connection = await connectWhenUp(Connection, address)
  const native = await NativeConnection.connect({ address })
  let taken = 0
  let onHeld = () => {}
  const worker = await Worker.create({
    connection: native,
    taskQueue: 'holds',
    workflowsPath: here('hold-workflow.mjs'),
    stickyQueueScheduleToStartTimeout: PATIENCE,
    maxCachedWorkflows: 2 * count,
    sinks: { bench: { held: { fn: ({ workflowId }) => onHeld(workflowId) } } },
  })
  const running = worker.run()
  const { workflow } = new Client({ connection })

  /** Resolves when the next `many` workflows have asked for their timers, a little before the last is stored. */
  async function forNext(many, call) {
    const done = new Set()
    const held = new Promise((resolve) => (onHeld = (id) => done.add(id).size === many && resolve()))
    const ids = Array.from({ length: many }, () => `hold-${taken++ % count}`).values()
    const callNext = async () => {
      for (const id of ids) await call(id)
    }
    await Promise.race([Promise.all([held, ...Array.from({ length: AT_ONCE }, callNext)]), running])
  }

  await forNext(count, (workflowId) =>
    workflow.start('hold', { workflowId, taskQueue: 'holds', workflowTaskTimeout: PATIENCE }),
  )
  return {
    name: `Temporal ${version}`,
    signal: (many, text) => forNext(many, (id) => workflow.getHandle(id).signal('turnEnded', text)),
    async close() {
      worker.shutdown()
      await running
      await Promise.all([native.close(), connection.close()])
      server.kill()
      await once(server, 'exit')
    },
  }
}
