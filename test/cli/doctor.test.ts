import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import pinned from '../engines/package.json' with { type: 'json' }
import { cheapBide } from '../support/cheap-bide.js'
import { claudeSandbox } from '../support/claude-sandbox.js'
import { codexSandbox } from '../support/codex-sandbox.js'
import { engineSandbox, type EngineSandbox } from '../support/engine-sandbox.js'
import { jsonLines, runBide } from '../support/run-bide.js'

const versions = pinned.dependencies
const neverAsked = () => ({ say: 'The doctor must not call the model.' })

async function doctor(place: EngineSandbox) {
  const { code, stdout, stderr } = await runBide(place, ['doctor', '--json'])
  return { code, stderr, ...Object.fromEntries(jsonLines(stdout).map((finding) => [finding.name, finding])) }
}

test('with no agent, doctor and run name only what can be installed', async () => {
  const bide = cheapBide()
  const missing = { ok: false, installed: false, text: expect.stringMatching(/install/i) }
  const found = await doctor(bide)
  expect(found).toMatchObject({ code: 1, claude: missing, codex: missing, gemini: missing, opencode: missing })
  expect(found).not.toHaveProperty('acp')
  expect(found.stderr).toContain('bide demo')
  expect((await bide.run('run', 'Build it.')).stderr).toContain(
    'install one (claude, codex, gemini, opencode, qwen, copilot)',
  )
})

test('Claude Code is ready with a key, and without one is told how to log in', async () => {
  const place = await claudeSandbox(neverAsked)
  const version = versions['@anthropic-ai/claude-code']
  expect(await doctor(place)).toMatchObject({ code: 0, claude: { ok: true, loggedIn: true, version } })
  delete place.env.ANTHROPIC_API_KEY
  const claude = { ok: false, loggedIn: false, text: expect.stringContaining('claude auth login') }
  expect(await doctor(place)).toMatchObject({ code: 1, claude })
})

test('Codex is told to log in only when its provider needs a login that it lacks', async () => {
  const place = await codexSandbox(neverAsked)
  const version = versions['@openai/codex']
  expect(await doctor(place)).toMatchObject({ code: 0, codex: { ok: true, version } })

  writeFileSync(place.configFile, 'requires_openai_auth = true\n', { flag: 'a' })
  const codex = { ok: false, loggedIn: false, text: expect.stringContaining('codex login') }
  expect(await doctor(place)).toMatchObject({ code: 1, codex })

  writeFileSync(join(place.home, '.codex/auth.json'), JSON.stringify({ OPENAI_API_KEY: 'dummy-key' }))
  expect(await doctor(place)).toMatchObject({ code: 0, codex: { ok: true, loggedIn: true } })
})

test('Gemini CLI and OpenCode show their versions, and claim no login', async () => {
  const found = await doctor(engineSandbox('gemini', 'opencode'))
  const ready = (version: string) => ({ ok: true, version, text: `${version}, its login shows on first use` })
  expect(found).toMatchObject({
    gemini: ready(versions['@google/gemini-cli']),
    opencode: ready(versions['opencode-ai']),
  })
})

test.each([
  ['0.100.0', true],
  ['0.9.0', false],
])('an engine of version %s is called newer than the tested one: %s', async (version, isNewer) => {
  const place = engineSandbox()
  writeFileSync(join(place.env.PATH!, 'gemini'), `#!/bin/sh\necho ${version}\n`, { mode: 0o755 })
  const { code, gemini } = await doctor(place)
  expect([code, gemini.text.includes(`newer than the ${versions['@google/gemini-cli']}`)]).toEqual([0, isNewer])
})

test('a default engine that does not exist is not saved, and one in the file is named', async () => {
  const bide = cheapBide()
  const cure = expect.stringContaining('"cluade", which is no engine; choose from claude')
  expect(await bide.run('config', 'set', 'defaultEngine', 'cluade')).toMatchObject({ code: 2, stderr: cure })
  expect(existsSync(bide.configFile)).toBe(false)
  writeFileSync(bide.configFile, 'defaultEngine: cluade\n')
  expect(await doctor(bide)).toMatchObject({ code: 2, settings: { text: cure } })
})

test('a wrong setting and a data folder that cannot be made are each named', async () => {
  const bide = cheapBide()
  writeFileSync(bide.configFile, 'waitingPeriodMinutes: 2\n')
  mkdirSync(join(bide.root, 'other'))
  writeFileSync(join(bide.root, 'other/file'), '')
  expect(await doctor({ ...bide, data: join(bide.root, 'other/file/data') })).toMatchObject({
    code: 2,
    settings: { ok: false, text: expect.stringContaining('from 5 to 240') },
    data: { ok: false, text: expect.stringContaining('is a file') },
  })
})
