import type { Define } from '../registry.js'
import { SESSION_ARGUMENT } from '../session-action.js'
import { plainText } from '../text/plain-text.js'
import { withDaemon } from '../with-daemon.js'

export const unsend: Define = (command, cli) => {
  command
    .argument(...SESSION_ARGUMENT)
    .argument(
      '[message]',
      "a message's id, as `bide log` shows it; that of a draft discards it (default: the newest pending one)",
    )
    .action(async (session: string, message: string | undefined) => {
      const taken = await withDaemon(cli, 'read', (bide) => bide.unsend({ session, message }))
      if (!cli.json) cli.note('It will not be sent. It said:')
      cli.print(taken, plainText(taken.text))
    })
}
