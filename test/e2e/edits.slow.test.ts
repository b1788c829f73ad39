import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { diffOf } from '../../src/ui-bridge/client/diff-of.js'
import { codexSandbox } from '../support/codex-sandbox.js'
import { type Action, inOrder, type Script } from '../support/model-mock.js'
import { opencodeSandbox } from '../support/opencode-sandbox.js'
import { realEngines, slowEngines } from '../support/real-engines.js'
import { runBide } from '../support/run-bide.js'
import { serveEngine } from '../support/serve-engine.js'
import { useConsole, visit } from '../support/use-console.js'

const [old, text] = ['retries = 1', 'retries = 3 \x1b[8m']
const SHOWN = [`-${old}`, '+retries = 3 \\u{1b}[8m']
const patch = (...lines: string[]): Action => ({
  shell: ["apply_patch <<'END'", '*** Begin Patch', ...lines, '*** End Patch', 'END'].join('\n'),
})

/** How each agent changes a line of one file, and makes another. */
const EDITS: Record<string, (file: string, made: string) => Action[]> = {
  claude: (file_path, made) => [
    { tool: 'Read', input: { file_path } },
    { tool: 'Edit', input: { file_path, old_string: old, new_string: text } },
    { tool: 'Write', input: { file_path: made, content: 'new\n' } },
  ],
  codex: (file, made) => [
    patch(`*** Update File: ${file}`, '@@', `-${old}`, `+${text}`),
    patch(`*** Add File: ${made}`, '+new'),
  ],
  gemini: (file_path, made) => [
    { tool: 'replace', input: { file_path, old_string: old, new_string: text, instruction: 'Retry more.' } },
    { tool: 'write_file', input: { file_path: made, content: 'new\n' } },
  ],
  opencode: (filePath, made) => [
    { tool: 'read', input: { filePath } },
    { tool: 'edit', input: { filePath, oldString: old, newString: text } },
    { tool: 'write', input: { filePath: made, content: 'new\n' } },
  ],
  qwen: (file_path, made) => [
    { tool: 'read_file', input: { file_path } },
    { tool: 'edit', input: { file_path, old_string: old, new_string: text } },
    { tool: 'write_file', input: { file_path: made, content: 'new\n' } },
  ],
  copilot: (path, made) => [
    { tool: 'edit', input: { path, old_str: old, new_str: text } },
    { tool: 'create', input: { path: made, file_text: 'new\n' } },
  ],
}

const ASKS_TO_EDIT = {
  ...Object.fromEntries([...realEngines, ...slowEngines].map(({ name, sandbox }) => [name, sandbox])),
  codex: (script: Script) => codexSandbox(script, 'model = "plain"'),
  opencode: (script: Script) => opencodeSandbox(script, { permission: { edit: 'ask' } }),
}

const changesOf = (subject) => diffOf(subject).flatMap(({ kind, text }) => (/added|removed/.test(kind) ? text : []))

async function edit(engine: string, sandboxOf = ASKS_TO_EDIT[engine]) {
  const sandbox = await sandboxOf((call) => script(call))
  const file = join(sandbox.cwd, 'app.conf')
  writeFileSync(file, `host = a\nport = 80\n${old}\nlog = on\n`)
  const script: Script = inOrder(...EDITS[engine]!(file, join(sandbox.cwd, 'made.txt')), { say: 'Edited.' })
  const { bide, create } = await serveEngine(engine, sandbox)
  const agent = await create({ prompt: 'Retry more.' })
  const asks = (lines: string[]) => agent.until(({ requests }) => expect(changesOf(requests[0] ?? {})).toEqual(lines))
  const finish = async () => {
    await agent.until(({ inbox }) => expect(inbox?.text).toMatch(/Edited\.$/))
    expect((await agent.rows()).filter(({ diff }) => diff).map(changesOf)).toEqual([SHOWN, ['+new']])
    expect(readFileSync(file, 'utf8')).toContain(text)
  }
  return { sandbox, agent, asks, finish, approve: () => bide.approve({ session: agent.session }) }
}

test.for(Object.keys(EDITS))("%s's edits are diffs, in its requests and in its transcript", async (engine) => {
  const { asks, approve, finish } = await edit(engine)
  expect((await asks(SHOWN)).inbox?.text).toContain('\n port = 80\n')
  await approve()
  await asks(['+new'])
  await approve()
  await finish()
})

test('so are the edits that OpenCode makes unasked', async () => (await edit('opencode', opencodeSandbox)).finish())

const openConsole = useConsole()

test('the console and the terminal draw an edit as a diff', async () => {
  const { sandbox, agent, asks, approve, finish } = await edit('claude')
  const printed = async (...args: string[]) => (await runBide(sandbox, args)).stdout.replace(/^ +/gm, '')
  await asks(SHOWN)
  expect(await printed('inbox')).toContain(SHOWN.join('\n'))
  const page = await openConsole(JSON.parse(await printed('open', '--json')).url)
  const drawn = async (within: string) => {
    const lines = page.locator(within).locator('.diff-added, .diff-removed')
    await lines.first().waitFor()
    return (await lines.allTextContents()).map((line) => line.trimEnd())
  }
  expect(await drawn('.is-open')).toEqual(SHOWN)
  await approve()
  await asks(['+new'])
  await approve()
  await finish()
  await visit(page, `session/${agent.session}`)
  await page.getByText('Edit +1 −1').click()
  expect(await drawn('details[open]')).toEqual(SHOWN)
  expect((await printed('log', agent.session)).split(SHOWN.join('\n'))).toHaveLength(3)
})
