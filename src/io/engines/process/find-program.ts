import { accessSync, constants, statSync } from 'node:fs'
import { delimiter, resolve } from 'node:path'

/** The file that a shell with this environment would run. */
export function findProgram(name: string, env: Record<string, string>, cwd = '.'): string | undefined {
  const folders = name.includes('/') ? ['.'] : (env.PATH ?? '').split(delimiter).filter(Boolean)
  return folders.map((folder) => resolve(cwd, folder, name)).find(isExecutable)
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK)
    return statSync(path).isFile()
  } catch {
    return false
  }
}
