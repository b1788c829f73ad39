import { showConsole } from '../../daemon/show-console.js'
import { withDaemon } from '../../daemon/with-daemon.js'
import type { Define } from '../registry.js'

export const open: Define = (command, cli) => {
  command.action(() => withDaemon(cli, 'wake', async (_, daemon) => showConsole(cli, daemon.address(), true)))
}
