import type { Page } from 'playwright-core'
import { expect, test } from 'vitest'
import { createMachine } from 'xstate'
import { parse } from 'yaml'
import { simulate } from '../../src/testing/index.js'
import { KEEP_ALIVE } from '../support/cheap-bide.js'
import { scriptedSite } from '../support/scripted-site.js'
import { downloadOf, PATIENCE, useConsole } from '../support/use-console.js'

const openConsole = useConsole()
const lit = (page: Page, state: string) => page.locator(`.state[aria-current=true][data-state=${state}]`)

test('a state lights up live, and the slider goes back to before a restart', async () => {
  const site = await scriptedSite()
  const agent = await site.start('build')
  const page = await openConsole(site.url)
  await page.getByRole('link', { name: 'Inspector' }).click()
  await lit(page, 'running').waitFor()
  await agent.reply(KEEP_ALIVE)
  await lit(page, 'held').waitFor()
  expect(await lit(page, 'running').count()).toBe(0)
  expect(await page.locator('.arrow.taken[data-from=deciding][data-to=held]').count()).toBe(1)
  const { decision } = await site.supervisor.get({ session: 'build' })
  await page.getByRole('group', { name: 'Explanation' }).getByText(String(decision?.rule), { exact: true }).waitFor()
  await page.getByRole('link', { name: /^hold/ }).click()
  await lit(page, 'sliding').waitFor()

  await site.restart()
  await agent.emit({ type: 'turn.started' })
  await agent.reply('Which branch should I merge into?')
  await lit(page, 'surfaced').waitFor()
  // Now the steps from before the restart can come only from the store.
  await page.reload()
  await page.getByRole('link', { name: /^build surfaced/ }).click()
  await lit(page, 'surfaced').waitFor()
  const steps = await site.supervisor.history({ owner: 'build' })
  await page
    .getByRole('slider', { name: 'History' })
    .fill(String(steps.findIndex(({ rule }) => rule === decision?.rule)))
  await lit(page, 'held').waitFor()
  await page.keyboard.press('[')
  await lit(page, 'running').waitFor()
  await page.getByRole('button', { name: 'Live' }).click()
  await lit(page, 'surfaced').waitFor()

  const replayed = await simulate(parse(await downloadOf(page, 'Save as scenario')))
  expect(replayed.map(({ hold }) => hold)).toContain('keep_alive')
  expect(replayed.at(-1)).toMatchObject({ status: 'surfaced', inbox: 'question' })
})

test('a page that can no longer fetch a part of itself offers a reload', async () => {
  const site = await scriptedSite()
  const page = await openConsole(site.url)
  await site.start('build')
  await page.getByRole('link', { name: /^build/ }).waitFor()
  await page.route('**/assets/*.js', (route) => route.fulfill({ status: 404 }), { times: 1 })
  await page.getByRole('link', { name: 'Inspector' }).click()
  await page.getByRole('button', { name: 'Save as scenario' }).click()
  await page.getByRole('button', { name: 'Reload' }).click()
  await lit(page, 'running').waitFor()
})

test("Stately's inspector gets charts and states only after a yes, and no words unless those are ticked", async () => {
  const site = await scriptedSite()
  const agent = await site.start('build', { prompt: 'A secret prompt.' })
  const page = await openConsole(site.url)
  // The browser is served this stand-in for the hosted page, which is never contacted.
  const standIn = `<script>got = []; onmessage = ({ data }) => got.push(data)
    opener.postMessage({ type: '@statelyai.connected' }, '*')</script>`
  await page
    .context()
    .route('https://stately.ai/**', (route) => route.fulfill({ contentType: 'text/html', body: standIn }))
  await page.getByRole('link', { name: 'Inspector' }).click()
  await page.getByRole('button', { name: 'Stately…' }).click()
  expect(page.context().pages()).toHaveLength(1)
  const [stately] = await Promise.all([
    page.waitForEvent('popup'),
    page.getByRole('button', { name: 'Open stately.ai' }).click(),
  ])
  await page.getByRole('button', { name: 'Stop sending to Stately' }).waitFor()
  await agent.reply(`The walrus build is running. ${KEEP_ALIVE}`)

  const received = () =>
    stately.evaluate<{ type: string; sessionId: string; definition?: string }[]>('window.got ?? []')
  const id = `root/${agent.sessionId}`
  await expect
    .poll(received, PATIENCE)
    .toContainEqual(expect.objectContaining({ sessionId: `${id}/hold`, parentId: id }))
  const events = await received()
  const { definition = '' } = events.find(({ type, sessionId }) => type === '@xstate.actor' && sessionId === id) ?? {}
  expect(createMachine(JSON.parse(definition)).getStateNodeById('held').invoke).toMatchObject([{ src: 'hold' }])
  expect(JSON.stringify(events)).not.toMatch(/secret|walrus/)
})
