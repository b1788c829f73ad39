import { openSync } from 'node:fs'
import { messageOf } from '../../actors/contract/bide-error.js'
import { usageError } from '../usage-error.js'

/** Opens a file that a flag names, to append to it. Done before the work, a wrong path costs nothing. */
export function openOutput(file: string, flag: string): number {
  try {
    return openSync(file, 'a')
  } catch (error) {
    throw usageError(`${file} cannot be written (${messageOf(error).split(',')[0]}); give ${flag} another file.`)
  }
}
