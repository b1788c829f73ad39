import { existsSync, mkdirSync } from 'node:fs'
import { dirname } from 'node:path'

/** Makes a folder and those above it. Node's own recursive `mkdir` loops for ever on a path under /proc. */
export function makeFolder(path: string, mode = 0o700): void {
  if (!existsSync(dirname(path))) makeFolder(dirname(path), mode)
  try {
    mkdirSync(path, { mode })
  } catch (error) {
    if (!existsSync(`${path}/`)) throw error
  }
}
