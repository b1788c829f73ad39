import { expect, test } from 'vitest'
import { isAlive } from '../../src/daemon/find-daemon.js'
import { baselineAcpCommand } from '../support/baseline-acp-command.js'
import { cheapBide, KEEP_ALIVE } from '../support/cheap-bide.js'
import { startDaemon } from '../support/start-daemon.js'
import { PATIENCE, useConsole } from '../support/use-console.js'

const openConsole = useConsole()

test('a hold goes on counting down to the same deadline through a killed daemon', async () => {
  const place = cheapBide()
  const daemon = await startDaemon(place, ['--port', '0'])
  const client = await daemon.connect()
  await client.create({
    name: 'build',
    engine: 'acp',
    command: baselineAcpCommand('--load'),
    prompt: `say ${KEEP_ALIVE}`,
  })
  const page = await openConsole(daemon.url)
  await page.getByRole('link', { name: /^build.*waiting/ }).click()
  const left = page.getByRole('region', { name: 'Waiting' }).locator('time')
  const secondsLeft = async (): Promise<number> =>
    (await left.innerText()).split(' ').reduce((sum, part) => sum * 60 + Number.parseInt(part, 10), 0)
  const dueAt = await left.getAttribute('datetime')
  const atFirst = await secondsLeft()

  daemon.child.kill('SIGKILL')
  await daemon.done
  await page.getByText('Reconnecting to Bide').waitFor()
  await startDaemon(place, ['--port', new URL(daemon.url).port])
  await page.getByText('Reconnecting to Bide').waitFor({ state: 'detached' })
  await expect.poll(secondsLeft, PATIENCE).toBeLessThan(atFirst)
  expect(await left.getAttribute('datetime')).toBe(dueAt)
  expect((await client.get({ session: 'build' })).hold?.dueAt).toBe(Date.parse(dueAt ?? ''))

  await page.getByLabel('Message to build').fill('say Still here.')
  await page.keyboard.press('Enter')
  await page.getByRole('group', { name: 'Transcript' }).getByText('Still here.', { exact: true }).waitFor()
})

test('with no engine the tour shows a wait, a question and a runaway card, whose Stop ends the command, and leaves nothing', async () => {
  const daemon = await startDaemon(cheapBide(), ['--port', '0'])
  const client = await daemon.connect()
  const page = await openConsole(daemon.url)
  await page.getByText('No coding agent was found').waitFor()
  await page.getByRole('button', { name: 'Start the tour' }).click()
  await page
    .getByRole('link', { name: /^demo-.*waiting/ })
    .first()
    .waitFor()
  await page.getByRole('article', { name: 'demo-question' }).waitFor()
  const card = page.getByRole('article', { name: 'demo-runaway' }).filter({ hasText: 'Runaway command' })
  await card.waitFor()
  const pids = (await client.commands({ session: 'demo-runaway' })).flatMap((command) => command.pids)
  expect(pids).not.toEqual([])
  await page.getByRole('link', { name: 'Inspector' }).click()
  const watch = page.getByRole('link', { name: /tail -f/ })
  await page.locator('[role=listitem]:has-text("demo-runaway") + [role=listitem]').filter({ has: watch }).click()
  await page.locator('[data-state=carded][aria-current=true]').waitFor()
  await page.getByRole('link', { name: /^Inbox/ }).click()
  await card.getByText('Runaway command').click()
  await card.getByRole('button', { name: 'Stop command' }).click()
  await card.waitFor({ state: 'detached' })
  for (const pid of pids) await expect.poll(() => isAlive(pid), PATIENCE).toBe(false)

  await page.getByRole('button', { name: 'End the tour' }).click()
  await page.getByText('No sessions yet').waitFor()
})
