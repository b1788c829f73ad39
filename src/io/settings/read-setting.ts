import { parseSettings, settingsSchema, type Settings } from '../../actors/contract/settings.js'
import { settingName } from './setting-name.js'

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
