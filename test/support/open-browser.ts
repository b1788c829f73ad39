import { chromium, type Browser } from 'playwright-core'
import { needProgram } from './need-program.js'

export function openBrowser(): Promise<Browser> {
  const executablePath = needProgram('chromium')
  // No name resolves, so whatever a page tries, nothing leaves loopback.
  const offline = '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic', offline] })
}
