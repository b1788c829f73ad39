import type { Define } from './registry.js'
import type { SessionCommand } from './session-commands.js'
import { describeSession, sessionRow, statusLabel } from './text/session-text.js'
import { oneLine } from './text/terminal-text.js'
import { withDaemon } from './with-daemon.js'

export const SESSION_ARGUMENT = ['<session>', 'its name, or any unique start of its id'] as const

/** Makes a command of a row of the table. */
export function defineSessionCommand({ takes = [], wakes, act }: SessionCommand): Define {
  return (command, cli) => {
    command.argument(...SESSION_ARGUMENT)
    for (const [term, meaning, byDefault] of takes) {
      if (term.startsWith('-')) command.option(term, meaning, byDefault)
      else command.argument(term, meaning, byDefault)
    }
    command.action(async (session: string) => {
      const named = command.registeredArguments.map((each, at) => [each.name(), command.processedArgs[at]])
      const work = act({ ...command.opts(), ...Object.fromEntries(named) }, cli)
      const view = await withDaemon(cli, wakes ? { wake: session } : 'read', work)
      if (!view) return
      const about = describeSession(view, 100)
      cli.print(sessionRow(view), `${oneLine(view.name)} is ${statusLabel(view, cli.paint)}${about && ` (${about})`}`)
    })
  }
}
