import type { Page } from 'playwright-core'
import { expect, test } from 'vitest'
import type { EngineEvent, Request } from '../../src/actors/contract/engine.js'
import { KEEP_ALIVE } from '../support/cheap-bide.js'
import { scriptedSite } from '../support/scripted-site.js'
import { button, downloadOf, PATIENCE, pressWhenRead, useConsole } from '../support/use-console.js'

const openConsole = useConsole()
const asks = (request: Request): EngineEvent => ({ type: 'request.opened', request })
const openItem = (page: Page, name: string) =>
  page.getByRole('article', { name }).getByRole('button', { expanded: true })

test('the inbox puts demands first, and answering one opens the next, by keyboard alone', async () => {
  const site = await scriptedSite()
  await (await site.start('done')).reply('All tests pass.')
  await site.clock.advance(1000)
  const asking = await site.start('asking')
  await asking.reply('Should I keep the **old** API?')
  await site.clock.advance(1000)
  const choosing = await site.start('choosing')
  const questions = [{ id: 'db', text: 'Which database?', choices: [{ label: 'Postgres' }, { label: 'SQLite' }] }]
  await choosing.emit(asks({ id: 'q', kind: 'question', text: 'Which database?', questions }))
  await site.clock.advance(1000)
  const planning = await site.start('planning')
  await planning.emit(asks({ id: 'p', kind: 'plan', text: '1. Read\n2. Write' }))

  const page = await openConsole(site.url)
  await openItem(page, 'asking').waitFor()
  expect(await page.locator('article .need-head strong').allTextContents()).toEqual([
    'asking',
    'choosing',
    'planning',
    'done',
  ])
  await page.keyboard.press('j')
  await openItem(page, 'choosing').and(page.locator(':focus')).waitFor()
  await page.keyboard.press('k')
  await openItem(page, 'asking').waitFor()
  await page.keyboard.press('r')
  await page.keyboard.type('Yes, keep it.\n')
  await openItem(page, 'choosing').waitFor()
  await page.keyboard.press('Escape')
  await page.keyboard.press('2')
  await pressWhenRead(page, 'Shift+A')
  await openItem(page, 'planning').waitFor()
  await pressWhenRead(page, 'Shift+D')
  await openItem(page, 'done').waitFor()
  await pressWhenRead(page, 'E')
  await page.getByText('Nothing needs you').waitFor()

  await site.supervisor.settled()
  expect(asking.received.at(-1)?.text).toBe('Yes, keep it.')
  expect(choosing.answers).toMatchObject([{ answer: { allowed: true, answers: { db: 'SQLite' } } }])
  expect(planning.answers).toMatchObject([{ answer: { allowed: false } }])
})

test('the second half of a double click does not approve the next request', async () => {
  const site = await scriptedSite()
  const agent = await site.start('careful')
  await agent.emit(
    asks({ id: '1', kind: 'permission', text: 'ls' }),
    asks({ id: '2', kind: 'permission', text: 'rm -r build' }),
  )
  const page = await openConsole(site.url)
  await button(page, 'Approve').click()
  await page.getByText('rm -r build', { exact: true }).waitFor()
  await button(page, 'Approve').dispatchEvent('click', { detail: 2 })
  await button(page, 'Deny').click()
  await page.getByText('Nothing needs you').waitFor()
  await site.supervisor.settled()
  expect(agent.answers.map(({ answer }) => answer.allowed)).toEqual([true, false])
})

test('the rest of a reply whose item has left does not act on the next item', async () => {
  const site = await scriptedSite()
  await (await site.start('first')).reply('Which branch?')
  await site.clock.advance(1000)
  const next = await site.start('next')
  await next.emit(asks({ id: '1', kind: 'permission', text: 'rm -r *' }))
  const page = await openConsole(site.url)
  await page.getByRole('article', { name: 'next' }).getByText('rm -r *').waitFor()
  await page.keyboard.press('r')
  await page.keyboard.type('Main. ')
  await site.supervisor.dismiss({ session: 'first' })
  await openItem(page, 'next').waitFor()
  await page.keyboard.press('Shift+A')
  await page.getByText('has left the page').waitFor()
  await page.keyboard.press('Escape')
  await pressWhenRead(page, 'Shift+D')
  await page.getByText('Nothing needs you').waitFor()
  await site.supervisor.settled()
  expect(next.answers.map(({ answer }) => answer.allowed)).toEqual([false])
})

