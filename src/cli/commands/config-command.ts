import { isDeepStrictEqual } from 'node:util'
import { assertKnownEngine, type Settings, settingsSchema } from '../../actors/contract/settings.js'
import { dialDaemon } from '../../daemon/find-daemon.js'
import { loadSettings, readSetting, settingName } from '../../io/settings/load-settings.js'
import { findConfigFile, settingVariables } from '../../io/settings/places.js'
import { saveSettings } from '../../io/settings/save-settings.js'
import type { Cli } from '../cli.js'
import type { Define } from '../registry.js'
import { formatTable, oneLine } from '../text/terminal-text.js'
import { withDaemon } from '../with-daemon.js'

type Change = { set: Partial<Settings>; unset: string[] }

export const config: Define = (command, cli) => {
  command.option('--session <session>', "this session's own settings, in place of everyone's")
  const session = (): string | undefined => command.opts<{ session?: string }>().session
  command
    .command('list', { isDefault: true })
    .description('list every setting, with its value and where that comes from (the default)')
    .action(() => list(cli, session()))
  command
    .command('get')
    .description('print the value of one')
    .argument('<name>')
    .action(async (name: string) => {
      const known = settingName(name)
      const value = (await settingsInForce(cli, session())).find((row) => row.name === known)?.value ?? null
      cli.print(value, oneLine(shown(value), Infinity))
    })
  command
    .command('set')
    .description('change one, in the config file and in a running daemon')
    .argument('<name>')
    .argument('<value>', 'a number, on or off, a text, a list with commas, or none')
    .action((name: string, text: string) =>
      change(cli, settingName(name), { set: readSetting(name, text), unset: [] }, session()),
    )
  command
    .command('unset')
    .description('take one back to its default')
    .argument('<name>')
    .action((name: string) => change(cli, settingName(name), { set: {}, unset: [name] }, session()))
  command
    .command('path')
    .description('print where the config file is')
    .action(() => cli.print({ path: findConfigFile() }, findConfigFile()))
}

async function list(cli: Cli, session: string | undefined): Promise<void> {
  const rows = await settingsInForce(cli, session)
  if (cli.json) return rows.forEach((row) => cli.print(row, ''))
  const cells = rows.map(({ name, value, source, description }) => [
    name,
    cli.paint(source === 'default' ? 'dim' : 'bold', oneLine(shown(value), 40)),
    cli.paint('dim', source),
    description,
  ])
  cli.print(null, formatTable(cells, process.stdout.columns))
}

async function change(cli: Cli, name: keyof Settings, wanted: Change, session: string | undefined): Promise<void> {
  const values =
    session === undefined
      ? await changeForAll(cli, name, wanted)
      : (await withDaemon(cli, 'read', (bide) => bide.configure({ session, ...wanted }))).values
  cli.print(
    { name, value: values[name] },
    oneLine(`${name} is ${shown(values[name])}${session ? ` for ${session}` : ''}.`, 500),
  )
}

async function changeForAll(cli: Cli, name: keyof Settings, wanted: Change): Promise<Settings> {
  const variable = settingVariables(process.env).find((each) => each.name === name)?.variable
  if (variable) cli.note(`${variable} is set here, and outranks the config file.`)
  const daemon = await dialDaemon(cli.dataDir)
  try {
    if (daemon && name !== 'timeScale') {
      if (name in daemon.address().overrides)
        cli.note('The daemon was started with its own value, which a restart brings back.')
      return (await daemon.bide.configure(wanted)).values
    }
    if (wanted.set.defaultEngine)
      assertKnownEngine(wanted.set.defaultEngine, (await import('../../supervisor.js')).defaultEngines())
    saveSettings(findConfigFile(), wanted)
    if (daemon) cli.note('It is read at start only; run `bide daemon restart`.')
    return settingsSchema.parse(wanted.set)
  } finally {
    await daemon?.leave()
  }
}

function shown(value: Settings[keyof Settings]): string {
  return (Array.isArray(value) ? value.join(', ') : String(value ?? '')) || 'none'
}

interface SettingRow {
  name: keyof Settings
  value: Settings[keyof Settings]
  /** `default`, `file`, `daemon`, `session`, or the name of a variable. */
  source: string
  description: string
}

/** The settings of a session, or those that a session would get if it were started from here. */
async function settingsInForce(cli: Cli, session: string | undefined): Promise<SettingRow[]> {
  const { stored, overrides, sources } = loadSettings()
  const fromFile = settingsSchema.parse(stored)
  const { values, own } =
    session === undefined ? await forNewSession(cli, fromFile, overrides) : await forSession(cli, session)
  const sourceOf = (name: keyof Settings): string => {
    if (name in own) return session === undefined ? (sources[name] ?? '') : 'session'
    if (!isDeepStrictEqual(values[name], fromFile[name])) return 'daemon'
    return name in stored ? 'file' : 'default'
  }
  const rows = settingsSchema.keyof().options.map((name) => ({
    name,
    value: values[name],
    source: sourceOf(name),
    description: settingsSchema.shape[name].description ?? '',
  }))
  const unread = rows.filter(({ name, source }) => source === 'daemon' && name in stored).map(({ name }) => name)
  if (unread.length > 0)
    cli.note(`The daemon differs from the config file in ${unread.join(', ')}; it reads the file at its start.`)
  return rows
}

interface InForce {
  values: Settings
  own: object
}

async function forNewSession(cli: Cli, fromFile: Settings, own: Partial<Settings>): Promise<InForce> {
  const daemon = await dialDaemon(cli.dataDir)
  try {
    return { values: { ...(daemon ? (await daemon.bide.settings()).values : fromFile), ...own }, own }
  } finally {
    await daemon?.leave()
  }
}

function forSession(cli: Cli, session: string): Promise<InForce> {
  return withDaemon(cli, 'read', async (bide) => ({
    values: (await bide.settings({ session })).values,
    own: (await bide.get({ session })).settings,
  }))
}
