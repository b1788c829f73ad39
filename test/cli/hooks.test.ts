import { execFile } from 'node:child_process'
import * as fs from 'node:fs'
import { dirname, join } from 'node:path'
import { promisify } from 'node:util'
import { expect, onTestFinished, test } from 'vitest'
import { serveLocalSocket } from '../../src/io/local-socket/serve-local-socket.js'
import { engineSandbox } from '../support/engine-sandbox.js'
import { jsonLines, runBide } from '../support/run-bide.js'

function home() {
  const sandbox = engineSandbox()
  const [claude, codex] = [join(sandbox.home, '.claude/settings.json'), join(sandbox.home, '.codex/hooks.json')]
  const hooks = async (...args: string[]) => {
    const result = await runBide(sandbox, ['hooks', ...args, '--json'])
    return { ...result, rows: jsonLines(result.stdout) }
  }
  return { ...sandbox, claude, codex, hooks }
}

function save(file: string, content: string | Buffer): void {
  fs.mkdirSync(dirname(file), { recursive: true })
  fs.writeFileSync(file, content)
}

test('an install can be repeated or moved to another data folder, and its undo leaves an empty home empty', async () => {
  const { hooks, home: folder, claude, root } = home()
  expect((await hooks('install')).rows).toMatchObject([
    { changed: true },
    { problem: expect.stringContaining('trust') },
  ])
  const once = fs.readFileSync(claude, 'utf8')
  expect((await hooks('install')).rows).toMatchObject([{ changed: false }, { changed: false }])
  expect(fs.readFileSync(claude, 'utf8')).toBe(once)
  const elsewhere = ['--data', join(root, 'other')]
  expect((await hooks('status', ...elsewhere)).rows).toMatchObject([{ state: 'outdated' }, { state: 'outdated' }])
  await hooks('install', ...elsewhere)
  expect(JSON.parse(fs.readFileSync(claude, 'utf8')).hooks.Stop).toHaveLength(1)
  await hooks('uninstall')
  expect(fs.readdirSync(folder)).toEqual([])
})

test("a linked file stays a link with its mode, and a broken one is left alone while the other agent's is done", async () => {
  const { hooks, claude, codex, root } = home()
  const [real, text] = [join(root, 'dotfiles.json'), '\ufeff{\r\n\t"model": "opus"\r\n}']
  fs.writeFileSync(real, text)
  fs.chmodSync(real, 0o640)
  fs.mkdirSync(dirname(codex))
  fs.symlinkSync(real, codex)
  for (const [broken, cause] of [
    ['{\n"a": }', 'line 2'],
    ['{"hooks": {"Stop": {}}}', '"hooks.Stop" is not an array'],
    [Buffer.from('\ufeff{}', 'utf16le'), 'UTF-8'],
  ] as const) {
    save(claude, broken)
    expect(await hooks('install')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(cause),
      rows: [{ engine: 'codex' }],
    })
    expect(fs.readFileSync(claude)).toEqual(Buffer.from(broken))
  }
  expect(JSON.parse(fs.readFileSync(real, 'utf8'))).toMatchObject({ model: 'opus', hooks: { Stop: [{}] } })
  expect((await hooks('uninstall', '--engine', 'codex')).code).toBe(0)
  expect([fs.readlinkSync(codex), fs.readFileSync(real, 'utf8'), fs.statSync(real).mode & 0o777]).toEqual([
    real,
    text,
    0o640,
  ])
})

test('a file with comments gets the hooks, and the user is told that the agent will not read it', async () => {
  const { hooks, claude } = home()
  save(claude, '// mine\n{}')
  const { rows } = await hooks('install', '--engine', 'claude')
  expect(rows).toMatchObject([{ state: 'installed', problem: expect.stringContaining('comments') }])
})

test('a hook prints nothing and succeeds when Bide is down or frozen, on bad input and in a session of Bide', async () => {
  const { hooks, claude, env, root } = home()
  const dataDir = join(root, "it's $HOME")
  fs.mkdirSync(dataDir)
  await hooks('install', '--data', dataDir)
  const { command } = JSON.parse(fs.readFileSync(claude, 'utf8')).hooks.Stop[0].hooks[0]
  const run = (input: string, more = {}) => {
    const running = promisify(execFile)('/bin/sh', ['-c', command], { env: { ...env, ...more } })
    running.child.stdin?.on('error', () => {}).end(input)
    return running
  }
  const silence = { stdout: '', stderr: '' }
  expect(await run('{}')).toEqual(silence)

  const heard: unknown[] = []
  const frozen = await serveLocalSocket({ dataDir, name: 'hooks' }, (request) => new Promise(() => heard.push(request)))
  onTestFinished(() => frozen.close())
  expect(await run('not JSON')).toEqual(silence)
  expect(await run('{}', { BIDE_SESSION: 's1' })).toEqual(silence)
  expect(await run(JSON.stringify({ prompt: `${'x'.repeat(10_000_000)} Which?` }))).toEqual(silence)
  expect(heard).toEqual([
    { marker: 's1', marked: { engine: 'claude', pid: process.pid, hook: {} } },
    { engine: 'claude', pid: process.pid, hook: { prompt: expect.stringMatching(/Which\?$/) } },
  ])
})
