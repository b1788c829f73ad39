import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { JSON_SHAPES, SESSION_ROW } from '../../../scripts/generators/json-shapes.mjs'
import { baselineAcpCommand } from '../../support/baseline-acp-command.js'
import { codexSandbox } from '../../support/codex-sandbox.js'
import { geminiSandbox } from '../../support/gemini-sandbox.js'
import { jsonLines } from '../../support/run-bide.js'
import { stopDaemonAfterTest } from '../../support/start-daemon.js'
import { exampleShell } from './example-shell.js'
import { exampleStage, type ExampleStage } from './example-stage.js'
import { type Example, scriptOf, written } from './read-manual.js'
import { readShell } from './read-shell.js'

/** The shell examples that are only parsed, and why. Each of these commands has tests of its own. */
const ONLY_PARSED = {
  'is run by the installs’ test': /bide demo|^npm (?:start|install|pack)/,
  'is a test or a benchmark': /^(?:\w+=\S+ )*np[mx] /,
  'needs a fleet': /^nats-server|bide new --on/,
  'does not end by itself, or needs a terminal': /bide (?:serve|log -f|takeover|top)/,
  'waits for a button to be pressed on a phone': /bide channel add/,
}
const NEEDS_AN_AGENT = /bide (?:doctor|handoff|(?:run|new) --engine (?!acp))/
const ENDS_THE_DAEMON = /bide daemon (?:stop|restart)/

/** Each line that can be run, once. */
const lines = written('sh', 'console')
  .flatMap((example) => readShell(scriptOf(example)).map((line) => ({ ...line, example })))
  .filter(({ text }) => !Object.values(ONLY_PARSED).some((pattern) => pattern.test(text)))
  .filter(({ text }, index, all) => all.findIndex((other) => other.text === text) === index)

test(
  'each shell example runs, and those of the reference print the JSON that it gives',
  { timeout: 600_000 },
  async () => {
    const stage = await exampleStage()
    const rank = (text: string): number => (ENDS_THE_DAEMON.test(text) ? (text.includes('restart') ? 1 : 2) : 0)
    const inOrder = lines.filter(({ text }) => !NEEDS_AN_AGENT.test(text)).sort((a, b) => rank(a.text) - rank(b.text))
    expect(inOrder).not.toEqual([])
    for (const { example, text, commands } of inOrder)
      await runLine(stage, example, text, commands.find(([program]) => program === 'bide')?.slice(1) ?? [])
  },
)

test.each([
  ['codex', codexSandbox],
  ['gemini', geminiSandbox],
])('each example for %s runs on the real CLI', async (engine, sandboxOf) => {
  const sandbox = await sandboxOf(() => ({ say: 'It is fixed.' }))
  const shell = exampleShell({ ...sandbox, env: { ...sandbox.env, BIDE_DATA: sandbox.data } })
  stopDaemonAfterTest(sandbox.data)
  writeFileSync(join(sandbox.cwd, 'task.md'), 'Fix it.\n')
  const engineOf = (text: string): string => /--engine (\w+)/.exec(text)?.[1] ?? 'codex'
  const forAgents = lines.filter(({ text }) => NEEDS_AN_AGENT.test(text))
  expect(new Set(forAgents.map(({ text }) => engineOf(text)))).toEqual(new Set(['codex', 'gemini']))
  const own = forAgents.filter(({ text }) => engineOf(text) === engine)
  if (own.some(({ text }) => text.includes('handoff')))
    await shell(
      `bide new --name fix-login --engine acp --command '${baselineAcpCommand().join(' ')}' 'say It is begun.'`,
    )
  for (const { text } of own) expect(await shell(text), text).toMatchObject({ code: 0 })
  const finished = own.filter(({ text }) => /--engine|handoff/.test(text)).map(() => 'It is fixed.')
  const inbox = async () => jsonLines((await shell('bide inbox --json')).stdout).map(({ text }) => text)
  await expect.poll(inbox, { timeout: 60_000, interval: 250 }).toEqual(finished)
})

async function runLine(stage: ExampleStage, { page, place }: Example, text: string, args: string[]): Promise<void> {
  const line = await stage.prepare(text, args)
  const asJson = page === 'docs/commands.md' && !args.includes('--help') && !args.includes('--markdown')
  const { code, stdout, stderr } = await stage.shell(line, asJson ? '--json' : '')
  expect.soft(code, `${place}: ${text}\n${stderr}`).toBe(0)
  if (!asJson) return
  const shape: string = JSON_SHAPES[args[0]]
  const common = shape.includes('session row') ? Object.keys(SESSION_ROW).filter((name) => name !== 'host') : []
  const forms = [...shape.matchAll(/`\{(.*?)\}`/g)].map(([, names = '']) => names.split(', '))
  const namesAType = /`[A-Z]\w+`|`type`/.test(shape)
  for (const value of jsonLines(stdout)) {
    const has = (names: string[]): boolean => names.every((name) => name in value)
    const fits = has(common) && (forms.length === 0 || namesAType || forms.some(has))
    expect.soft(fits, `${text} printed ${JSON.stringify(value)}, but the page says: ${shape}`).toBe(true)
  }
}
