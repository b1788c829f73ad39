import { existsSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { findProgram } from '../../../src/io/files.js'
import { AGENT } from '../../support/cheap-bide.js'
import { engineSandbox } from '../../support/engine-sandbox.js'
import { processesOf } from '../../support/processes-of.js'
import { runBide, startBide } from '../../support/run-bide.js'
import { stopDaemonAfterTest } from '../../support/start-daemon.js'
import { workshop } from './workshop.js'

const shop = workshop()

/** `npm start`, typed in a folder that is not the clone. Only one that installs gets the developer's environment. */
function npmStart(clone: string, { installs = false } = {}) {
  const sandbox = engineSandbox()
  stopDaemonAfterTest(sandbox.data)
  const quiet = { BIDE_CONFIG: join(sandbox.home, 'config.yaml'), BIDE_DESKTOP_NOTIFICATIONS_ENABLED: 'off' }
  const env = { ...(installs ? shop.env : sandbox.env), ...quiet, npm_config_update_notifier: 'false' }
  const npm = findProgram('npm', { PATH: process.env.PATH ?? '' }) ?? 'npm'
  return { ...sandbox, env, program: [npm, '--prefix', clone, 'start', '--silent', '--'] }
}

async function installGlobally(clone: string, name: string): Promise<void> {
  const prefix = shop.folder(name)
  await shop.npm(clone, 'install', '-g', '.', '--prefix', prefix)
  const place = { ...engineSandbox(), program: [join(prefix, 'bin/bide')] }
  stopDaemonAfterTest(place.data)
  expect(await runBide(place, ['run', ...AGENT, 'say It works.'])).toMatchObject({ code: 0, stdout: 'It works.\n' })
}

describe('in a fresh clone', () => {
  const clone = shop.clone('fresh')

  test("`npm start -- run` sets itself up, works where it was typed, and keeps stdout for Bide's reply", async () => {
    const place = npmStart(clone, { installs: true })
    const result = await runBide(place, ['run', ...AGENT, 'run env > seen\nsay It is built.'])
    expect(result, result.stderr).toMatchObject({ code: 0, stdout: 'It is built.\n' })
    expect(readFileSync(join(place.cwd, 'seen'), 'utf8')).not.toContain(clone)
  })

  test('a second start sets nothing up, and passes the exit code on', async () => {
    const result = await runBide(npmStart(clone), ['run', ...AGENT, 'say Which branch should I use?'])
    expect(result, result.stderr).toMatchObject({ code: 3, stdout: 'Which branch should I use?\n' })
    expect(result.stderr).not.toMatch(/Installing|Building/)
  })

  test.each([
    ['SIGINT', 130],
    ['SIGTERM', 143],
  ] as const)('%s to npm ends the run and its command', async (signal, code) => {
    const place = npmStart(clone)
    const running = startBide(place, ['run', ...AGENT, `run tail -f ${place.root}/bin/sh`])
    await running.printed(/tool .*tail -f/)
    running.child.kill(signal)
    expect((await running.done).code).toBe(code)
    await expect.poll(() => processesOf(place), { timeout: 60_000 }).toEqual([])
  })

  test('`npm start` alone serves the console', async () => {
    const running = startBide(npmStart(clone), [])
    const page = await fetch(await running.printed(/^http:/))
    expect(await page.text()).toContain('<script')
    running.child.kill('SIGINT')
    expect((await running.done).code).toBe(0)
  })

  test('`npm install -g .` works as the very first command', async () => {
    for (const made of ['node_modules', 'dist']) rmSync(join(clone, made), { recursive: true })
    await installGlobally(clone, 'first')
  })
})

test('after a plain `npm install`, the lock is as it was, `npm start` sets nothing up, and `npm install -g .` works', async () => {
  const clone = shop.clone('installed')
  await shop.npm(clone, 'install')
  expect(existsSync(join(clone, 'dist/console/index.html'))).toBe(true)
  expect(readFileSync(join(clone, 'package-lock.json'), 'utf8')).toBe(readFileSync('package-lock.json', 'utf8'))
  expect(await runBide(npmStart(clone), ['--version'])).toMatchObject({ code: 0, stderr: '' })
  await installGlobally(clone, 'second')
})
