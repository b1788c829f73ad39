import { accessSync, constants, existsSync, statSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { BideError, messageOf } from '../../actors/contract/bide-error.js'
import type { Engine, EngineCheck } from '../../actors/contract/engine.js'
import { assertKnownEngine } from '../../actors/contract/settings.js'
import type { Notification } from '../../actors/contract/views.js'
import { dialDaemon, reachDaemon } from '../../daemon/find-daemon.js'
import { findDesktop } from '../../features/attention/notifiers.js'
import { loadSettings } from '../../io/settings/load-settings.js'
import { findConfigFile } from '../../io/settings/places.js'
import { defaultEngines } from '../../supervisor.js'
import type { Define } from '../registry.js'
import { withStore } from '../stored-sessions.js'
import { describeChannel } from '../text/phone-text.js'
import { formatTable, oneLine } from '../text/terminal-text.js'
import { callersEnvironment } from '../with-daemon.js'

interface Finding extends Partial<EngineCheck> {
  name: string
  ok: boolean
  text: string
}

export const doctor: Define = (command, cli) => {
  command
    .option('--notify', 'also send a test notification to the desktop')
    .action(async ({ notify }: { notify?: boolean }) => {
      const env = callersEnvironment(cli.dataDir)
      // The acp engine has no program of its own to check.
      const engines = await Promise.all(
        defaultEngines()
          .filter((engine) => engine.check)
          .map((engine) => checkEngine(engine, env)),
      )
      const settings = await check('settings', checkSettings)
      const setUp = [
        settings,
        await check('data', () => checkFolder(cli.dataDir)),
        await check('daemon', () => checkDaemon(cli.dataDir)),
        ...(await checkDesktop(notify)),
        ...(await checkChannels(cli.dataDir).catch((error: unknown) => [
          { name: 'phone', ok: false, text: messageOf(error) },
        ])),
      ]
      const findings = [...engines, ...setUp]
      const mark = ({ ok, installed }: Finding): string =>
        ok ? cli.paint('green', 'ok') : installed === false ? cli.paint('dim', 'missing') : cli.paint('red', 'problem')
      if (cli.json) findings.forEach((finding) => cli.print(finding, ''))
      else cli.print(null, formatTable(findings.map((each) => [each.name, mark(each), oneLine(each.text, 500)])))

      const hasEngine = engines.some(({ ok }) => ok)
      if (!hasEngine)
        cli.note('bide: No engine is ready; install one and log in, or try `bide demo`, which needs none.')
      process.exitCode = !settings.ok ? 2 : hasEngine && setUp.every(({ ok }) => ok) ? 0 : 1
    })
}

async function checkEngine(engine: Engine, env: Record<string, string>): Promise<Finding> {
  const found: EngineCheck = (await engine.check?.(env)) ?? { installed: engine.isInstalled?.(env) ?? true }
  const { installed, version, newerThan, loggedIn, problem } = found
  const login = loggedIn === undefined ? 'its login shows on first use' : loggedIn ? 'logged in' : undefined
  const age = newerThan && `newer than the ${newerThan} that Bide was tested with`
  const text = installed
    ? [version, age, problem ?? login].filter(Boolean).join(', ')
    : (problem ?? 'It is not installed.')
  return { name: engine.name, ok: installed && loggedIn !== false && problem === undefined, text, ...found }
}

async function check(name: string, look: () => string | Promise<string>): Promise<Finding> {
  try {
    return { name, ok: true, text: await look() }
  } catch (error) {
    return { name, ok: false, text: messageOf(error) }
  }
}

function checkSettings(): string {
  const { stored, overrides } = loadSettings()
  assertKnownEngine({ ...stored, ...overrides }.defaultEngine, defaultEngines())
  return `${Object.keys(stored).length} from ${findConfigFile()}, ${Object.keys(overrides).length} from variables`
}

/** It makes no folder: the nearest one that is there must let it be made. */
async function checkFolder(dataDir: string): Promise<string> {
  let nearest = dataDir
  while (!existsSync(nearest)) nearest = dirname(nearest)
  try {
    if (!statSync(nearest).isDirectory()) throw new Error(`${nearest} is a file`)
    accessSync(nearest, constants.W_OK | constants.X_OK)
  } catch (error) {
    throw new Error(`${dataDir} cannot be written (${messageOf(error)}); choose another with --data or BIDE_DATA.`)
  }
  if (existsSync(join(dataDir, 'store'))) {
    await withStore(dataDir, () => {}).catch((error: unknown) => {
      // The supervisor that holds it has checked it.
      if (!(error instanceof BideError && error.code === 'data_locked')) throw error
    })
  }
  return nearest === dataDir ? dataDir : `${dataDir}, made on first use`
}

const MAC_STEP = 'allow Script Editor under System Settings > Notifications'

/** `osascript` succeeds even if macOS shows nothing, so only the user can tell whether notifications arrive. */
async function checkDesktop(send = false): Promise<Finding[]> {
  const desktop = findDesktop(process.platform, process.env, new AbortController().signal)
  const isMac = process.platform === 'darwin'
  if (!send) {
    const text = `macOS may hide Bide's notifications until you ${MAC_STEP}; \`bide doctor --notify\` sends a test`
    return desktop && isMac ? [{ name: 'desktop', ok: true, text }] : []
  }
  const sendTest = async (): Promise<string> => {
    if (!desktop) throw new Error('This terminal has no desktop; set notifyUrl, or add a channel.')
    const text = 'This is a test. Notifications reach you.'
    await desktop.show({ sessionName: 'doctor', about: 'session_update', level: 'news', text } as Notification)
    return `sent a test notification; if none showed, ${isMac ? MAC_STEP : 'see whether Do Not Disturb is on'}`
  }
  return [await check('desktop', sendTest)]
}

/** Asks each channel's server, and sends no message. */
async function checkChannels(dataDir: string): Promise<Finding[]> {
  if (!existsSync(join(dataDir, 'phone.json'))) return []
  const daemon = await reachDaemon(dataDir)
  const deafness = daemon.address().transient ? 'No daemon runs, so no button is heard; run `bide daemon start`.' : null
  const { channels } = await daemon.bide.phone({ check: true }).finally(() => daemon.leave())
  return channels.map((channel) => {
    const problem = channel.problem ?? deafness
    return {
      name: channel.service,
      ok: channel.state === 'ready' && !problem,
      text: describeChannel({ ...channel, problem }),
    }
  })
}

async function checkDaemon(dataDir: string): Promise<string> {
  const daemon = await dialDaemon(dataDir)
  if (!daemon) return 'not running; it starts when it is needed'
  const { problems } = await daemon.bide.status().finally(() => daemon.leave())
  if (problems.length > 0) throw new Error(problems.join(' '))
  return `pid ${daemon.address().pid}, at ${daemon.address().url}`
}
