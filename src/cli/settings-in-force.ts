import { isDeepStrictEqual } from 'node:util'
import { type Settings, settingsSchema } from '../actors/contract/settings.js'
import { dialDaemon } from '../daemon/find-daemon.js'
import { loadSettings } from '../io/settings/load-settings.js'
import type { Cli } from './cli.js'
import { withDaemon } from './with-daemon.js'

export interface SettingRow {
  name: keyof Settings
  value: Settings[keyof Settings]
  /** `default`, `file`, `daemon`, `session`, or the name of a variable. */
  source: string
  description: string
}

/** The settings of a session, or those that a session would get if it were started from here. */
export async function settingsInForce(cli: Cli, session: string | undefined): Promise<SettingRow[]> {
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
