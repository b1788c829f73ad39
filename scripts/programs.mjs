import { spawnSync } from 'node:child_process'
import { statSync } from 'node:fs'
import { createRequire } from 'node:module'
import { homedir } from 'node:os'
import { delimiter, join } from 'node:path'
import { fileURLToPath } from 'node:url'

/**
 * The programs that tests use for real, and that Node does not bring. `apt` is the Debian package and `conda` that
 * of conda-forge, which `.ci/run` installs; `or` is another way to get it; `alias` lists its other names. NAME_PATH, as in CHROMIUM_PATH, names a copy.
 */
const PROGRAMS = {
  actionlint: { conda: 'actionlint', or: 'brew install actionlint' },
  caddy: { conda: 'caddy', or: 'brew install caddy' },
  chromium: {
    apt: 'chromium',
    or: 'npx playwright-core install --with-deps chromium',
    alias: ['chromium-browser', 'google-chrome', 'google-chrome-stable', 'Google Chrome'],
    downloaded: playwrightsChromium,
  },
  gh: { apt: 'gh', or: 'brew install gh' },
  'nats-server': { apt: 'nats-server', or: 'brew install nats-server' },
  ntfy: { conda: 'ntfy' },
  tmux: { apt: 'tmux', or: 'brew install tmux' },
  zsh: { apt: 'zsh' },
  fish: { apt: 'fish', or: 'brew install fish' },
  pdftotext: { apt: 'poppler-utils', or: 'brew install poppler' },
  openssl: { apt: 'openssl' },
  make: { apt: 'make' },
  vi: { apt: 'vim-tiny' },
}

/** Where `.ci/run` puts the packages of conda-forge. */
const CONDA_PREFIX = join(homedir(), '.cache/bide-test-programs')

/** Debian puts servers in a folder that is on root's PATH alone, and macOS has Chrome on nobody's. */
const OFF_PATH = ['/usr/sbin', '/Applications/Google Chrome.app/Contents/MacOS', join(CONDA_PREFIX, 'bin')]

const variableOf = (name) => `${name.toUpperCase().replaceAll('-', '_')}_PATH`
const isFile = (path) => statSync(path, { throwIfNoEntry: false })?.isFile()

/** The path of one of the programs, if this machine has it. */
export function locate(name) {
  const { env } = process
  const named = env[variableOf(name)]
  if (named && !isFile(named))
    throw new Error(`${variableOf(name)} is ${named}, which is no file. Correct it or unset it.`)
  const folders = [...(env.PATH ?? '').split(delimiter).filter(Boolean), ...OFF_PATH]
  const names = [name, ...(PROGRAMS[name].alias ?? [])]
  const installed = folders.flatMap((folder) => names.map((each) => join(folder, each))).find(isFile)
  return named || installed || PROGRAMS[name].downloaded?.()
}

/** One command for them all, since it makes the folder afresh. */
function condaInstall() {
  const packages = Object.values(PROGRAMS).flatMap(({ conda }) => conda ?? [])
  return `micromamba create -y -q -p '${CONDA_PREFIX}' -c conda-forge --override-channels ${packages.join(' ')}`
}

export function howToGet(name) {
  const { apt, conda, or } = PROGRAMS[name]
  const commands = [apt && `apt install ${apt}`, conda && condaInstall(), or]
    .filter(Boolean)
    .map((command) => `\`${command}\``)
  return `${name} is not on the PATH. Install it (${commands.join(' or ')}), or set ${variableOf(name)}.`
}

/** The download brings no system libraries, so it counts only if it starts. */
function playwrightsChromium() {
  try {
    const path = createRequire(import.meta.url)('playwright-core').chromium.executablePath()
    return spawnSync(path, ['--version']).status === 0 ? path : undefined
  } catch {
    // `.ci/run` asks before any package is installed.
    return undefined
  }
}

// Run by itself, it prints the Debian packages that this machine lacks, or with `conda` the command for the rest.
if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const lacking = Object.entries(PROGRAMS).flatMap(([name, row]) => (locate(name) ? [] : row))
  if (process.argv[2] !== 'conda') console.log(lacking.flatMap(({ apt }) => apt ?? []).join('\n'))
  else if (lacking.some(({ conda }) => conda)) console.log(condaInstall())
}
