import { addSessionFlags, readPrompt, type SessionFlags, sessionParams } from '../input/session-flags.js'
import type { Define } from '../registry.js'
import { nameInCommand } from '../text/name-in-command.js'
import { withDaemon } from '../with-daemon.js'

export const newSession: Define = (command, cli) => {
  addSessionFlags(command)
    .option('--on <host>', 'in a fleet, the host to start it on, or any (default: this one)')
    .action(async (_, flags: SessionFlags) => {
      const params = await sessionParams(await readPrompt(command, cli), flags, cli)
      const session = await withDaemon(cli, 'wake-after', (bide) => bide.create({ ...params, on: flags.on }))
      cli.print({ id: session.id }, session.id)
      if (session.state === 'queued') cli.note('It is queued until a host has room; `bide stop` withdraws it.')
      if (process.stderr.isTTY)
        cli.note(cli.paintNote('dim', `Follow it with \`bide log -f ${nameInCommand(session)}\`.`))
    })
}
