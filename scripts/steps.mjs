import { spawnSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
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

const lockHashOf = (folder) =>
  createHash('sha256')
    .update(readFileSync(join(folder, 'package-lock.json')))
    .digest('hex')
const stampOf = (folder) => join(folder, 'node_modules', '.installed-from')
const isMarked = (folder) => existsSync(stampOf(folder)) && readFileSync(stampOf(folder), 'utf8') === lockHashOf(folder)

/** Notes that a folder's packages are those of its lock file. */
export function markInstalled(folder) {
  if (!isMarked(folder)) writeFileSync(stampOf(folder), lockHashOf(folder))
}

/** An outer `npm install -g .` or `npm pack --dry-run` hands its flags down in variables, so they are overruled. */
const LOCAL_INSTALL = ['--global=false', '--location=project', '--dry-run=false', '--include=dev', '--include=optional']

/** Installs a folder's packages, unless they were installed from the lock file as it stands. */
export function install(folder, command = ['ci', '--ignore-scripts']) {
  if (isMarked(folder) && hasEveryPackage(folder)) return
  console.error(`Installing the packages of ${folder}`)
  const quiet = ['--no-audit', '--no-fund', '--loglevel=error']
  step('npm', [...command, '--prefix', folder, ...LOCAL_INSTALL, ...quiet], { cwd: folder })
  markInstalled(folder)
}

export function hasEveryPackage(folder) {
  const { dependencies, devDependencies } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'))
  const names = Object.keys({ ...dependencies, ...devDependencies })
  return names.every((name) => existsSync(join(folder, 'node_modules', name)))
}

/** Builds, unless the build's last output is newer than all that goes into it. */
export function buildIfStale() {
  const changedMs = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0
  const inside = (folder) => readdirSync(join(root, folder), { recursive: true }).map((file) => join(folder, file))
  const inputs = ['src', 'inspector', 'scripts'].flatMap((folder) => [folder, ...inside(folder)])
  const builtMs = changedMs('dist/console/index.html')
  if ([...inputs, 'tsconfig.json', 'node_modules/.installed-from'].every((path) => changedMs(path) < builtMs)) return
  console.error('Building Bide')
  step(process.execPath, ['scripts/build.mjs'])
}
