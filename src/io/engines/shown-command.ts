import { realpathSync } from 'node:fs'
import { resolve } from 'node:path'
import type { EngineLaunch } from '../../actors/contract/engine.js'

// What a person is shown of a command must be all that will run.

/** A model may name any program as its shell, so only one that is installed as such goes without saying. */
const INSTALLED_SHELL =
  /^(?:(?:\/usr(?:\/local)?|\/opt\/homebrew|\/run\/current-system\/sw|\/nix\/store\/[\w+-][\w.+-]*)?\/bin\/)?(?:ba|z|da|k|fi)?sh$/

/** The `TEXT` of `bash -lc TEXT`, which is what the agent typed. */
export function scriptIn([shell = '', flag = '', script, ...more]: string[]): string | undefined {
  return INSTALLED_SHELL.test(shell) && /^-l?c$/.test(flag) && more.length === 0 ? script : undefined
}

/** A line for a command that runs elsewhere than in the session's folder. */
export function otherFolder({ cwd }: EngineLaunch, folder: string | null | undefined): string | undefined {
  const path = resolve(cwd, folder ?? '')
  return realPath(path) === realPath(cwd) ? undefined : `In the folder ${path}`
}

function realPath(path: string): string {
  try {
    return realpathSync(path)
  } catch {
    return path
  }
}
