import { createHash } from 'node:crypto'
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { messageOf } from '../../actors/contract/bide-error.js'
import type { SecretFiles } from '../../actors/contract/ports.js'
import { makeFolder, replaceFile } from '../files.js'
import { flushPath } from './lmdb-file.js'

const NAME_CHARS = 24

/** Each file is named for its content, and only its owner can read it. */
export function secretFiles(folder: string): SecretFiles {
  return {
    keep(text) {
      const name = createHash('sha256').update(text).digest('hex').slice(0, NAME_CHARS)
      if (existsSync(join(folder, name))) return name
      const isFirst = !existsSync(folder)
      makeFolder(folder)
      replaceFile(join(folder, name), text)
      flushPath(folder)
      if (isFirst) flushPath(dirname(folder))
      return name
    },
    read(name) {
      try {
        return readFileSync(join(folder, name), 'utf8')
      } catch (cause) {
        const cure = `restore ${folder} along with the store, or start a new session`
        throw new Error(`Its environment and arguments cannot be read (${messageOf(cause)}); ${cure}.`, { cause })
      }
    },
    remove: (name) => rmSync(join(folder, name), { force: true }),
    names: () => (existsSync(folder) ? readdirSync(folder) : []),
  }
}
