import type { Define } from '../registry.js'
import { plainText } from '../text/plain-text.js'
import { withDaemon } from '../with-daemon.js'

export const kill: Define = (command, cli) => {
  command.argument('<command-id>', 'as `bide ps` shows it').action(async (id: string) => {
    const { outcome, text } = await withDaemon(cli, 'read', async (bide, daemon) => {
      const stopped = await bide.stopCommand({ id })
      if (daemon.isOwn && stopped.outcome !== 'gone') {
        cli.note('No daemon is running; `bide daemon start` picks the session up, so that its agent can go on.')
      }
      return stopped
    })
    cli.print({ id, outcome, text }, plainText(text))
    if (outcome === 'partial') process.exitCode = 1
  })
}
