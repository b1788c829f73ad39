import type { Page } from 'playwright-core'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { simulate } from '../../src/testing/index.js'
import { KEEP_ALIVE } from '../support/cheap-bide.js'
import { asksPermission, jobStarts, MINUTE } from '../support/scripted-rig.js'
import { scriptedSite } from '../support/scripted-site.js'
import { button, downloadOf, PATIENCE, useConsole, visit } from '../support/use-console.js'

const openConsole = useConsole()
const LAPTOP = { viewport: { width: 1366, height: 657 }, timezoneId: 'UTC' }
const explanation = (page: Page) => page.getByRole('group', { name: 'Explanation' })
const state = (page: Page, key: string) => page.locator(`.state[data-state=${key}]`)

test('two held sessions say why they are held, what each will do and when, and which ways out are open', async () => {
  const site = await scriptedSite()
  const alive = await site.start('alive')
  await alive.reply(KEEP_ALIVE)
  const job = await site.start('job', { settings: { autoNudgeEnabled: false } })
  await job.emit(jobStarts())
  await job.reply('I started the build.')
  const page = await openConsole(site.url, LAPTOP)
  const cases = [
    [alive, 'At 14:30 Bide checks in.', 'uncounted'],
    [job, 'At 14:30 it times out', 'surfaced'],
  ] as const
  for (const [{ sessionId: session }, next, target] of cases) {
    await visit(page, `inspect/${session}`)
    await explanation(page).getByText(next).waitFor()
    await state(page, 'held').click()
    const { decision } = await site.supervisor.get({ session })
    expect(await explanation(page).innerText()).toContain(decision?.summary)
    const ways = await explanation(page).getByRole('listitem').allInnerTexts()
    expect(ways[0]).toMatch(new RegExp(`^The hold ends.*→ ${target}\\s+at 14:30`))
    expect(ways).toContainEqual(expect.stringMatching(/^You choose Check in.*\s+open/))
    expect(ways).toContainEqual(expect.stringMatching(/^The hold ends.*\s+shut\s+Only if /))
    expect(ways.map((way) => way.replace(/→ .*/, '')).join(), 'no name of an event or a guard').not.toMatch(
      /\w\.\w|\b(?:is|may|has|owes)[A-Z]/,
    )
  }
})

test('a session with an open request says so, and that an answer leads out', async () => {
  const site = await scriptedSite()
  const agent = await site.start('asks')
  await agent.emit({ type: 'activity' }, asksPermission('build'))
  const page = await openConsole(site.url, LAPTOP)
  await visit(page, `inspect/${agent.sessionId}`)
  await explanation(page).getByText('The agent needs a permission.').waitFor()
  const text = await explanation(page).innerText()
  expect(text).toMatch(/^Why it is here\s+requestOpen: [^]*Ways out\s+[^\n]*(request|answer)/i)
  expect(text.split(/Ways out/i)[1], 'an event that leaves it where it is').not.toContain('heard from')
})

