import { BideError } from '../../actors/contract/bide-error.js'
import { hostDaemon } from '../../daemon/daemon-host.js'
import { handOver } from '../../daemon/hand-over.js'
import { loadSettings } from '../../io/settings/load-settings.js'
import { addFleetFlags, type FleetFlags, fleetOptions } from '../input/fleet-flags.js'
import { parseWholeNumber } from '../input/parse-whole-number.js'
import { setOption } from '../input/set-option.js'
import type { Define } from '../registry.js'
import { oneLine } from '../text/one-line.js'
import { usageError } from '../usage-error.js'
import { showConsole } from './daemon-command.js'

interface Flags extends FleetFlags {
  port?: number
  listen?: string
  open?: boolean
  set?: string[]
}

export const serve: Define = (command, cli) => {
  command
    .option(
      '--port <port>',
      '0, the default, picks a free one: that of the last start if it can',
      parseWholeNumber('--port', 0, 65_535),
    )
    .option('--listen <address>', 'the address to listen on (default: 127.0.0.1)')
    .option('--open', 'open the console in a browser; if a daemon already runs, do only that')
    .addOption(setOption('a setting, which outranks variables and the config file'))
  addFleetFlags(command).action(async ({ port, listen, open = false, set, ...flags }: Flags) => {
    // To Node an empty address means every address, which an unset shell variable must not ask for.
    if (listen?.trim() === '') throw usageError('--listen is empty; give an address, or leave it out for 127.0.0.1.')
    const { overrides } = loadSettings({ flags: set })
    const fleet = fleetOptions(flags)
    await handOver(cli.dataDir, {
      async ifLasting(running) {
        await running.leave()
        if (open) return showConsole(cli, running.address(), true)
        const cause = `A daemon (pid ${running.address().pid}) already serves ${cli.dataDir}`
        throw new BideError('data_locked', `${cause}; use \`bide open\`, or first \`bide daemon stop\`.`)
      },
      async start() {
        const tell = (text: string): void => cli.note(oneLine(text, 500))
        const address = await hostDaemon(cli.dataDir, { transient: false, port, listen, overrides, fleet }, { tell })
        if (!cli.json)
          cli.note(
            `Bide is serving ${cli.dataDir}.\nCtrl-C stops it and leaves the agents running. The console, signed in:`,
          )
        showConsole(cli, address, open)
        if (listen && !/^(?:127\.|::1$|localhost$)/.test(listen)) {
          cli.note(`It listens on ${listen} without TLS, and the token can run commands as you; see docs/bridge.md.`)
        }
      },
    })
  })
}
