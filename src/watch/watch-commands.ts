import { existsSync } from 'node:fs'
import { messageOf } from '../actors/contract/bide-error.js'
import type { CommandWatch, Core } from '../actors/extension.js'
import { endLeftovers } from '../io/engines/process/end-leftovers.js'
import { PROCESS_LIMITS } from '../io/engines/process/process-limits.js'
import { systemClock } from '../io/system-clock.js'
import { CommandCoordinator } from './command-coordinator.js'
import { longRunnerLog } from './long-runner-log.js'
import { portableTable } from './portable-table.js'
import { procTable } from './proc-table.js'
import type { ProcessTable } from './process-table.js'
import { ProcessTracker } from './process-tracker.js'
import { sessionShelf } from './session-processes.js'

function systemTable(): ProcessTable {
  const hasProc = process.platform === 'linux' && existsSync('/proc/self/stat')
  return hasProc ? procTable(systemClock()) : portableTable(systemClock())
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
  const coordinator = new CommandCoordinator(core, new ProcessTracker(processTable, shelf), log)
  return {
    actions: {
      commands: ({ session }) => coordinator.commands(session === undefined ? undefined : core.resolve(session)),
      stopCommand: ({ id }) => coordinator.stopCommand(id),
      fullCheckCost: () => log.fullCheckCost(),
    },
    forget: (sessionId) => log.forget(sessionId),
    start: () => coordinator.start(),
    close: () => coordinator.close(),
    beforeTurnEnd: (sessionId) => coordinator.beforeTurnEnd(sessionId),
    endProcesses: (sessionId, closeEngine) =>
      coordinator.endProcesses(sessionId, async () => {
        await closeEngine()
        // An engine that was spawned just before a crash has no checkpoint, so only its files tell of it.
        await endLeftovers(core.launch(sessionId).folder, systemClock(), PROCESS_LIMITS.graceMs)
      }),
  }
}
