import { existsSync } from 'node:fs'
import { messageOf } from '../actors/contract/bide-error.js'
import type { CommandWatch, Core } from '../actors/extension.js'
import { endLeftovers } from '../io/engines/process/end-leftovers.js'
import { PROCESS_LIMITS } from '../io/engines/process/process-limits.js'
import { platform } from '../io/platform.js'
import { steadyClock } from '../io/system-clock.js'
import { CommandCoordinator, launchIfReadable } from './command-coordinator.js'
import { longRunnerLog } from './long-runner-log.js'
import { onlyInherits } from './ownership.js'
import { portableTable } from './portable-table.js'
import { procTable } from './proc-table.js'
import type { ProcessTable } from './process-table.js'
import { ProcessTracker } from './process-tracker.js'
import { sessionShelf, shelfKey } from './session-processes.js'
import { unrecordedStops } from './unrecorded-stops.js'

export function systemTable(): ProcessTable {
  return platform.hasProc && existsSync('/proc/self/stat') ? procTable(steadyClock()) : portableTable(steadyClock())
}

/** Watches the sessions' commands, finds their background jobs, and ends what a stopped session started. */
export function commandWatch(core: Core, processTable: ProcessTable = systemTable()): CommandWatch {
  const noteFailure = (error: unknown): void =>
    core.problem(`The sessions' processes were not stored: ${messageOf(error)}`)
  const shelf = sessionShelf(
    core.store,
    (write) => void core.track(write.catch(noteFailure)),
    (text) => core.problem(text),
  )
  const log = longRunnerLog(core.dataDir)
  const coordinator = new CommandCoordinator(core, new ProcessTracker(processTable, shelf), processTable, log)
  const stops = unrecordedStops(core)
  return {
    actions: {
      commands: ({ session }) => coordinator.commands(session === undefined ? undefined : core.resolve(session)),
      stopCommand: ({ id }) => coordinator.stopCommand(id),
      fullCheckCost: () => log.fullCheckCost(),
    },
    forget: (sessionId) => log.forget(sessionId),
    around: stops.around,
    start() {
      coordinator.start()
      return stops.start()
    },
    close: () => coordinator.close(),
    beforeTurnEnd: (sessionId) => coordinator.beforeTurnEnd(sessionId),
    erasing: (id) => [{ key: shelfKey(id), value: null }],
    ownership: {
      endEngine: (sessionId, pids, endOwn) => coordinator.endEngine(sessionId, pids, endOwn),
      onlyInherits: (pid, marker) => onlyInherits(processTable, pid, marker),
    },
    endProcesses: (sessionId, closeEngine) =>
      coordinator.endProcesses(sessionId, async () => {
        await closeEngine()
        // An engine that was spawned just before a crash has no checkpoint, so only its files tell of it.
        const launch = launchIfReadable(core, sessionId)
        if (launch) await endLeftovers(launch, PROCESS_LIMITS.graceMs)
      }),
  }
}
