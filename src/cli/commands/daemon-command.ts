import { spawn } from 'node:child_process'
import { existsSync, readFileSync, watchFile } from 'node:fs'
import { type Address, forgetStandingPlan, logFileIn, readToken } from '../../daemon/daemon-files.js'
import { dialDaemon, reachDaemon, stopDaemon } from '../../daemon/find-daemon.js'
import { handOver, succeed } from '../../daemon/hand-over.js'
import { parseWholeNumber } from '../arguments.js'
import type { Cli } from '../cli.js'
import type { Define } from '../registry.js'
import { formatBytes, formatDuration, oneLine, plainText } from '../text/terminal-text.js'
import { callersEnvironment, withDaemon } from '../with-daemon.js'

export const daemon: Define = (command, cli) => {
  command
    .command('status', { isDefault: true })
    .description('say whether it runs; the exit code is 1 if not (the default)')
    .action(() => status(cli))
  command
    .command('start')
    .description('start it in the background, unless it runs')
    .action(() => start(cli).then((address) => printRunning(cli, address)))
  command
    .command('stop')
    .description('stop it, and leave the agents running')
    .option('--all', "end every session's processes first")
    .action(({ all = false }: { all?: boolean }) => stop(cli, all))
  command
    .command('restart')
    .description('replace it with this version, on the same address; the agents go on')
    .action(() => restart(cli))
  command
    .command('clear')
    .description('clear the problems that `status` lists, once you have read them')
    .action(() =>
      withDaemon(cli, 'read', async (bide) => {
        await bide.clearProblems()
        cli.print({ cleared: true }, 'The problems are cleared. `bide daemon logs` still has them.')
      }),
    )
  command
    .command('logs')
    .description('print its log')
    .option('-f, --follow', 'go on printing')
    .option('-n, --lines <count>', 'how many of the last lines', parseWholeNumber('--lines', 0), 100)
    .action(({ lines, follow = false }: { lines: number; follow?: boolean }) => printLog(cli, lines, follow))
}

/** These commands come for the daemon itself, so their environment is the one meant for the console's sessions. */
function start(cli: Cli): Promise<Address> {
  return withDaemon(cli, 'wake', async (_, running) => {
    // A daemon of the first release has no such method.
    await running.ask('daemon.adopt', { env: callersEnvironment(cli.dataDir) }).catch(() => {})
    return running.address()
  })
}

function printRunning(cli: Cli, { pid, url }: Address): void {
  cli.print({ running: true, pid, url }, `The daemon (pid ${pid}) serves ${url}.`)
}

async function status(cli: Cli): Promise<void> {
  const running = await dialDaemon(cli.dataDir)
  if (!running) {
    process.exitCode = 1
    return cli.print({ running: false }, `No daemon serves ${cli.dataDir}; \`bide daemon start\` starts one.`)
  }
  const { pid, url, transient, fleet } = running.address()
  const { now, ...figures } = await running.bide.status().finally(() => running.leave())
  const counts = Object.entries(figures.sessions).flatMap(([name, count]) => (count > 0 ? `${count} ${name}` : []))
  const lines = [
    `Bide ${running.version} (pid ${pid}) has served ${url} for ${formatDuration(now - figures.startedAt)}.`,
    ...(transient ? ['It was started for a run, and exits with the last one.'] : []),
    `Data: ${cli.dataDir}, with a store of ${formatBytes(figures.storeBytes)}`,
    `Sessions: ${counts.join(', ') || 'none'}; ${figures.inbox} in the inbox`,
    ...(figures.hosts ?? []).map(({ name, lost, seenAt }) => {
      const absence = `${cli.paint('red', 'lost')}, last seen ${formatDuration(now - seenAt)} ago`
      return `Host ${name}: ${name === fleet?.host ? 'this one' : lost ? absence : 'in the fleet'}`
    }),
    ...figures.problems.map((problem) => `${cli.paint('red', 'Problem:')} ${oneLine(problem, 500)}`),
  ]
  cli.print({ running: true, pid, url, version: running.version, transient, ...figures }, lines.join('\n'))
}

async function stop(cli: Cli, all: boolean): Promise<void> {
  let running = await dialDaemon(cli.dataDir, { anyVersion: true })
  // Agents outlive a daemon, so with none running there may still be some to end.
  if (all && existsSync(cli.dataDir)) running ??= await reachDaemon(cli.dataDir)
  const { exiting: pid = null, trouble } = running ? await stopDaemon(running, all) : {}
  forgetStandingPlan(cli.dataDir)
  const agents = all ? "The sessions' processes are ended." : 'Its agents go on, and the next daemon picks them up.'
  cli.print(
    { running: false, pid, trouble },
    running ? `The daemon has stopped. ${trouble ?? agents}` : 'No daemon is running.',
  )
}

async function restart(cli: Cli): Promise<void> {
  // A mistake in the settings must show while the old daemon still runs.
  const { overrides } = (await import('../../io/settings/load-settings.js')).loadSettings()
  const started = await handOver(cli.dataDir, { start: (standing) => succeed(cli.dataDir, standing, overrides) })
  await started.leave()
  printRunning(cli, started.address())
}

export const open: Define = (command, cli) => {
  command.action(() => start(cli).then((address) => showConsole(cli, address, true)))
}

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

/** Prints the last lines of the daemon's log, and with `follow` each new one. The log is small, so it is read whole. */
function printLog(cli: Cli, count: number, follow: boolean): void {
  const file = logFileIn(cli.dataDir)
  const read = (): string[] => (existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : [])
  const print = (lines: string[]): void => lines.forEach((line) => cli.print({ line }, plainText(line)))
  let shown = read()
  if (shown.length === 0) cli.note(`No daemon has written to ${file} yet.`)
  print(shown.slice(Math.max(0, shown.length - count)))
  if (!follow) return
  watchFile(file, { interval: 250 }, () => {
    const lines = read()
    const isSameFile = lines[0] === shown[0]
    print(lines.slice(isSameFile ? shown.length : 0))
    shown = lines
  })
}
