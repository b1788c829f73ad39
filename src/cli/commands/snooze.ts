import { parseUntil } from '../input/parse-until.js'
import type { Define } from '../registry.js'
import { SESSION_ARGUMENT, sessionAction } from '../session-action.js'

export const snooze: Define = (command, cli) => {
  command
    .argument(...SESSION_ARGUMENT)
    .argument('[until]', 'a duration (45m), a time of day (09:00), or an ISO 8601 date and time', '1h')
    .action((session: string, text: string) => {
      const until = parseUntil(text, Date.now())
      return sessionAction(cli, { wake: session }, (bide) => bide.snooze({ session, until }))
    })
}
