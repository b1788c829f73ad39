import type { Argument } from './argument.js'
import { resolvePath } from './resolve-path.js'

/** Down to this depth even a walk from `/` is over in moments. */
const MAX_SHALLOW_DEPTH = 3
const SYSTEM_FOLDER = /^\/(usr|var|opt|mnt|proc|root|home|Users)?$/
const USER_HOME = /^((\/mnt|\/cygdrive)?\/[a-zA-Z])?\/(home|Users)(\/[^/]+)?$/
const DRIVE_ROOT = /^((\/mnt|\/cygdrive)?\/[a-zA-Z]|\/Volumes(\/[^/]+)?)$/

/** Whether a recursive walk from these roots (none means the working folder) covers much of the machine. */
export function walksWideRoot(roots: readonly Argument[], cwd: string | undefined, depth: number | undefined): boolean {
  if (depth !== undefined && depth <= MAX_SHALLOW_DEPTH) return false
  // `/*` is everything in `/`.
  const paths = roots.map(({ value, manyNames }) => (manyNames ? value.replace(/(^|\/)\*\/?$/, '$1.') : value))
  return (paths.length > 0 ? paths : ['.']).some((path) => {
    const folder = /[$`]/.test(path) && !/^\/(home|Users)\//.test(path) ? undefined : resolvePath(cwd, path)
    return folder !== undefined && [SYSTEM_FOLDER, USER_HOME, DRIVE_ROOT].some((wide) => wide.test(folder))
  })
}
