import type { Settings } from '../actors/contract/settings.js'
import { settingVariables } from '../io/settings/places.js'

/** The settings in this command's own flags and variables. With none, it does not load their parser. */
export async function ownSettings(flags: string[] = []): Promise<Partial<Settings>> {
  if (flags.length === 0 && settingVariables(process.env).length === 0) return {}
  const { loadSettings } = await import('../io/settings/load-settings.js')
  return loadSettings({ flags }).overrides
}
