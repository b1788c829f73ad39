import { spawn, type SpawnOptions } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { fileURLToPath } from 'node:url'
import { onTestFinished, vi } from 'vitest'
import type { ProcessTable } from '../../src/watch/process-table.js'
import { ProcessTracker, type StartedEngine } from '../../src/watch/process-tracker.js'
import type { RunningCommand } from '../../src/watch/running-commands.js'
import type { SessionProcesses } from '../../src/watch/session-processes.js'

const ENGINE = fileURLToPath(new URL('fixtures/stand-in-engine.mjs', import.meta.url))
/** Bounds a hang; nothing waits for it to pass. */
export const PATIENTLY = { timeout: 30_000, interval: 20 }

export function isAlive(pid: number): boolean {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'latin1'))
  } catch {
    return false
  }
}

export interface RealSession {
  id: string
  enginePid: number
  /** Has the engine start a process outside any tool call. */
  start(argv: string[], options?: SpawnOptions): Promise<number>
  /** Opens a tool call and has the engine run its text in a shell. Returns the call's id. */
  run(command: string): Promise<string>
  /** Waits until a command has processes with these names. */
  commandWith(...names: string[]): Promise<RunningCommand>
}

/** A tracker over real processes. Its grace periods pass ten times faster, and all that it knows ends with the test. */
export function realSessions(realTable: ProcessTable) {
  const folder = mkdtempSync(join(tmpdir(), 'bide-watch-'))
  let skippedMs = 0
  let isHurried = false
  const table: ProcessTable = {
    ...realTable,
    now: () => realTable.now() + skippedMs,
    async pause(ms) {
      await realTable.pause(ms)
      if (isHurried) skippedMs += 9 * ms
    },
  }
  const saved = new Map<string, string>()
  const shelf = {
    load: (): SessionProcesses[] => [...saved.values()].map((text) => JSON.parse(text)),
    save: (session: SessionProcesses) => void saved.set(session.id, JSON.stringify(session)),
    remove: (id: string) => void saved.delete(id),
    written: async () => {},
  }
  const world = {
    folder,
    tracker: new ProcessTracker(table, shelf),
    hurry: () => void (isHurried = true),
    restart(): void {
      world.tracker = new ProcessTracker(table, shelf)
      world.tracker.start()
    },
    /** A process of the user's own. */
    startOutside(argv: string[], env: Record<string, string> = {}): number {
      const child = spawn(argv[0]!, argv.slice(1), {
        cwd: folder,
        stdio: 'ignore',
        env: { PATH: process.env.PATH, ...env },
      })
      onTestFinished(() => void child.kill('SIGKILL'))
      return child.pid!
    },
    open,
  }
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }))

  async function open(traits: Partial<StartedEngine> = {}): Promise<RealSession> {
    const id = randomUUID()
    const env = { PATH: process.env.PATH, ...(traits.attachedTo ? {} : { BIDE_SESSION: id }) }
    const engine = spawn(process.execPath, [ENGINE], { cwd: folder, env, detached: true })
    const answers = createInterface({ input: engine.stdout })
    onTestFinished(async () => {
      world.hurry()
      for (const command of traits.attachedTo ? world.tracker.commands(id) : [])
        await world.tracker.stop(id, command.id)
      await world.tracker.stopAll(id)
      engine.kill('SIGKILL')
    })
    const enginePid = engine.pid!
    await world.tracker.engineStarted({
      sessionId: id,
      pid: enginePid,
      attachedTo: null,
      namesCommands: false,
      toolServer: [],
      ...traits,
    })
    world.tracker.engineReady(id, table.now())
    const start: RealSession['start'] = async (argv, options) => {
      engine.stdin.write(`${JSON.stringify({ argv, ...options })}\n`)
      return Number((await once(answers, 'line'))[0])
    }
    return {
      id,
      enginePid,
      start,
      async run(command) {
        const callId = randomUUID()
        world.tracker.callStarted(id, { id: callId, title: command, command, from: table.now() })
        await start(['bash', '-c', command], { detached: true, stdio: ['ignore', 'pipe', 'pipe'] })
        return callId
      },
      commandWith: (...names) =>
        vi.waitUntil(async () => {
          await world.tracker.refresh()
          const wanted = names.toSorted().join()
          return world.tracker.commands(id).find(
            ({ processes }) =>
              processes
                .map(({ name }) => name)
                .toSorted()
                .join() === wanted,
          )
        }, PATIENTLY),
    }
  }
  return world
}
