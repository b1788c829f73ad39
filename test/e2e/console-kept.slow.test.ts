import type { Locator, Page } from 'playwright-core'
import { expect, test } from 'vitest'
import type { EngineEvent } from '../../src/actors/contract/engine.js'
import { KEEP_ALIVE } from '../support/cheap-bide.js'
import { scriptedSite } from '../support/scripted-site.js'
import { button, downloadOf, PATIENCE, useConsole, visit } from '../support/use-console.js'
import { webhookServer } from '../support/webhook-server.js'

const openConsole = useConsole()
const MINUTE = 60_000

const FORM: EngineEvent = {
  type: 'request.opened',
  request: {
    id: 'q',
    kind: 'question',
    text: 'Which colour and size?',
    questions: [
      { id: 'colour', text: 'Which colour?', choices: [{ label: 'Red' }, { label: 'Blue' }] },
      { id: 'size', text: 'Which size?', choices: [{ label: 'S' }, { label: 'L' }] },
    ],
  },
}

const radio = (page: Page, name: string) => page.getByRole('radio', { name, exact: true })
const hasFocus = (field: Locator) => field.evaluate((it) => it === document.activeElement)
const setting = (page: Page, name: string) => page.locator('.setting', { has: page.locator(`#${name}-name`) })

test("a form's ticks and its note outlive another item and a reload, and are sent together", async () => {
  const site = await scriptedSite()
  const agent = await site.start('shirt')
  await agent.emit(FORM)
  await (await site.start('done')).reply('All tests pass.')
  const page = await openConsole(site.url)
  await radio(page, 'Blue').check()
  await radio(page, 'S').check()
  await page.getByLabel('Message to shirt').fill('It is a gift.')
  await page.getByRole('article', { name: 'done' }).getByRole('button').click()
  await page.getByRole('article', { name: 'shirt' }).getByRole('button').click()
  expect(await radio(page, 'Blue').isChecked()).toBe(true)
  await page.reload()
  await page.getByLabel('Message to shirt').press('Enter')
  await expect
    .poll(() => agent.answers.map(({ answer }) => answer.answers), PATIENCE)
    .toEqual([{ colour: 'Blue', size: 'S\n\nNote: It is a gift.' }])
})

test('New session keeps its prompt, folder and permissions', async () => {
  const site = await scriptedSite()
  const page = await openConsole(site.url)
  const entered = () =>
    Promise.all(['Prompt', 'Folder', 'When it needs a permission'].map((name) => page.getByLabel(name).inputValue()))
  await button(page, 'New session').click()
  await page.getByLabel('Prompt').fill('Fix the login test.')
  await page.getByLabel('Folder').fill(site.dataDir)
  await page.getByLabel('When it needs a permission').selectOption('deny')
  await page.reload()
  await button(page, 'New session').click()
  expect(await entered()).toEqual(['Fix the login test.', site.dataDir, 'deny'])
  await button(page, 'Start').click()
  await page.getByRole('dialog').waitFor({ state: 'detached' })
  await button(page, 'New session').click()
  expect(await entered()).toEqual(['', site.dataDir, 'deny'])
})

test.each([
  [1280, 800],
  [1366, 657],
  [375, 667],
])('at %i×%i, Approve and Deny of a 20-line edit are in view with no scrolling', async (width, height) => {
  const site = await scriptedSite()
  const lines = (word: string) => Array.from({ length: 20 }, (_, at) => `const ${word}${at} = ${at}`).join('\n')
  const input = { file_path: 'a.js', old_string: lines('before'), new_string: lines('after') }
  const text = Object.entries(input).reduce((all, [name, value]) => `${all}${name}: ${value}\n`, '')
  const agent = await site.start('edit')
  await agent.emit({ type: 'request.opened', request: { id: 'e', kind: 'permission', tool: 'Edit', text, input } })
  const page = await openConsole(site.url, { viewport: { width, height } })
  const isOnTop = (element: Element): boolean => {
    const box = element.getBoundingClientRect()
    return [box.top + 2, box.bottom - 2].every((y) => element.contains(document.elementFromPoint(box.x + 12, y)))
  }
  for (const [path, pane] of [
    ['inbox', '.inbox'],
    ['session/edit', '.dock'],
  ] as const) {
    await visit(page, path)
    for (const name of ['Approve', 'Deny']) {
      const choice = page.locator(pane).getByRole('button', { name, exact: true })
      await expect.poll(() => choice.evaluate(isOnTop), { ...PATIENCE, message: `${name} in ${path}` }).toBe(true)
    }
  }
})

