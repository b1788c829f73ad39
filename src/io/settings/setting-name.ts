import { BideError } from '../../actors/contract/bide-error.js'
import { settingsSchema, type Settings } from '../../actors/contract/settings.js'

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
