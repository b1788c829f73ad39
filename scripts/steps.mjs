import { spawnSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

export const root = fileURLToPath(new URL('..', import.meta.url))

/** Runs one step and ends the script if it fails. Set-up writes to stderr, so that stdout is Bide's own. */
export function step(program, args, { cwd = root, stdout = 2 } = {}) {
  const { status, error } = spawnSync(program, args, { cwd, stdio: ['ignore', stdout, 2] })
  if (error) console.error(`Could not run ${program}: ${error.message}. Run \`npm install\`, then try again.`)
  if (status !== 0) process.exit(status ?? 1)
}

export function tool(name, args, options) {
  step(join(root, 'node_modules', '.bin', name), args, options)
}

/** Installs a folder's packages, unless they were installed from the lock file as it stands. */
export function install(folder, flags = ['--ignore-scripts']) {
  const lock = readFileSync(join(folder, 'package-lock.json'))
  const wanted = createHash('sha256').update(lock).digest('hex')
  const stamp = join(folder, 'node_modules', '.installed-from')
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === wanted) return
  step('npm', ['ci', '--include=dev', '--no-audit', '--no-fund', '--loglevel=error', ...flags], { cwd: folder })
  writeFileSync(stamp, wanted)
}