test('a new period says which holds keep their deadline, and a session shows what it inherits', async () => {
  const site = await scriptedSite()
  await (await site.start('build')).reply(KEEP_ALIVE)
  const page = await openConsole(site.url, { timezoneId: 'UTC' })
  await visit(page, 'settings')
  const period = page.getByLabel('waitingPeriodMinutes', { exact: true })
  const row = setting(page, 'waitingPeriodMinutes')
  await period.fill('45')
  await period.press('Enter')
  await row.getByText('It applies from the next hold. The hold of build keeps its deadline, 14:30.').waitFor()
  expect(await hasFocus(period)).toBe(true)

  await visit(page, `settings/${(await site.supervisor.get({ session: 'build' })).id}`)
  await row.getByText('inherited from the settings for all sessions').waitFor()
  expect(await period.inputValue()).toBe('45')
  await period.fill('60')
  await period.press('Enter')
  await row.getByText('its own; the others have 45').waitFor()
  await visit(page, 'settings')
  await row.getByText('build has its own value').waitFor()
})

test("a session's webhook is set and tested from its settings, and a failure says why", async () => {
  const site = await scriptedSite()
  const { sessionId } = await site.start('build')
  const hook = await webhookServer(500)
  const page = await openConsole(site.url)
  await visit(page, `settings/${sessionId}`)
  await page.getByLabel('notifyUrl', { exact: true }).fill(hook.url)
  await page.keyboard.press('Enter')
  await button(page, 'Send a test to notifyUrl').click()
  await page.locator('.toast').getByText('500').waitFor()
  await button(page, 'Send a test to notifyUrl').click()
  await page.getByText('The test was delivered.').waitFor()
  expect(hook.posts).toHaveLength(2)
})

test("a reason outlives a tap on the other mark in the same instant, and a session's export has only its marks", async () => {
  const site = await scriptedSite()
  const mine = await site.start('mine')
  await mine.reply(KEEP_ALIVE)
  await (await site.start('other')).reply(KEEP_ALIVE)
  const markOf = async (session: string) => (await site.supervisor.audit({ session })).items[0]
  await site.supervisor.markAudit({ id: (await markOf('other'))!.id, verdict: 'good' })
  const page = await openConsole(site.url)
  await visit(page, `audit/${mine.sessionId}`)
  await button(page, 'Good').click()
  await page.getByLabel('Reason for the mark').pressSequentially('It was done.')
  await button(page, 'Bad').evaluate((bad: HTMLElement) => (bad.focus(), bad.click()))
  await button(page, 'Bad').and(page.locator('[aria-pressed=true]')).waitFor()
  const exported = JSON.parse(await downloadOf(page, 'Export marks'))
  expect(exported).toMatchObject({ good: 0, bad: 1, verdicts: [{ sessionName: 'mine' }] })
  expect((await markOf('mine'))?.mark).toMatchObject({ verdict: 'bad', reason: 'It was done.' })
})