test('the question at the end of a long reply is in sight, with the field for its answer', async () => {
  const site = await scriptedSite()
  await (await site.start('report')).reply(`${'A paragraph of the report.\n\n'.repeat(60)}Shall I merge it?`)
  const page = await openConsole(site.url)
  await page.getByRole('link', { name: /Question: Shall I merge it/ }).waitFor()
  const isInSight = (element: Element): boolean => {
    const { x, y, height } = element.getBoundingClientRect()
    return document.elementFromPoint(x + 10, y + height / 2) === element
  }
  for (const part of [page.getByText('Shall I merge it?', { exact: true }), page.getByLabel('Message to report')]) {
    await expect.poll(() => part.evaluate(isInSight), PATIENCE).toBe(true)
  }
})

test('a snoozed request, and a plan that outlived its turn, can still be approved', async () => {
  const site = await scriptedSite()
  const agent = await site.start('later')
  await agent.emit(asks({ id: '1', kind: 'permission', text: 'make deploy' }))
  const page = await openConsole(site.url)
  await page.getByLabel('Snooze').selectOption('1 day')
  await page.getByRole('link', { name: /^later.*Snoozed/ }).click()
  await page.getByRole('region', { name: 'Snoozed' }).getByRole('button', { name: 'Approve' }).click()
  await expect.poll(() => agent.answers, PATIENCE).toMatchObject([{ answer: { allowed: true } }])

  await agent.emit(asks({ id: '2', kind: 'plan', text: '1. Read' }), { type: 'request.closed', id: '2' })
  await agent.reply('That is my plan.')
  await button(page, 'Dismiss').waitFor()
  await button(page, 'Approve').click()
  await expect.poll(() => agent.received.at(-1)?.text, PATIENCE).toBe('Approved. Go ahead.')
})

test('while the daemon is away the title says so and no action is kept for later; then focus is told again', async () => {
  const site = await scriptedSite()
  const agent = await site.start('build')
  await agent.reply('All tests pass.')
  const page = await openConsole(site.url)
  await openItem(page, 'build').waitFor()
  await site.restart(0, async () => {
    await expect.poll(() => page.title(), PATIENCE).toBe('(1) Not connected · Bide')
    await button(page, 'Dismiss').click()
    await page.getByText('nothing was done').waitFor()
  })
  await page.getByText('Reconnecting to Bide').waitFor({ state: 'detached' })
  // The daemon answers this only after it has had the page's report of focus.
  await button(page, 'Dismiss').click()
  await page.getByText('Nothing needs you').waitFor()
  await agent.emit({ type: 'turn.started' })
  await agent.reply('Which branch?')
  await site.supervisor.settled()
  await page.getByRole('link', { name: 'Open session' }).click()
  await page.getByRole('group', { name: 'Transcript' }).getByText('Which branch?').waitFor()
  expect(await page.title()).toBe('(1) Bide')
})

test('a timed-out wait can be kept, checked in on and snoozed', async () => {
  const site = await scriptedSite()
  const agent = await site.start('slow')
  await agent.reply('[[BIDE_FINAL]]')
  await site.clock.advance(30 * 60_000)
  const page = await openConsole(site.url)
  const row = page.getByRole('link', { name: /^slow/ })
  await button(page, 'Keep waiting').click()
  await row.getByText('waiting', { exact: true }).waitFor()
  await site.clock.advance(60 * 60_000)
  await button(page, 'Check in').click()
  await row.getByText('working', { exact: true }).waitFor()
  await site.supervisor.settled()
  await agent.reply('It is finished.')
  await page.getByLabel('Snooze').selectOption('1 day')
  await row.getByText('Snoozed', { exact: true }).waitFor()
})

test('a session shows why it waited, opens its folds, and gives a pending message back', async () => {
  const site = await scriptedSite({ capabilities: { cost: false } })
  const agent = await site.start('build')
  for (let turn = 0; turn < 2; turn++) {
    await agent.reply(KEEP_ALIVE)
    await site.clock.advance(30 * 60_000)
  }
  await agent.reply(KEEP_ALIVE)
  const page = await openConsole(site.url)
  await page.getByRole('link', { name: /^build/ }).click()
  const replies = page
    .getByRole('group', { name: 'Transcript' })
    .locator('.markdown:visible', { hasText: /^Waiting on a/ })
  await page.getByRole('button', { name: 'Auto-waited: 1 keep-alive' }).waitFor()
  expect(await replies.count()).toBe(2)
  await page.getByRole('button', { name: 'Auto-waited: 1 keep-alive' }).click()
  await replies.nth(2).waitFor()
  const { decision } = await site.supervisor.get({ session: 'build' })
  expect(await page.locator('.tag').last().textContent()).toContain(decision?.rule)
  await page.getByText('the spend cap does not apply').waitFor()

  await button(page, 'Check in').click()
  await page.getByText('a message becomes its next turn').waitFor()
  const long = `Also update the docs. ${'Every page. '.repeat(1000)}`
  await page.getByLabel('Message to build').fill(long)
  await button(page, 'Send').click()
  await button(page, 'Take back').click()
  await page.locator('.pending').waitFor({ state: 'detached' })
  expect(await page.getByLabel('Message to build').inputValue()).toBe(long)
  expect((await site.supervisor.get({ session: 'build' })).mailbox).toEqual([])
})

