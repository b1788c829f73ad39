import { expect, test } from 'vitest'
import { scriptedSite } from '../support/scripted-site.js'
import { button, PATIENCE, useConsole } from '../support/use-console.js'
import { webhookServer } from '../support/webhook-server.js'

const openConsole = useConsole()
const MAX_ROWS_IN_PAGE = 100

test("HTML, script links and images in an agent's text stay text, in every view", async () => {
  const site = await scriptedSite()
  const { url: elsewhere, posts } = await webhookServer()
  const text = [
    `<script>window.ran = true</script> <img src="${elsewhere}/a.png" onerror="window.ran = true">`,
    `[one](javascript:window.ran=true) [two](JaVa&#83;cript:window.ran=true) <javascript:window.ran=true>`,
    `[three](data:text/html,x) [four](#/settings) ![a chart](${elsewhere}/b.png) [the docs](${elsewhere}/docs)`,
    '| a |\n| :-: |\n| <b style="color:red">b</b> |',
    'Shall I go on?',
  ].join('\n\n')
  const agent = await site.start('<i>name</i>', { prompt: text })
  await agent.emit(
    { type: 'tool.started', id: 't', name: 'Shell', summary: text },
    { type: 'tool.ended', id: 't', output: text },
  )
  await agent.reply(text)
  const page = await openConsole(site.url)
  const views = {
    inbox: '.home',
    [`session/${agent.sessionId}`]: '.transcript',
    audit: '.audit',
    inspect: '.inspector',
  }
  for (const [path, selector] of Object.entries(views)) {
    await page.goto(new URL(`#/${path}`, site.url).href)
    if (path === 'inspect') await button(page, 'Events and context').click()
    await page.locator(selector).getByText('<script>window.ran = true</script>').first().waitFor()
    expect(await page.locator('main :is(script, img, i, b[style])').count()).toBe(0)
    const links = await page.locator('.markdown a').evaluateAll((all) => all.map((link) => link.getAttribute('href')))
    expect(links.filter((href) => !href?.startsWith(elsewhere))).toEqual([])
  }
  expect(await page.evaluate('window.ran')).toBeUndefined()
  expect(posts).toEqual([])

  await agent.emit(
    { type: 'turn.started' },
    { type: 'request.opened', request: { id: 'r', kind: 'permission', text: 'echo \u202Eab' } },
  )
  await page.getByRole('link', { name: /^Inbox/ }).click()
  await page.locator('.verbatim').getByText('echo \\u{202e}ab').waitFor()
})

test('the token leaves the address bar, a reload stays signed in, and a wrong one says what to do and is not kept', async () => {
  const site = await scriptedSite()
  const page = await openConsole(site.url)
  await page.getByText('No sessions yet').waitFor()
  expect(page.url()).not.toContain('token')
  await page.reload()
  await page.getByText('No sessions yet').waitFor()
  await page.goto(`${site.url}-wrong`)
  await page.getByText('This tab is not signed in').waitFor()
  expect(page.url()).not.toContain('token')
  await page.reload()
  await page.getByText('No sessions yet').waitFor()
})

test('5,000 sessions and 50,000 rows stay out of the page, and the first screen does not wait for them', async () => {
  const site = await scriptedSite()
  const agent = await site.start('oldest')
  await agent.reply('Is that enough?')
  await site.clock.advance(1000)
  for (let made = 0; made < 5000; made += 500) {
    await Promise.all(
      Array.from({ length: 500 }, (_, at) => site.supervisor.create({ name: `s${made + at}`, env: {} })),
    )
  }
  const { list } = site.supervisor
  let release = (): void => {}
  const released = new Promise<void>((resolve) => (release = resolve))
  let rowsRead = 0
  site.supervisor.list = (params) => (params?.inbox ? list(params) : released.then(() => list(params)))
  // Committing the rows would take most of this file's time. The benchmark reads real ones.
  site.supervisor.transcript = async ({ before = 50_001, limit = 0 }) => {
    const seqs = Array.from({ length: limit }, (_, at) => before - limit + at).filter((seq) => seq > 0)
    rowsRead += seqs.length
    return {
      rows: seqs.map((seq) => ({ seq, at: 0, turn: 1, kind: 'text', hidden: false, text: `Row ${seq}.` })),
      rowCount: 50_000,
    }
  }

  const page = await openConsole(site.url)
  await page.getByRole('article', { name: 'oldest' }).getByText('Is that enough?').waitFor()
  const sessions = page.getByRole('group', { name: 'All sessions' })
  await sessions.getByRole('link').nth(5).waitFor()
  release()
  await page.getByText('5,001', { exact: true }).waitFor()
  await sessions.evaluate((element) => element.scrollTo(0, element.scrollHeight))
  await sessions.locator('[aria-posinset="5001"]').waitFor()
  expect(await sessions.getByRole('listitem').count()).toBeLessThan(MAX_ROWS_IN_PAGE)

  await page.getByRole('link', { name: 'Open session' }).click()
  const rows = page.getByRole('group', { name: 'Transcript' })
  await rows.getByText('Row 50000.').waitFor()
  expect(rowsRead).toBe(200)
  await rows.evaluate((element) => element.scrollTo(0, 0))
  await expect.poll(() => rowsRead, PATIENCE).toBeGreaterThan(200)
  await page.getByRole('button', { name: 'Go to the start' }).click()
  await rows.getByText('Row 1.').waitFor()
  expect(await rows.getByRole('listitem').count()).toBeLessThan(MAX_ROWS_IN_PAGE)
  await page.getByRole('button', { name: 'Latest' }).click()
  await rows.getByText('Row 50000.').waitFor()
})
