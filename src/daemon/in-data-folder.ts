import { BideError, messageOf } from '../actors/contract/bide-error.js'

/** Does some writing in the data folder, and turns its failure into a sentence with the cure. */
export function inDataFolder<Result>(dataDir: string, write: () => Result): Result {
  try {
    return write()
  } catch (error) {
    const cause = `The data folder ${dataDir} cannot be written (${messageOf(error).split(',')[0]})`
    throw new BideError(
      'data_unwritable',
      `${cause}; check its permissions and the free space, or choose another with --data.`,
    )
  }
}
