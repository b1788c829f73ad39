import { expect, test } from 'vitest'
import { scriptedSite } from '../support/scripted-site.js'
import { button, useConsole, visit } from '../support/use-console.js'

const openConsole = useConsole()

async function openSession() {
  const site = await scriptedSite()
  const { sessionId: session } = await site.start('build', { permissions: 'deny' })
  const page = await openConsole(site.url, { viewport: { width: 1366, height: 657 } })
  await visit(page, `session/${session}`)
  return { site, page, dialog: page.getByRole('dialog'), get: () => site.supervisor.get({ session }) }
}

test("a session's model and permissions are changed from its details, each without the other", async () => {
  const { page, dialog, get } = await openSession()
  await button(page, 'Change model or permissions…').click()
  await dialog.getByLabel('Model').fill('small')
  await button(page, 'Save').click()
  await page.getByText('It will use the model small').waitFor()
  expect(await get()).toMatchObject({ permissions: 'deny' })

  await button(page, 'Change model or permissions…').click()
  await dialog.getByLabel('When it needs a permission').selectOption('Allow')
  await button(page, 'Save').click()
  await page.getByText('Its permissions are now "allow"').waitFor()
  expect(await page.getByText('It will use the model').count()).toBe(1)
  expect(await get()).toMatchObject({ permissions: 'allow' })
})

test("a refusal is shown in its dialog, and the dialog's field can be corrected", async () => {
  const { page, dialog, get } = await openSession()
  await button(page, 'Rename…').click()
  await dialog.getByLabel('Name').fill('x'.repeat(101))
  await button(page, 'Rename').click()
  await dialog.getByRole('alert').getByText('100').waitFor()
  await dialog.getByLabel('Name').fill('release')
  await page.keyboard.press('Enter')
  await dialog.waitFor({ state: 'detached' })
  expect(await get()).toMatchObject({ name: 'release' })
})

test('the dialog for a new session fits a laptop with all its fields open, and keeps Start in sight on a phone', async () => {
  const { page, dialog } = await openSession()
  await button(page, 'New session').click()
  await dialog.getByLabel('In a git worktree').check()
  await dialog.getByLabel('Check, run outside').fill('npm test')
  await dialog.getByLabel('Attempts').waitFor()
  expect(await dialog.evaluate((it) => it.scrollHeight - it.clientHeight)).toBe(0)
  await page.setViewportSize({ width: 390, height: 664 })
  await dialog.getByLabel('Prompt').scrollIntoViewIfNeeded()
  const start = (await button(page, 'Start').boundingBox())!
  expect(start.y + start.height).toBeLessThan(664)
})
