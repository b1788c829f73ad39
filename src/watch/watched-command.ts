import type { Core } from '../actors/extension.js'
import { judgeCommand } from '../detect/command/judge-command.js'
import { runsCommand } from '../detect/command/read-command-line.js'
import { cutEnd } from '../detect/cut-text.js'
import type { WatchedCommand } from '../machines/command-watch-types.js'
import type { RunningCommand } from './command-tracker.js'

const MAX_SHOWN_CHARACTERS = 600

/** Judges a command once, for its watch. `startedAt` is on the supervisor's clock. */
export function watchedCommand(core: Core, running: RunningCommand, startedAt: number): WatchedCommand {
  const { id, sessionId, typed, text } = running
  const session = core.context(sessionId)
  const { fullCheckCommand, timeScale } = core.settings(sessionId)
  // A shell's arguments have lost their quotes, so its script is taken to be all that follows `-c`.
  const line = typed ?? text.replace(/^\S*\b(ba|da|z)?sh -l?c /, '')
  const { search, readOnly, shapes } = judgeCommand(line, session?.cwd)
  return {
    id,
    sessionId,
    sessionName: session?.name ?? sessionId,
    text: cutEnd(text, MAX_SHOWN_CHARACTERS),
    typed: typed !== null,
    search,
    readOnly,
    shapes,
    fullSuite: fullCheckCommand !== null && runsCommand(line, fullCheckCommand),
    startedAt,
    timeScale,
  }
}
