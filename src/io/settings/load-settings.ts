import { BideError } from '../../actors/contract/bide-error.js'
import type { Settings } from '../../actors/contract/settings.js'
import { findConfigFile } from './places.js'
import { readConfigFile } from './read-config-file.js'
import { readSetting } from './read-setting.js'
import { settingName } from './setting-name.js'
import { settingVariables } from './setting-variables.js'

export interface LoadedSettings {
  /** What the config file says. */
  stored: Partial<Settings>
  /** What flags and variables say. They outrank the file. */
  overrides: Partial<Settings>
  /** The flag or variable behind each override. */
  sources: Record<string, string>
}

/** Reads and checks flags (each `name=value`), BIDE_* variables and the config file. It adds no defaults. */
export function loadSettings({
  flags = [],
  env = process.env,
}: { flags?: string[]; env?: NodeJS.ProcessEnv } = {}): LoadedSettings {
  const file = findConfigFile(env)
  const loaded: LoadedSettings = { stored: {}, overrides: {}, sources: {} }
  for (const [name, value] of Object.entries(readConfigFile(file).values)) {
    Object.assign(loaded.stored, readSetting(name, value, file))
  }

  const override = (name: string, text: string, source: string): void => {
    Object.assign(loaded.overrides, readSetting(name, text, source))
    loaded.sources[name] = source
  }
  // The variable that holds the second opinion's key may itself be called BIDE_something.
  const keyVariable = env['BIDE_SECOND_OPINION_KEY_VARIABLE'] || loaded.stored.secondOpinionKeyVariable
  for (const { variable, name, text } of settingVariables(env)) {
    if (variable !== keyVariable) override(settingName(name, `${variable} (${name})`), text, variable)
  }
  for (const flag of flags) {
    const at = flag.indexOf('=')
    if (at < 1) throw new BideError('invalid_setting', `--set ${flag} has the wrong form; write --set name=value.`)
    override(flag.slice(0, at).trim(), flag.slice(at + 1), '--set')
  }
  return loaded
}
