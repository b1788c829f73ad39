import { statSync } from 'node:fs'

/** False whatever is wrong with the path, since no agent could work there. */
export function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory()
  } catch {
    return false
  }
}
