import { commandWatchMachine, type Core, type DurableActors } from '../actors/extension.js'
import { judgeCommand } from '../detect/command/judge-command.js'
import { runsCommand } from '../detect/command/read-command-line.js'
import { cutEnd } from '../detect/cut-text.js'
import type {
  CommandWatchContext,
  CommandWatchEffect,
  CommandWatchEvent,
  Measurement,
  WatchedCommand,
} from '../machines/command-watch-types.js'
import type { LongRunnerLog } from './long-runner-log.js'
import type { RunningCommand } from './running-commands.js'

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

export type WatchActors = DurableActors<
  CommandWatchContext,
  CommandWatchEvent,
  CommandWatchEffect,
  { command: WatchedCommand; measured: Measurement }
>

/** Has the host run a watch for each command. Here a step is over only when its card and its notice are in the session. */
export function watchActors(core: Core, log: LongRunnerLog): WatchActors {
  async function perform(
    effect: CommandWatchEffect,
    { command: { id, sessionId, text } }: CommandWatchContext,
  ): Promise<void> {
    const session = core.context(sessionId)
    if (!session) return
    if (effect.type === 'record') return log.append(effect.row)
    if (effect.type === 'card.raise') {
      const card = { id, kind: effect.kind ?? ('runaway' as const), text: effect.text, command: text }
      await core.dispatch(sessionId, { type: 'card.raised', card })
    } else if (effect.type === 'card.clear') {
      if (session.cards.some((card) => card.id === id)) await core.dispatch(sessionId, { type: 'card.cleared', id })
    } else if (!session.is('attached')) {
      await core.dispatch(sessionId, effect)
    }
  }

  const watches: WatchActors = core.durable({ machine: commandWatchMachine, noun: 'The watch of command', perform })
  return {
    ...watches,
    async send(id, event, input) {
      const snapshot = await watches.send(id, event, input)
      await watches.drained(id)
      return snapshot
    },
  }
}
