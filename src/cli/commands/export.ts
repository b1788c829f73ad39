import { readRows } from '../read-rows.js'
import type { Define } from '../registry.js'
import { SESSION_ARGUMENT } from '../session-action.js'
import { jsonLine } from '../text/json-line.js'
import { withDaemon } from '../with-daemon.js'

export const exportSession: Define = (command, cli) => {
  command.argument(...SESSION_ARGUMENT).action((name: string) =>
    withDaemon(cli, 'read', async (bide) => {
      const print = (value: object): void => cli.print(value, () => jsonLine(value))
      const session = await bide.get({ session: name })
      print({ kind: 'session', version: 1, exportedAt: new Date().toISOString(), session })
      for await (const row of readRows(bide, session.id)) print(row)
    }),
  )
}
