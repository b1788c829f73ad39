import { spawn } from 'node:child_process'
import type { Cli } from '../cli/cli.js'
import { type Address, readToken } from './address-file.js'

/** Prints the address that opens the console signed in, and with `open` gives it to the desktop's browser. */
export function showConsole(cli: Cli, address: Address, open: boolean): void {
  const token = readToken(cli.dataDir)
  // A browser keeps the fragment to itself, so the token is in no request line and no proxy's log.
  const url = `${address.url}/#token=${token}`
  cli.print({ url, token, pid: address.pid }, url)
  const opener = open ? findOpener(process.env) : undefined
  if (!opener) return
  const child = spawn(opener, [url], { detached: true, stdio: 'ignore' })
  child.on('error', () => cli.note(`${opener} could not be started; open the address yourself.`)).unref()
}

function findOpener(env: NodeJS.ProcessEnv): string | undefined {
  if (env['BROWSER']) return env['BROWSER'] === 'none' ? undefined : env['BROWSER']
  if (process.platform === 'darwin') return env['SSH_CONNECTION'] ? undefined : 'open'
  if (env['WSL_DISTRO_NAME']) return 'wslview'
  return env['DISPLAY'] || env['WAYLAND_DISPLAY'] ? 'xdg-open' : undefined
}
