import { execFile } from 'node:child_process'
import { cpSync, readFileSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import { promisify } from 'node:util'
import { build } from 'vite'
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { AGENT } from '../../support/cheap-bide.js'
import { engineSandbox } from '../../support/engine-sandbox.js'
import { openBrowser } from '../../support/open-browser.js'
import { jsonLines, runBide } from '../../support/run-bide.js'
import { startDaemon, stopDaemonAfterTest } from '../../support/start-daemon.js'
import { workshop } from './workshop.js'

const NOT_FOR_RUN_TIME =
  /claude|codex|gemini|opencode|playwright|puppeteer|chromium|typescript|vite|rolldown|rollup|esbuild|\/node-gyp$/

const shop = workshop()
const gitUrl = `git+${pathToFileURL(shop.origin).href}`
let tarball: string

async function succeed(cwd: string, program: string, ...args: string[]): Promise<string> {
  const done = promisify(execFile)(program, args, { cwd })
  return (await done.catch((error) => Promise.reject(new Error(`${error.message}${error.stdout}`)))).stdout
}
const tool = (name: string): string => resolve('node_modules/.bin', name)

beforeAll(async () => {
  const clone = shop.clone('packed')
  tarball = join(clone, (await shop.npm(clone, 'pack', '--silent')).stdout.trim())
})

test('a global install from a git URL, which npm cannot do, names the way round', async () => {
  const prefix = shop.folder('global')
  await expect(shop.npm(prefix, 'install', '-g', '--prefix', prefix, gitUrl)).rejects.toThrow('npm pack URL')
})

test('publint and attw find nothing wrong with the packed file', async () => {
  expect(await succeed('.', tool('publint'), 'run', tarball, '--strict')).toContain('All good')
  expect(await succeed('.', tool('attw'), tarball, '--profile', 'esm-only')).toContain('bide/testing')
})

describe.each([
  // A later npm will run no install script that is not approved, so the native modules must load without theirs.
  { from: 'the packed file, with no install script', source: () => [tarball, '--ignore-scripts'] },
  { from: 'a git URL', source: () => [gitUrl] },
])('installed from $from', ({ from, source }) => {
  const project = shop.folder(from)
  const place = () => ({ ...engineSandbox(), program: [join(project, 'node_modules/.bin/bide')] })

  beforeAll(async () => {
    cpSync('test/release/installs/consumer', project, { recursive: true })
    writeFileSync(join(project, 'package.json'), JSON.stringify({ private: true, type: 'module' }))
    await shop.npm(project, 'install', ...source())
  })

  test('it brings no agent, browser or build tool, and does bring the NATS client', () => {
    const installed = Object.keys(
      JSON.parse(readFileSync(join(project, 'node_modules/.package-lock.json'), 'utf8')).packages,
    )
    expect(installed.filter((path) => NOT_FOR_RUN_TIME.test(path))).toEqual([])
    expect(installed).toEqual(expect.arrayContaining(['node_modules/lmdb', 'node_modules/@nats-io/transport-node']))
  })

  test('the demo plays its whole tour', async () => {
    const { code, stdout, stderr } = await runBide(place(), ['demo', '--json'])
    expect(code, stderr).toBe(0)
    const reasons = jsonLines(stdout).flatMap(({ type, reason }) => (type === 'result' ? [reason] : []))
    expect(reasons).toEqual(['finished', 'finished', 'question', 'wait_timeout', 'finished', 'finished'])
  })

  test("a run reaches its end, and its agent reaches Bide's tools", async () => {
    const here = place()
    stopDaemonAfterTest(here.data)
    const script = 'run touch built\ncall wait {"reason":"the build","minutes":1,"until":{"file":"built"}}'
    const { code, stdout, stderr } = await runBide(here, ['run', ...AGENT, script])
    expect(code, stderr).toBe(0)
    expect(stdout).toContain('built')
  })

  test('the console of `serve` shows a question', async () => {
    const here = place()
    const { url } = await startDaemon(here)
    await runBide(here, ['new', ...AGENT, '--name', 'asker', 'say Which branch should I use?'])
    const browser = await openBrowser()
    onTestFinished(() => browser.close())
    const page = await browser.newPage()
    const errors: Error[] = []
    page.on('pageerror', (error) => errors.push(error))
    await page.goto(url)
    await page.getByText('Which branch should I use?').first().waitFor({ timeout: 120_000 })
    expect(errors).toEqual([])
  })

  test('a strict project compiles against the four entries, and runs', async () => {
    await succeed(project, tool('tsc'), '-p', '.')
    expect(JSON.parse(await succeed(project, process.execPath, 'main.js'))).toEqual({
      inbox: 'question',
      kind: 'question',
      runaway: true,
      charted: true,
      simulated: 'running',
      refused: 'invalid_argument',
      connect: 'function',
    })
  })

  test.each(['detect', 'client'])('bide/%s bundles for a browser, with no Node module', async (name) => {
    const entry = join(project, `${name}.js`)
    writeFileSync(entry, `export * from 'bide/${name}'`)
    const modules: string[] = []
    await build({
      root: project,
      configFile: false,
      logLevel: 'silent',
      plugins: [{ name: 'list-modules', moduleParsed: ({ id }) => void modules.push(id) }],
      build: { write: false, lib: { entry, formats: ['es'] } },
    })
    expect(modules.some((id) => id.endsWith(`${name}/index.js`))).toBe(true)
    expect(modules.filter((id) => /node:|browser-external/.test(id))).toEqual([])
  })
})
