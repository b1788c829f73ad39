import type { Page } from 'playwright-core'
import { expect, test } from 'vitest'
import type { ScriptedAgent } from '../../src/testing/index.js'
import { type ScriptedSite, scriptedSite } from '../support/scripted-site.js'
import { button, PATIENCE, useConsole, visit } from '../support/use-console.js'

const openConsole = useConsole()
const asksFor = (text: string) => ({ type: 'request.opened', request: { id: text, kind: 'permission', text } }) as const
const openText = (page: Page, text: string) => page.locator('.is-open').getByText(text, { exact: true })
const verdicts = (agents: ScriptedAgent[]) => agents.map(({ answers }) => answers.map(({ answer }) => answer.allowed))

/** One session for each command, each asking a second after the last. */
async function asking(site: ScriptedSite, ...commands: string[]): Promise<ScriptedAgent[]> {
  const agents: ScriptedAgent[] = []
  for (const [at, command] of commands.entries()) {
    const agent = await site.start(`s${at}`)
    await agent.emit(asksFor(command))
    await site.clock.advance(1000)
    agents.push(agent)
  }
  return agents
}

/** Opens the console with the clock of its guards stopped, so that only `pass` moves it. */
async function openStill(site: ScriptedSite, path = 'inbox'): Promise<Page> {
  const page = await openConsole(site.url)
  await page.evaluate('window.now = performance.now(); performance.now = () => now; undefined')
  await visit(page, path)
  return page
}

const pass = (page: Page, ms: number) => page.evaluate(`now += ${ms}`)

/** Lets time pass until the open item takes an answer. */
async function read(page: Page, text: string): Promise<void> {
  await openText(page, text).waitFor()
  await expect
    .poll(() => pass(page, 2000).then(() => page.locator('.is-open [aria-disabled=true]').count()), PATIENCE)
    .toBe(0)
}

/** Waits for what a key or a click led to: the page's note, or else that these agents were answered. */
async function outcome(page: Page, ...agents: ScriptedAgent[]): Promise<string> {
  const now = async () =>
    agents.some(({ answers }) => answers.length > 0) ? 'answered' : String(await page.locator('.toast').allInnerTexts())
  await expect.poll(now, PATIENCE).not.toBe('')
  return now()
}

test.each([
  ['Shift+A', (page: Page) => page.keyboard.press('Shift+A')],
  ['a click', (page: Page) => page.getByRole('button', { name: 'Approve' }).click({ force: true })],
])('%s that lands just after another client has answered does nothing, and says so', async (_, approve) => {
  const site = await scriptedSite()
  const agents = await asking(site, 'make one', 'make two')
  const page = await openStill(site)
  await read(page, 'make one')
  await site.supervisor.deny({ session: 's0' })
  await openText(page, 'make two').waitFor()
  await pass(page, 250)
  await approve(page)
  expect(await outcome(page, agents[1]!)).toContain('already answered')
  await site.supervisor.settled()
  expect(verdicts(agents)).toEqual([[false], []])
})

test('Shift+A twice, 120 ms apart, approves one', async () => {
  const site = await scriptedSite()
  const agents = await asking(site, 'make one', 'make two')
  const page = await openStill(site)
  await read(page, 'make one')
  await page.keyboard.press('Shift+A')
  await openText(page, 'make two').waitFor()
  await pass(page, 120)
  await page.keyboard.press('Shift+A')
  expect(await outcome(page, agents[1]!)).toContain('nothing else was done')
  await site.supervisor.settled()
  expect(verdicts(agents)).toEqual([[true], []])
})

test('an item that is scrolled out of view takes no answer, and is brought back', async () => {
  const site = await scriptedSite()
  const agents = await asking(site, ...Array.from({ length: 18 }, (_, at) => `make ${at}`))
  const page = await openStill(site)
  await read(page, 'make 0')
  await page.getByRole('group', { name: 'Inbox items' }).evaluate((list) => list.scrollTo(0, 320))
  await page.keyboard.press('Shift+A')
  expect(await outcome(page, ...agents)).toContain('out of view')
  await read(page, 'make 0')
  await page.keyboard.press('Shift+A')
  await expect.poll(() => verdicts(agents).flat(), PATIENCE).toEqual([true])
})

test('an item that an arrival has pushed down takes no answer at once', async () => {
  const site = await scriptedSite()
  await (await site.start('done')).reply('All tests pass.')
  const page = await openStill(site)
  await read(page, 'All tests pass.')
  await page.keyboard.press('Escape')
  await asking(site, 'make one')
  await page.getByRole('article', { name: 's0' }).waitFor()
  await page.keyboard.press('e')
  await page.getByText('has just arrived or moved').waitFor()
  expect((await site.supervisor.get({ session: 'done' })).inbox).not.toBeNull()
})

