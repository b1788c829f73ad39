import { randomBytes } from 'node:crypto'
import { chmodSync } from 'node:fs'
import { join } from 'node:path'
import { replaceFile } from '../io/files.js'
import { type Address, ADDRESS_FILE, readToken, TOKEN_FILE } from './address-file.js'
import { inDataFolder } from './in-data-folder.js'

export function publishAddress(dataDir: string, address: Address): void {
  inDataFolder(dataDir, () => replaceFile(join(dataDir, ADDRESS_FILE), `${JSON.stringify(address)}\n`))
}

/** The data folder's token, made on first use. One that is too short to be safe is replaced. */
export function keepToken(dataDir: string): string {
  const file = join(dataDir, TOKEN_FILE)
  inDataFolder(dataDir, () => {
    if (!/^[\w-]{32,}$/.test(readToken(dataDir))) replaceFile(file, `${randomBytes(32).toString('hex')}\n`)
    chmodSync(file, 0o600)
  })
  return readToken(dataDir)
}
