import { delimiter, join } from 'node:path'
import { existsSync } from 'node:fs'
import { chromium, type Browser } from 'playwright-core'

const PROGRAMS = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable']
const MAC_CHROME = '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome'

/** Starts the machine's Chromium. With none, the tests fail and say how to get one; they are never skipped. */
export function openBrowser(): Promise<Browser> {
  const named = process.env.CHROMIUM_PATH
  const onPath = (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => PROGRAMS.map((name) => join(folder, name)))
  const executablePath = (named ? [named] : [...onPath, MAC_CHROME, chromium.executablePath()]).find(existsSync)
  if (!executablePath) {
    throw new Error(
      `The console's tests need Chromium, and none is ${named ? `at ${named}` : 'on the PATH'}. Install it ` +
        '(`apt install chromium`, or `npx playwright-core install chromium`), or set CHROMIUM_PATH to a Chrome of yours.',
    )
  }
  // No name resolves, so whatever a page tries, nothing leaves loopback.
  const offline = '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic', offline] })
}
