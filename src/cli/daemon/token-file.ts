import { randomBytes } from 'node:crypto'
import { chmodSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { replaceFile } from '../../io/settings/replace-file.js'
import { inDataFolder } from './in-data-folder.js'

const fileIn = (dataDir: string): string => join(dataDir, 'token')

/** Empty if there is none. */
export function readToken(dataDir: string): string {
  try {
    return readFileSync(fileIn(dataDir), 'utf8').trim()
  } catch {
    return ''
  }
}

/** The data folder's token, made on first use. One that is too short to be safe is replaced. */
export function keepToken(dataDir: string): string {
  inDataFolder(dataDir, () => {
    if (!/^[\w-]{32,}$/.test(readToken(dataDir))) replaceFile(fileIn(dataDir), `${randomBytes(32).toString('hex')}\n`)
    chmodSync(fileIn(dataDir), 0o600)
  })
  return readToken(dataDir)
}
