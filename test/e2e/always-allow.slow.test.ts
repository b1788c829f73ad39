import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { AGENT, cheapBide } from '../support/cheap-bide.js'
import { claudeSandbox } from '../support/claude-sandbox.js'
import { eventually } from '../support/eventually.js'
import { inOrder } from '../support/model-mock.js'
import { HAS_TERMINAL, onTerminal } from '../support/on-terminal.js'
import { realEngines } from '../support/real-engines.js'
import { jsonLines, runBide } from '../support/run-bide.js'
import { scriptedSite } from '../support/scripted-site.js'
import { serveEngine } from '../support/serve-engine.js'
import { topInTmux } from '../support/top-in-tmux.js'
import { button, PATIENCE, seriousFindings, useConsole, visit } from '../support/use-console.js'

const open = useConsole()
const TEST = 'sh test.sh'
const addTest = (cwd: string) => writeFileSync(join(cwd, 'test.sh'), 'printf . >> runs\n')
const runsIn = (cwd: string) => readFileSync(join(cwd, 'runs'), 'utf8').length

test.for(realEngines)('$name runs an allowed command unasked, after a kill, but no more than it', async (engine) => {
  const commands = [TEST, TEST, `${TEST}; touch x`, `${TEST} $(touch x)`]
  // Some engines end their turn at a denial, so each message asks for one command.
  const sandbox = await engine.askingSandbox(({ news }) => {
    const step = /Step (\d)/.exec(news)?.[1]
    return step ? engine.guarded(commands[Number(step)]!) : { say: 'It is done.' }
  })
  addTest(sandbox.cwd)
  const served = await serveEngine(engine.name, sandbox)
  const { session, until, rows } = await served.create({ name: 'one', prompt: 'Step 0' })
  const isOver = () => until((view) => expect([view.status, view.requests]).toEqual(['surfaced', []]))
  const asksAt = async (step: number) => {
    await served.bide.send({ session, text: `Step ${step}` })
    await until(({ requests }) => expect(requests[0]?.text).toContain(commands[step]))
    await served.bide.deny({ session })
    await isOver()
  }
  const { inbox } = await until(({ inbox }) => expect(inbox?.reason).toBe('permission'))
  const hint = `approve --always one --seen ${inbox!.key}`
  expect((await runBide(sandbox, ['inbox'])).stdout).toContain(hint)
  expect(await runBide(sandbox, hint.split(' '))).toMatchObject({
    code: 0,
    stderr: expect.stringContaining(`Always allowed in session one: ${TEST}`),
  })
  await isOver()

  await served.restart()
  await served.bide.send({ session, text: 'Step 1' })
  await isOver()
  const [{ id }] = jsonLines<{ id: string }>((await runBide(sandbox, ['rules', '--json'])).stdout)
  expect((await rows()).filter(({ kind }) => kind === 'answer')).toMatchObject([{ by: 'user' }, { rule: id }])
  expect((await runBide(sandbox, ['log', 'one'])).stdout).toContain(`Allowed by the rule ${id}`)
  await asksAt(2)
  // Gemini CLI refuses a substitution by itself.
  if (engine.name !== 'gemini') await asksAt(3)
  expect(await runBide(sandbox, ['rules', 'revoke', id])).toMatchObject({ code: 0 })
  await asksAt(1)
  expect([runsIn(sandbox.cwd), existsSync(join(sandbox.cwd, 'x'))]).toEqual([2, false])
})

test("a tool's rule in Claude Code stops at the folder's edge, and a flagged command gets none", async () => {
  const writes = (file: string) => ({ tool: 'Write', input: { file_path: join(sandbox.cwd, file), content: 'Hello.' } })
  const flagged = { shell: 'read -r d < no-such-file && rm -rf "$d"/*' }
  let step = 0
  const sandbox = await claudeSandbox(
    () => [writes('a'), writes('b'), writes('../c'), flagged][step++] ?? { say: 'It is done.' },
  )
  const served = await serveEngine('claude', sandbox)
  const { session, until } = await served.create({ prompt: 'Write them.' })
  await until(({ requests }) => expect(requests).toHaveLength(1))
  expect(await served.bide.alwaysAllow({ session })).toMatchObject({ kind: 'tool', text: 'Write' })
  for (const text of ['/c\n', 'Warning:']) {
    await until(({ requests }) => expect(requests[0]?.text).toContain(text))
    const refused = await runBide(sandbox, ['approve', session, '--always'])
    expect([refused.code === 0, refused.stderr]).toEqual([false, expect.stringContaining('No rule may answer')])
    await served.bide.deny({ session })
  }
  expect(['a', 'b', '../c'].map((file) => existsSync(join(sandbox.cwd, file)))).toEqual([true, true, false])
})