test('the audit filters by mark, outcome and rule, and Back returns to its page', async () => {
  const site = await scriptedSite()
  await (await site.start('waits')).reply(KEEP_ALIVE)
  await (await site.start('asks')).reply('Which branch?')
  const [asked] = (await site.supervisor.audit()).items
  await site.supervisor.markAudit({ id: asked!.id, verdict: 'bad' })
  const busy = await site.start('busy')
  for (let turn = 0; turn < 50; turn++) {
    await busy.reply('All tests pass.')
    await site.supervisor.send({ session: 'busy', text: 'Again.' })
    await site.supervisor.settled()
  }
  const page = await openConsole(site.url)
  const listed = () => expect.poll(() => page.locator('.audit-who a').allInnerTexts(), PATIENCE)
  await visit(page, 'audit')
  await button(page, 'Older →').click()
  await page.locator('.audit').getByRole('link', { name: 'asks' }).click()
  await page.getByRole('heading', { name: 'asks' }).waitFor()
  await page.goBack()
  await listed().toEqual(['asks', 'waits'])

  await page.getByLabel('Filter by outcome').selectOption('hold')
  await listed().toEqual(['waits'])
  await page.getByLabel('Filter by outcome').selectOption('')
  await expect.poll(() => page.url(), PATIENCE).not.toContain('outcome')
  await page.getByLabel('Filter by mark').selectOption('bad')
  await listed().toEqual(['asks'])
  await page.getByLabel('Filter by mark').selectOption('')
  await expect.poll(() => page.url(), PATIENCE).not.toContain('mark')
  await page.getByLabel('Filter by rule').pressSequentially('keep-al')
  await listed().toEqual(['waits'])
})

test('a snoozed time-out can be brought back, kept or checked in on, and Keep waiting keeps the time waited', async () => {
  const site = await scriptedSite()
  await (await site.start('slow')).reply('[[BIDE_FINAL]]')
  await site.clock.advance(30 * MINUTE)
  const page = await openConsole(site.url)
  await visit(page, 'session/slow')
  const snoozed = page.getByRole('region', { name: 'Snoozed' })
  const snooze = () => site.supervisor.snooze({ session: 'slow', until: site.clock.now() + 60 * MINUTE })
  await snooze()
  await snoozed.getByRole('button', { name: 'Un-snooze' }).click()
  await page.getByRole('region', { name: 'Needs you' }).waitFor()
  await snooze()
  await snoozed.getByRole('button', { name: 'Check in' }).waitFor()
  await snoozed.getByRole('button', { name: 'Keep waiting' }).click()
  await page.getByRole('region', { name: 'Waiting' }).waitFor()
  await page.getByText(/This wait began 3\dm ago/).waitFor()
})

test('the focus stays in the field after Enter, Send and Take back', async () => {
  const site = await scriptedSite()
  await site.start('build')
  const page = await openConsole(site.url)
  await visit(page, 'session/build')
  const field = page.getByLabel('Message to build')
  for (const send of [() => field.press('Enter'), () => button(page, 'Send').click()]) {
    await field.fill('Also the docs.')
    await send()
    await expect.poll(() => field.inputValue(), PATIENCE).toBe('')
    expect(await hasFocus(field)).toBe(true)
    await button(page, 'Take back').click()
    await page.locator('.pending').waitFor({ state: 'detached' })
    expect([await field.inputValue(), await hasFocus(field)]).toEqual(['Also the docs.', true])
  }
})

test('the list says in plain words where each session stands, and what needs the user comes first', async () => {
  const site = await scriptedSite()
  for (const [name, reply] of Object.entries({ asks: 'Which branch?', done: 'All tests pass.', waits: KEEP_ALIVE })) {
    await (await site.start(name)).reply(reply)
    await site.clock.advance(1000)
  }
  await site.start('works')
  const page = await openConsole(site.url)
  const standings = page.locator('.session-row .status')
  await expect.poll(() => standings.allInnerTexts(), PATIENCE).toEqual(['needs you', 'finished', 'waiting', 'working'])
  const colours = await standings.evaluateAll((all) => all.map((it) => getComputedStyle(it).color))
  expect(new Set(colours).size).toBe(4)
})
