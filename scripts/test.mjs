import { spawnSync } from 'node:child_process'
import { join } from 'node:path'
import { locate } from './programs.mjs'
import { buildIfStale, install, root, step, tool } from './steps.mjs'

/** Bounds a download that a firewall neither serves nor refuses. */
const DOWNLOAD_TIMEOUT_MS = 120_000

/** A failure stops nothing here: the tests that need the browser say that it is missing. */
function getBrowser() {
  if (locate('chromium')) return
  console.error("Downloading Chromium for the console's tests")
  const playwright = join(root, 'node_modules/.bin/playwright-core')
  spawnSync(playwright, ['install', '--no-shell', 'chromium'], { stdio: 'ignore', timeout: DOWNLOAD_TIMEOUT_MS })
  if (!locate('chromium')) console.error('Chromium could not be downloaded, or does not start on this machine.')
}

function getEnginesAndBrowser() {
  // `npm ci` refuses a lock file that lacks another platform's build of an agent.
  install(join(root, 'test/engines'), ['install', '--no-save'])
  getBrowser()
}

const runTests = (project, filters) => tool('vitest', ['run', '--project', project, ...filters], { stdout: 1 })
const args = process.argv.slice(2)

install(root)
if (args[0] === '--quick') {
  runTests('quick', args.slice(1))
} else if (args[0] === '--slow') {
  getEnginesAndBrowser()
  install(join(root, 'test/engines/slow'), ['install', '--no-save'])
  buildIfStale()
  runTests('slow', args.slice(1))
} else {
  getEnginesAndBrowser()
  for (const script of ['build', 'lint', 'typecheck']) step('npm', ['run', '--silent', script])
  runTests('!slow', args)
}
