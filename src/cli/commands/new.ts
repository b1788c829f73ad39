import { withDaemon } from '../daemon/with-daemon.js'
import { addSessionFlags, readPrompt, sessionParams, type SessionFlags } from '../input/session-flags.js'
import type { Define } from '../registry.js'
import { nameInCommand } from '../text/name-in-command.js'

export const newSession: Define = (command, cli) => {
  addSessionFlags(command).action(async (_, flags: SessionFlags) => {
    const params = await sessionParams(await readPrompt(command, cli), flags, cli)
    const session = await withDaemon(cli, 'wake-after', (bide) => bide.create(params))
    cli.print({ id: session.id }, session.id)
    if (process.stderr.isTTY)
      cli.note(cli.paintNote('dim', `Follow it with \`bide log -f ${nameInCommand(session)}\`.`))
  })
}