test('a wait call has its card, and a countdown can be aborted', async () => {
  const site = await scriptedSite()
  const agent = await site.start('reboot')
  const id = agent.sessionId
  await agent.emit(...Array.from({ length: 40 }, (_, at): EngineEvent => ({ type: 'text', text: `Step ${at}.` })))
  const page = await openConsole(site.url)
  await page.goto(new URL('#/session/reboot', site.url).href)
  await page.getByText('Step 39.').waitFor()
  await site.dispatch(id, {
    type: 'wait.called',
    callId: 'w',
    reason: 'The disk check',
    durationMs: 60_000,
    until: null,
  })
  await page.getByRole('region', { name: 'Waiting' }).getByText('The disk check').waitFor()
  await site.clock.advance(60_000)
  await site.dispatch(id, {
    type: 'countdown.called',
    callId: 'c',
    reason: 'To restart',
    delayMs: 10_000,
    command: 'true',
  })
  await button(page, 'Approve').click()
  await page.getByText('starts when this turn ends').waitFor()
  await agent.reply('Shall I go on after the restart?')
  await page.getByText('This runs in').waitFor()

  // The cards and a long draft take room from the transcript, which must not push its last words out of sight.
  const transcript = page.getByRole('group', { name: 'Transcript' })
  await transcript.getByText('Shall I go on').waitFor()
  await page.getByLabel('Message to reboot').fill('\n'.repeat(5))
  await expect
    .poll(() => transcript.evaluate((it) => it.scrollHeight - it.scrollTop - it.clientHeight), PATIENCE)
    .toBeLessThan(2)
  await button(page, 'Abort').click()
  await page.getByText('This runs in').waitFor({ state: 'detached' })
  expect((await site.supervisor.get({ session: id })).countdown).toBeNull()
})

test('a lost host of a fleet is named, and a problem can be cleared', async () => {
  const site = await scriptedSite()
  const { status } = site.supervisor
  const hosts = [{ name: 'rack-2', lost: true, seenAt: site.clock.now() }]
  const problems = ['The disk was full.']
  site.supervisor.status = async () => ({ ...(await status()), hosts, problems })
  site.supervisor.clearProblems = async () => (problems.pop(), null)
  const page = await openConsole(site.url)
  expect(await page.locator('.banner').first().innerText()).toContain('The host rack-2 is lost.')
  await page.getByText('Bide reports 1 problem').click()
  await button(page, 'Clear').click()
  await page.getByText('Bide reports 1 problem').waitFor({ state: 'detached' })
})

test('a session starts from the page, and a wrong folder loses nothing that was typed', async () => {
  const site = await scriptedSite()
  const page = await openConsole(site.url)
  await page.getByText('No sessions yet').waitFor()
  const { engines } = site.supervisor
  site.supervisor.engines = async () => [...(await engines()), { name: 'installed-since', installed: true }]
  await button(page, 'Start a session').click()
  await page.getByRole('option', { name: 'installed-since' }).waitFor({ state: 'attached' })
  await page.getByLabel('Prompt').fill('Fix the login test.')
  await page.getByLabel('Name').fill('login')
  await page.getByLabel('Folder').fill('/no/such/folder')
  await button(page, 'Start').click()
  await page.getByText('There is no folder /no/such/folder').waitFor()
  await page.getByLabel('Folder').fill('')
  await button(page, 'Start').click()
  await page.getByRole('heading', { name: 'login' }).waitFor()
  await page.getByRole('group', { name: 'Transcript' }).getByText('Fix the login test.').waitFor()
})

test('a schedule is set, refused with its cause, and removed; archiving a session at work asks first', async () => {
  const site = await scriptedSite()
  await site.start('nightly')
  const schedule = async () => (await site.supervisor.get({ session: 'nightly' })).schedule
  const page = await openConsole(site.url)
  await page.getByRole('link', { name: /^nightly/ }).click()
  await button(page, 'Archive…').click()
  await page.getByRole('dialog').getByText('It is still at work').waitFor()
  await page.keyboard.press('Escape')
  expect((await site.supervisor.get({ session: 'nightly' })).status).toBe('running')
  await button(page, 'Wake on a schedule…').click()
  await page.getByLabel('Minutes between wakes').fill('90')
  await page.getByLabel('What it is told').fill('Look at the build.')
  await button(page, 'Save').click()
  await page.getByRole('dialog').waitFor({ state: 'detached' })
  expect(await schedule()).toMatchObject({ everyMs: 90 * 60_000, prompt: 'Look at the build.' })

  await button(page, 'Change the schedule…').click()
  await page.getByLabel('Repeat').selectOption('cron')
  await page.getByLabel(/^Cron line/).fill('every day')
  await button(page, 'Save').click()
  await page.getByText('is no schedule').waitFor()
  await button(page, 'Remove the schedule').click()
  await button(page, 'Wake on a schedule…').waitFor()
  expect(await schedule()).toBeNull()
})

