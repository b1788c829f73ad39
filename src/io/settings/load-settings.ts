import { BideError } from '../../actors/contract/bide-error.js'
import { parseSettings, type Settings, settingsSchema } from '../../actors/contract/settings.js'
import { findConfigFile, settingVariables } from './places.js'
import { readConfigFile } from './read-config-file.js'

const lettersOf = (name: string): string => name.toLowerCase().replace(/[^a-z]/g, '')

/** Returns a setting's name, or refuses it with the one that was probably meant. `shown` is how the user wrote it. */
export function settingName(name: string, shown = name): keyof Settings {
  const names = settingsSchema.keyof().options
  const known = names.find((each) => each === name)
  if (known) return known
  const letters = lettersOf(name)
  const near = names.filter((each) => letters.length > 4 && lettersOf(each).startsWith(letters.slice(0, -1)))
  const cure = near.length === 1 ? `did you mean ${near[0]}?` : '`bide config` lists them.'
  throw new BideError('invalid_setting', `${shown} is not a setting; ${cure}`)
}

const NUMBER = /^[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?$/i

/** Checks one setting. Text is read as the setting's own type. `where` names its source, as in "BIDE_TIME_SCALE". */
export function readSetting(name: string, value: unknown, where?: string): Partial<Settings> {
  const known = settingName(name, where && `${name} in ${where}`)
  const readings = isText(value) ? readingsOf(String(value ?? '').trim()) : [value]
  const fits = readings.findIndex((reading) => settingsSchema.shape[known].safeParse(reading).success)
  return parseSettings({ [known]: readings[Math.max(fits, 0)] }, where === undefined ? undefined : () => where)
}

/** YAML guesses the type of a bare word, but a 1 can be a switch, a 4 a model's name, and nothing an empty list. */
function isText(value: unknown): boolean {
  return typeof value === 'string' || typeof value === 'number' || value === null
}

/** What a text can stand for, the likeliest first. */
function readingsOf(text: string): unknown[] {
  if (/^(?:none|null|)$/i.test(text)) return [null, []]
  const readings: unknown[] = NUMBER.test(text) ? [Number(text), text] : [text]
  if (/^(?:true|on|yes|1)$/i.test(text)) readings.push(true)
  if (/^(?:false|off|no|0)$/i.test(text)) readings.push(false)
  return [...readings, text.replace(/^\[|\]$/g, '').match(/[^\s,"']+/g) ?? []]
}

interface LoadedSettings {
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
