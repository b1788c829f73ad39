import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Ajv } from 'ajv'
import { expect, test } from 'vitest'
import { parse as parseYaml } from 'yaml'
import { simulate } from '../../../dist/testing/index.js'
import { readBatchFile } from '../../../src/cli/tasks/batch-file.js'
import { parseToolCall } from '../../../src/features/agent-tools/parse-tool-call.js'
import { loadSettings } from '../../../src/io/settings/load-settings.js'
import { engineSandbox } from '../../support/engine-sandbox.js'
import { checkCommand } from './check-command.js'
import { exampleStage } from './example-stage.js'
import { type Example, examples, scriptOf, written } from './read-manual.js'
import { readShell } from './read-shell.js'

const ajv = new Ajv({ strict: false, validateFormats: false })
ajv.addSchema(JSON.parse(readFileSync('docs/bridge.schema.json', 'utf8')), 'bridge')

function expectType(name: string, value: unknown): void {
  expect(ajv.validate(`bridge#/definitions/${name}`, value), ajv.errorsText()).toBe(true)
}

async function checkScript(script: string): Promise<void> {
  const commands = readShell(script).flatMap((line) => line.commands)
  expect(commands).not.toEqual([])
  for (const words of commands) await checkCommand(words)
}

/** How an example is checked without a daemon, by its language. */
const CHECKS: Record<string, (example: Example) => unknown> = {
  sh: (example) => checkScript(scriptOf(example)),
  console: (example) => checkScript(scriptOf(example)),
  json({ page, heading, code }) {
    if (page === 'docs/agent-tools.md') return parseToolCall(heading, JSON.parse(code))
    expectType('Notification', JSON.parse(code))
  },
  text({ code }) {
    for (const line of code.trim().split('\n')) {
      expect(line).toMatch(/^[→←] /)
      expectType(line.startsWith('→') ? 'ClientMessage' : 'ServerMessage', JSON.parse(line.slice(2)))
    }
  },
  async yaml({ code }) {
    if (code.startsWith('- prompt:')) {
      const batch = join(engineSandbox().home, 'night.yaml')
      writeFileSync(batch, code)
      return expect((await readBatchFile(batch, { dataDir: '.', passedOn: [] })).tasks).not.toEqual([])
    }
    if (code.startsWith('- ')) return expect(await simulate(parseYaml(code))).not.toEqual([])
    const file = join(engineSandbox().home, 'config.yaml')
    writeFileSync(file, code)
    expect(loadSettings({ env: { BIDE_CONFIG: file } }).stored).toEqual(parseYaml(code))
  },
}

test.each([
  ['bide.service', /^ExecStart=(.*)/m],
  ['local.bide.plist', /<array>(.*)<\/array>/s],
])('examples/%s starts a real command', async (file, command) => {
  const [, line] = command.exec(readFileSync(join('examples', file), 'utf8'))
  await checkScript(line.replace(/<.*?>|\n/g, ' '))
})

test.each(examples.filter(({ language }) => language !== 'js'))('$place fits the real definitions', async (example) => {
  const check = CHECKS[example.language]
  if (!check) throw new Error(`Nothing checks an example in "${example.language}".`)
  await check(example)
})

test('each program runs, and prints what its comments say', async () => {
  const stage = await exampleStage()
  for (const { place, code } of written('js')) {
    stage.write('example.mjs', code)
    const { code: exitCode, stdout, stderr } = await stage.shell(`node example.mjs '${stage.url}'`)
    expect.soft({ exitCode, stderr }, place).toEqual({ exitCode: 0, stderr: '' })
    const printed = stdout.replace(/\s+/g, ' ')
    expect.soft(printed.trim(), place).not.toBe('')
    for (const [, said] of code.matchAll(/^console\.log\(.*\)\s\/\/ (.*)/gm))
      expect.soft(printed, place).toContain(said)
  }
})
