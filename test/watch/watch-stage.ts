import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import type { Engine, EngineEvent, EngineProcess, Report } from '../../src/actors/contract/engine.js'
import type { Store } from '../../src/actors/contract/ports.js'
import type { Settings } from '../../src/actors/contract/settings.js'
import type { Core } from '../../src/actors/extension.js'
import type { LongRunnerRow } from '../../src/machines/command-watch-types.js'
import { openSupervisor } from '../../src/supervisor.js'
import { ManualClock } from '../../src/testing/manual-clock.js'
import { commandWatch } from '../../src/watch/watch-commands.js'
import { type MadeUpProcess, MadeUpTable } from './made-up-table.js'

export const MINUTE = 60_000

interface Agent {
  pid: number
  heard: string[]
  report: Report
}

/** An engine whose process is a record of the table, and whose events the test gives. */
function handDrivenEngine(table: MadeUpTable, agents: Map<string, Agent>): Engine {
  const handleOf = (agent: Agent): EngineProcess => ({
    async send({ id, text }) {
      agent.heard.push(text)
      void agent.report([{ type: 'message.read', id }])
    },
    answer: async () => {},
    interrupt: async () => void agent.report([{ type: 'turn.ended', interrupted: true }]),
    close: async () => table.end(agent.pid),
    detach: () => {},
  })
  return {
    name: 'by-hand',
    capabilities: {
      inputDuringTurn: true,
      wakesItself: false,
      jobEvents: false,
      resume: true,
      cost: false,
      denialText: true,
    },
    async start({ sessionId }, report) {
      const { pid } = table.add({ parentPid: table.ownPid, argv: ['agent'], marker: sessionId })
      const agent = { pid, heard: [], report }
      agents.set(sessionId, agent)
      await report([{ type: 'process.started', pid }, { type: 'ready' }], {})
      return handleOf(agent)
    },
    attach: async ({ sessionId }, _, report) => handleOf(Object.assign(agents.get(sessionId)!, { report })),
  }
}

/** A real supervisor and store, with made-up processes and a manual clock. */
export async function watchStage(settings: Partial<Settings> = {}) {
  const dataDir = mkdtempSync(join(tmpdir(), 'bide-watch-'))
  const clock = new ManualClock()
  const table = new MadeUpTable(clock)
  const agents = new Map<string, Agent>()
  let store: Store
  const extensions = (core: Core) => {
    store = core.store
    return [commandWatch(core, table)]
  }
  const open = async () => {
    const engines = [handDrivenEngine(table, agents)]
    const options = { dataDir, clock, engines, settings: { waitingPeriodMinutes: 240, ...settings } }
    return (await openSupervisor({ ...options, extensions })).supervisor
  }
  let calls = 0
  const stage = {
    clock,
    table,
    bide: await open(),
    async pass(ms: number): Promise<void> {
      await stage.bide.settled()
      await clock.advance(ms)
      await stage.bide.settled()
    },
    async restart(meanwhile?: (dataDir: string) => Promise<void>): Promise<void> {
      await stage.bide.close()
      await meanwhile?.(dataDir)
      stage.bide = await open()
      await stage.bide.settled()
    },
    /** The processes that a supervisor started now would know to be the session's. */
    storedPids(sessionId: string): number[] {
      const { processes = [] } = JSON.parse(store.get(['processes', sessionId]) ?? '{}')
      return processes.map(({ pid }: { pid: number }) => pid)
    },
    record(): LongRunnerRow[] {
      const file = join(dataDir, 'long-runners.jsonl')
      return existsSync(file)
        ? readFileSync(file, 'utf8')
            .trim()
            .split('\n')
            .map((line) => JSON.parse(line))
        : []
    },
    /** A session in mid-turn. */
    async session(name: string) {
      const { id } = await stage.bide.create({ name, prompt: 'Go', engine: 'by-hand', cwd: dataDir })
      await stage.bide.settled()
      const agent = agents.get(id)!
      const report = (...events: EngineEvent[]): Promise<void> => agent.report(events).then(() => stage.bide.settled())
      return {
        id,
        report,
        engine: table.processes.get(agent.pid)!,
        view: () => stage.bide.get({ session: id }),
        /** What Bide has told the agent since its first prompt. */
        told: () => agent.heard.slice(1),
        /** A tool call whose shell has become the command's first program. */
        async run(command: string, traits: Partial<MadeUpProcess> = {}) {
          const callId = `call-${++calls}`
          await report({ type: 'tool.started', id: callId, name: 'shell', summary: command, command })
          const process = table.add({ parentPid: agent.pid, argv: command.split(/ [>&|]/)[0]!.split(' '), ...traits })
          const leave = (): Promise<void> => {
            process.parentPid = 1
            return report({ type: 'tool.ended', id: callId })
          }
          return Object.assign(process, { leave, isAlive: () => table.processes.has(process.pid) })
        },
      }
    },
    /** Another session, running and short of a core. */
    async slowNeighbour() {
      const neighbour = await stage.session('neighbour')
      Object.assign(neighbour.engine, { cpuShare: 0.5, waitingShare: 0.5 })
      return neighbour
    },
  }
  onTestFinished(async () => {
    await stage.bide.close()
    rmSync(dataDir, { recursive: true })
  })
  return stage
}