test.each([300, 3000])('typing on %i ms after a reply was sent runs no shortcut', async (pauseMs) => {
  const site = await scriptedSite()
  const replied = await site.start('database')
  await replied.reply('Which database?')
  await site.clock.advance(1000)
  const agents = await asking(site, 'git push --force')
  const page = await openStill(site)
  await read(page, 'Which database?')
  await page.keyboard.press('r')
  await page.keyboard.type('Postgres.\n')
  await openText(page, 'git push --force').waitFor()
  await pass(page, pauseMs)
  // In one task, so that a busy machine cannot put a pause between two of the keys.
  await page.evaluate(() => {
    for (const key of 'Add a new Dockerfile') {
      const init = { key, shiftKey: /[A-Z]/.test(key), bubbles: true, cancelable: true }
      document.activeElement?.dispatchEvent(new KeyboardEvent('keydown', init))
    }
  })
  expect(await outcome(page, ...agents)).toContain('looked like typing')
  await site.supervisor.settled()
  expect([replied.received.at(-1)?.text, verdicts(agents)]).toEqual(['Postgres.', [[]]])
  expect([new URL(page.url()).hash, await page.getByRole('dialog').count()]).toEqual(['#/inbox', 0])
})

test('a permission that arrives while a message is typed stays open, and the message waits for its answer', async () => {
  const site = await scriptedSite({ capabilities: { inputDuringTurn: true } })
  const agent = await site.start('build')
  const page = await openStill(site, 'session/build')
  await page.getByLabel('Message to build').pressSequentially('Also update the docs.')
  await agent.emit(asksFor('make deploy'))
  await button(page, 'Approve').waitFor()
  await pass(page, 150)
  await page.keyboard.press('Enter')
  await expect.poll(() => page.getByLabel('Message to build').inputValue(), PATIENCE).toBe('')
  await site.supervisor.settled()
  expect([agent.answers, agent.received.length]).toEqual([[], 1])
  await page.locator('.pending').getByText('Also update the docs.').waitFor()

  await site.supervisor.approve({ session: 'build' })
  await site.supervisor.settled()
  expect(agent.received.at(-1)?.text).toBe('Also update the docs.')
})

test('a message that is written with the request in view denies it', async () => {
  const site = await scriptedSite()
  const [agent] = await asking(site, 'make deploy')
  const page = await openStill(site)
  await read(page, 'make deploy')
  await page.keyboard.press('r')
  await page.keyboard.type('Use staging.\n')
  await expect
    .poll(() => agent?.answers, PATIENCE)
    .toMatchObject([{ answer: { allowed: false, text: 'Use staging.' } }])
})

test("every character of a command, a plan and the user's own message shows", async () => {
  const site = await scriptedSite()
  const words = 'Delete build/*.js and dist/*.js, and pkg/__init__.py'
  const agent = await site.start('tidy', { prompt: words })
  await agent.emit({ type: 'request.opened', request: { id: 'plan', kind: 'plan', text: words } })
  await site.clock.advance(1000)
  await asking(site, 'echo hello \x1b]0; touch unseen; echo \x07')
  const page = await openConsole(site.url)
  const inbox = page.getByRole('group', { name: 'Inbox items' })
  await button(page, 'Approve').waitFor()
  expect(await inbox.innerText()).toContain(words)
  expect(await inbox.innerText()).toContain('echo hello \\u{1b}]0; touch unseen; echo \\u{7}')
  await page.getByRole('link', { name: 'Open session' }).click()
  const transcript = page.getByRole('group', { name: 'Transcript' })
  await transcript.getByText('Delete build').nth(1).waitFor()
  expect((await transcript.innerText()).split(words)).toHaveLength(3)
})

test('with the daemon away, Start and a switch under Settings are refused, and not done later', async () => {
  const site = await scriptedSite()
  const page = await openStill(site, 'settings')
  const flag = page.getByRole('switch', { name: 'autoNudgeEnabled' })
  const wasOn = await flag.isChecked()
  await button(page, 'New session').click()
  await page.getByLabel('Prompt').fill('Fix the login test.')
  await site.restart(0, async () => {
    await page.getByText('Reconnecting to Bide').waitFor()
    await button(page, 'Start').click()
    await page.getByRole('dialog').getByText('nothing was done').waitFor()
    await page.keyboard.press('Escape')
    await flag.click()
    await page.locator('.setting').getByText('nothing was done').waitFor()
    expect(await flag.isChecked()).toBe(wasOn)
  })
  await page.getByText('Reconnecting to Bide').waitFor({ state: 'detached' })
  // A call that had been kept would be sent before this one.
  await page.getByRole('switch').last().click()
  await page.getByText('· saved').waitFor()
  expect((await site.supervisor.settings()).values.autoNudgeEnabled).toBe(wasOn)
  expect((await site.supervisor.list()).items).toEqual([])
})

test('an inbox is cleared with one key an item, half a second apart', async () => {
  const site = await scriptedSite()
  const commands = Array.from({ length: 8 }, (_, at) => `make ${at}`)
  const agents = await asking(site, ...commands)
  const page = await openStill(site)
  await read(page, 'make 0')
  for (const command of commands) {
    await openText(page, command).waitFor()
    await pass(page, 500)
    await page.keyboard.press('Shift+A')
  }
  await page.getByText('Nothing needs you').waitFor()
  await site.supervisor.settled()
  expect(verdicts(agents)).toEqual(commands.map(() => [true]))
})
