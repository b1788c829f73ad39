import type { Define } from '../registry.js'
import { SESSION_ARGUMENT } from '../session-action.js'
import { oneLine } from '../text/one-line.js'
import { withDaemon } from '../with-daemon.js'

export const deleteSession: Define = (command, cli) => {
  command
    .argument(...SESSION_ARGUMENT)
    .option('--force', 'stop it first, if it is not stopped or archived')
    .action((session: string, { force }: { force?: boolean }) =>
      withDaemon(cli, 'read', async (bide) => {
        const { id, name, status } = await bide.get({ session })
        if (force && status !== 'stopped' && status !== 'archived') await bide.stop({ session: id })
        cli.print(await bide.remove({ session: id }), `${oneLine(name)} is deleted.`)
      }),
    )
}