test('a session offers what the daemon lists, and asks for what a choice needs', async () => {
  const site = await scriptedSite()
  const lead = await site.start('lead')
  await site.start('crew')
  const page = await openConsole(site.url)
  // The console has no code for this action.
  const added = { action: 'setLead', label: 'Set lead', params: { session: 'crew' }, needs: 'lead' }
  await page.routeWebSocket(/./, (socket) => {
    const withAdded = (text: string) => text.replaceAll('"choices":[', `$&${JSON.stringify(added)},`)
    socket.connectToServer().onMessage((message) => socket.send(withAdded(String(message))))
  })
  await page.reload()
  await page.getByRole('link', { name: /^crew/ }).click()
  await button(page, 'Set lead…').click()
  await page.getByLabel('Lead', { exact: true }).fill('lead')
  await page.keyboard.press('Enter')
  await page.getByRole('dialog').waitFor({ state: 'detached' })
  expect((await site.supervisor.get({ session: 'crew' })).reportsTo).toBe(lead.sessionId)

  expect([await button(page, 'Interrupt').count(), await button(page, 'Delete…').count()]).toEqual([1, 0])
  await button(page, 'Stop session').click()
  await button(page, 'Interrupt').waitFor({ state: 'detached' })
  await button(page, 'Delete…').click()
  await page.getByRole('dialog').getByRole('button', { name: 'Delete' }).click()
  await page.getByText('Nothing needs you').waitFor()
  expect((await site.supervisor.list()).items.map(({ name }) => name)).toEqual(['lead'])
})

test('a mark is exported, the audit is replayed, and a setting is held to its range', async () => {
  const site = await scriptedSite()
  await (await site.start('build')).reply(KEEP_ALIVE)
  const page = await openConsole(site.url)
  await page.getByRole('link', { name: 'Audit' }).click()
  await button(page, 'Bad').click()
  await page.getByLabel('Reason for the mark').fill('It was done.')
  await page.keyboard.press('Enter')
  await expect.poll(async () => (await site.supervisor.audit()).items[0]?.mark?.reason, PATIENCE).toBe('It was done.')
  expect(JSON.parse(await downloadOf(page, 'Export marks'))).toMatchObject({
    bad: 1,
    verdicts: [{ sessionName: 'build' }],
  })

  await button(page, 'Replay…').click()
  await page.getByText('Of 1 verdict, none would change.').waitFor()
  await page.keyboard.press('Escape')

  await page.getByRole('link', { name: 'Settings' }).click()
  const period = page.getByLabel('waitingPeriodMinutes', { exact: true })
  await period.fill('2')
  await period.press('Enter')
  await page.getByText('waitingPeriodMinutes is 2; it must be from 5 to 240.').waitFor()
  await period.fill('45')
  await period.press('Enter')
  await button(page, 'Reset waitingPeriodMinutes').waitFor()
  const { values } = await site.supervisor.settings()
  expect(values.waitingPeriodMinutes).toBe(45)
  expect(await page.locator('.setting samp').count()).toBe(Object.keys(values).length)
})

test('a question signals in the title and as a notification only once the tab has lost focus', async () => {
  const site = await scriptedSite()
  const agent = await site.start('asking')
  const page = await openConsole(site.url)
  await page.getByText('Nothing needs you').waitFor()
  // A headless browser shows no notification, and its tab always has the focus.
  await page.evaluate(`window.shown = []
    window.Notification = class extends EventTarget {
      static permission = 'granted'
      constructor(title, { body }) { super(); shown.push([title, body]) }
      close() {}
    }; undefined`)
  await agent.reply('Which branch?')
  await openItem(page, 'asking').waitFor()
  expect(await page.title()).toBe('(1) Bide')
  await page.evaluate(`document.hasFocus = () => false; dispatchEvent(new Event('blur'))`)
  await expect.poll(() => page.title(), PATIENCE).toBe('(1) ● Question: asking · Bide')
  expect(await page.evaluate('shown')).toEqual([['Question: asking', 'Which branch?']])
  await page.evaluate(`document.hasFocus = () => true; dispatchEvent(new Event('focus'))`)
  await expect.poll(() => page.title(), PATIENCE).toBe('(1) Bide')
})