test.runIf(HAS_TERMINAL)("bide run's prompt makes a rule, and a later run with no terminal uses it", async () => {
  const done = { say: 'It is done.' }
  const sandbox = await claudeSandbox(inOrder({ shell: `${TEST} a` }, done, { shell: `${TEST} b` }, done))
  addTest(sandbox.cwd)
  const terminal = onTerminal(sandbox, ['run', '--engine', 'claude', '--name', 'one', 'Test it.'])
  for (const [at, line] of ['always --prefix make', `always repo --prefix ${TEST}`].entries()) {
    await eventually(() => expect(terminal.screen().split('Allow it?').length).toBeGreaterThan(at + 1))
    terminal.type(`${line}\r`)
    await eventually(() => expect(terminal.screen()).toMatch(at ? /Always allowed in \// : /would not allow/))
  }
  expect(await terminal.exitCode).toBe(0)
  const again = await runBide(sandbox, ['run', '--resume', 'one', 'Again.'])
  expect([again.code, again.stderr, runsIn(sandbox.cwd)]).toEqual([0, expect.stringContaining('by the rule'), 2])
})

test('top offers both rules in its menu, and says which it made', async () => {
  const bide = cheapBide()
  addTest(bide.cwd)
  const top = await topInTmux(bide)
  await bide.json('new', ...AGENT, '--name', 'one', `ask ${TEST}\nask ${TEST}\nsay It is tested.`)
  await top.read(TEST, 'A')
  top.press('.')
  await top.shows(/this command in the session[^]*this command in the repository/)
  top.press('Down', 'Enter')
  await top.shows(`From now on this allows ${TEST}`)
  top.press('1', 'Enter')
  await top.shows(`Always allowed in session one: ${TEST}`)
  await top.shows(/one +finished/)
  expect(runsIn(bide.cwd)).toBe(2)
})

test('the console makes a rule only of what was read, shows its use, and revokes it', async () => {
  const site = await scriptedSite()
  const agent = await site.start('fix-login')
  const asks = (command: string) =>
    agent.emit({
      type: 'request.opened',
      request: { id: command, kind: 'permission', tool: 'Bash', text: command, asksFor: { command } },
    })
  await asks('make one')
  await asks('npm test -- login')
  const page = await open(site.url, { viewport: { width: 1366, height: 657 } })
  const dialog = page.getByRole('dialog', { name: 'Always allow' })
  await button(page, 'Always allow…').click()
  await dialog.getByText('make one').waitFor()
  // From here no time passes, so the next request cannot have been read.
  await page.evaluate('window.now = performance.now(); performance.now = () => now; undefined')
  await site.supervisor.deny({ session: 'fix-login' })
  await dialog.waitFor({ state: 'detached' })
  await button(page, 'Always allow…').click({ force: true })
  await page.getByText('already answered').waitFor()
  expect(await dialog.count()).toBe(0)

  await page.evaluate('delete performance.now')
  await button(page, 'Always allow…').click()
  const make = async (prefix: string) => {
    await dialog.getByLabel('starts with').fill(prefix)
    await button(page, 'Approve and make the rule').click()
  }
  await dialog.getByLabel('Where').selectOption('In this repository')
  await make('npm publish')
  await dialog.getByText('would not allow this request').waitFor()
  expect(await seriousFindings(page, {})).toEqual([])
  await make('npm test')
  await dialog.waitFor({ state: 'detached' })
  expect(await site.supervisor.rules()).toMatchObject([{ kind: 'prefix', text: 'npm test', scope: 'repository' }])
  await asks('npm test -- signup')
  await visit(page, `session/${agent.sessionId}`)
  await page.getByText('Allowed by the rule').waitFor()
  await visit(page, 'settings')
  await button(page, 'Revoke commands that start with npm test').click()
  await expect.poll(() => site.supervisor.rules(), PATIENCE).toEqual([])
})