test('on a laptop every chart is whole at 11 px or more, and the main path runs from left to right', async () => {
  const site = await scriptedSite()
  const agent = await site.start('build')
  await agent.reply(KEEP_ALIVE)
  const page = await openConsole(site.url, LAPTOP)
  const flaws = (frame: Element): string[] => {
    const room = frame.getBoundingClientRect()
    const boxes = [...frame.querySelectorAll('.state:not(.parent) rect:first-of-type, .label rect')]
    const overlap = (a: DOMRect, b: DOMRect) =>
      a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom
    const covered = boxes.filter((one) =>
      boxes.some((other) => one !== other && overlap(one.getBoundingClientRect(), other.getBoundingClientRect())),
    )
    const unreadable = [...frame.querySelectorAll('text')].filter((text) => {
      const { left, right, top, bottom } = text.getBoundingClientRect()
      const px = Number.parseFloat(getComputedStyle(text).fontSize) * (text.getScreenCTM()?.a ?? 0)
      return (
        px < 11 ||
        left < room.left ||
        right > room.right ||
        top < room.top ||
        bottom > Math.min(room.bottom, innerHeight)
      )
    })
    return [...covered, ...unreadable].map((it) => it.parentElement?.querySelector('text')?.textContent ?? '')
  }
  const frame = page.locator('.chart-frame')
  await visit(page, `inspect/${agent.sessionId}`)
  await page.locator('.arrow.next').waitFor({ state: 'attached' })
  const placesOf = (axis: 'x' | 'y', ...keys: string[]) =>
    Promise.all(keys.map(async (key) => (await state(page, key).boundingBox())?.[axis] ?? Number.NaN))
  const orders = [
    await placesOf('y', 'first', 'second', 'third'),
    await placesOf('x', 'running', 'deciding', 'held', 'stopped'),
  ]
  for (const places of orders) expect(places).toEqual(places.toSorted((a, b) => a - b))

  const strong = () => page.locator('.arrow:not(.far)').count()
  const atFirst = await strong()
  expect(atFirst).toBeLessThan((await page.locator('.arrow.far').count()) / 2)
  await state(page, 'surfaced').click()
  await expect.poll(strong, PATIENCE).toBeGreaterThan(atFirst)

  for (const region of await page.getByRole('group', { name: 'Parallel regions' }).getByRole('button').all()) {
    await region.click()
    expect.soft(await frame.evaluate(flaws), await region.innerText()).toEqual([])
  }
  for (const [path, key] of [
    [`${agent.sessionId}/hold`, 'sliding'],
    ['root', 'supervising'],
  ] as const) {
    await visit(page, `inspect/${encodeURIComponent(path)}`)
    await state(page, key).waitFor()
    expect.soft(await frame.evaluate(flaws), path).toEqual([])
  }
})

test('a scenario that is saved after a change of the settings for all replays to the same states', async () => {
  const site = await scriptedSite()
  const agent = await site.start('build')
  await agent.emit(jobStarts())
  await agent.reply('I started the build.')
  await site.clock.advance(30 * MINUTE)
  await site.supervisor.configure({ set: { autoNudgeEnabled: true, waitingPeriodMinutes: 120 } })
  const page = await openConsole(site.url, LAPTOP)
  await visit(page, `inspect/${agent.sessionId}`)
  await page.locator('.state[aria-current=true][data-state=surfaced]').waitFor()
  const file = await downloadOf(page, 'Save as scenario')
  const real = [...file.matchAll(/\} # (\w+)/g)].map(([, status]) => status)
  expect(real.slice(-2)).toEqual(['held', 'surfaced'])
  expect((await simulate(parse(file))).map(({ status }) => status)).toEqual(real)
})

test('600 activity events leave the decisions in the history, and a session that is deleted goes', async () => {
  const site = await scriptedSite()
  const agent = await site.start('chatty')
  await agent.reply(KEEP_ALIVE)
  await agent.emit({ type: 'turn.started' })
  for (let count = 0; count < 600; count++) await agent.emit({ type: 'activity' })
  const page = await openConsole(site.url, LAPTOP)
  await visit(page, `inspect/${agent.sessionId}`)
  await button(page, 'Events and context').click()
  const events = page.getByRole('group', { name: 'Events' })
  await events.getByText(/activity ×\d{3}/).waitFor()
  await events.getByRole('button', { name: /turn\.ended/ }).click()
  await page.getByRole('group', { name: 'This step' }).getByText('keep-alive', { exact: true }).waitFor()

  await site.supervisor.stop({ session: 'chatty' })
  await site.supervisor.remove({ session: 'chatty' })
  await page.getByText('This session has been deleted').waitFor()
  await page.getByRole('link', { name: /^root/ }).waitFor()
  expect(
    await page
      .locator('.drawing')
      .or(page.getByRole('link', { name: /^chatty/ }))
      .count(),
  ).toBe(0)
})
