import { BideError } from '../actors/contract/bide-error.js'
import type { SessionView } from '../actors/contract/views.js'
import { type Cli, reportFailure } from './cli.js'
import type { Define } from './registry.js'
import type { SessionCommand } from './session-commands.js'
import { describeSession, sessionRow, statusLabel } from './text/session-text.js'
import { oneLine } from './text/terminal-text.js'
import { withDaemon } from './with-daemon.js'

export const SESSION_ARGUMENT = ['<session>', 'its name, or any unique start of its id'] as const
export const SESSIONS_ARGUMENT = ['<sessions...>', 'their names, or any unique start of their ids'] as const

export function printSession(cli: Cli, view: SessionView): void {
  const about = describeSession(view, 100)
  cli.print(sessionRow(view), `${oneLine(view.name)} is ${statusLabel(view, cli.paint)}${about && ` (${about})`}`)
}

/** Makes a command of a row of the table. */
export function defineSessionCommand({ takes = [], takesSeveral, wakes, act }: SessionCommand): Define {
  return (command, cli) => {
    if (takesSeveral) command.argument(...SESSIONS_ARGUMENT)
    else command.argument(...SESSION_ARGUMENT)
    for (const [term, meaning, byDefault] of takes) {
      if (term.startsWith('-')) command.option(term, meaning, byDefault)
      else command.argument(term, meaning, byDefault)
    }
    command.action(async (sessions: string | string[]) => {
      const named = command.registeredArguments.map((each, at) => [each.name(), command.processedArgs[at]])
      const { sessions: _, ...given } = { ...command.opts(), ...Object.fromEntries(named) }
      const workOn = (session: string): ReturnType<typeof act> => act({ ...given, session }, cli)
      const print = (view: SessionView | void): void => void (view && printSession(cli, view))
      const [first = '', ...more] = [sessions].flat()
      if (more.length === 0) return print(await withDaemon(cli, wakes ? { wake: first } : 'read', workOn(first)))
      await withDaemon(cli, 'read', async (bide) => {
        // A mistyped name changes nothing, and a session that refuses does not keep the next from its turn.
        const ids = new Set<string>()
        for (const session of sessions) ids.add((await bide.get({ session })).id)
        for (const id of ids) {
          await workOn(id)(bide).then(print, (error: unknown) => {
            if (!(error instanceof BideError) || error.code === 'unreachable') throw error
            process.exitCode = reportFailure(error, cli.json)
          })
        }
      })
    })
  }
}
