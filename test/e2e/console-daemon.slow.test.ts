import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { cheapBide } from '../support/cheap-bide.js'
import { startDaemon } from '../support/start-daemon.js'
import { button, PATIENCE, useConsole, visit } from '../support/use-console.js'

const openConsole = useConsole()

async function onTour() {
  const place = cheapBide()
  const daemon = await startDaemon(place, ['--port', '0'])
  const client = await daemon.connect()
  const page = await openConsole(daemon.url)
  await button(page, 'Start the tour').click()
  const recordFile = join(place.data, 'long-runners.jsonl')
  const record = () => (existsSync(recordFile) ? readFileSync(recordFile, 'utf8') : '')
  const end = async () => {
    await button(page, 'End the tour').click()
    await page.getByText('No sessions yet').waitFor()
    expect([(await client.list()).items, (await client.audit()).items, record()]).toEqual([[], [], ''])
    await expect.poll(place.processes, PATIENCE).toEqual([expect.stringContaining('serve')])
  }
  return { client, page, record, end }
}

test('a tour that is ended at once leaves nothing', async () => {
  await (await onTour()).end()
})

test("each story says what it shows and has an ending, and a tour ended from a session's page leaves nothing", async () => {
  const { client, page, record, end } = await onTour()
  const card = page.getByRole('article', { name: 'demo-runaway' }).filter({ hasText: 'Runaway command' })
  await card.waitFor()
  for (const { id } of (await client.list()).items) {
    const { rows } = await client.transcript({ session: id, after: 0, limit: 5 })
    expect(rows).toContainEqual(expect.objectContaining({ text: expect.stringMatching(/story "\w+" shows a.{30}/) }))
  }
  await page.getByRole('link', { name: 'Inspector' }).click()
  await page.getByRole('link', { name: /^\$ tail -f \/dev\/null/ }).click()
  await page.getByRole('heading', { name: '$ tail -f /dev/null' }).waitFor()
  await page.getByRole('group', { name: 'Explanation' }).getByText('The command ends').waitFor()

  await visit(page, 'session/demo-runaway')
  await button(page, 'Stop command').click()
  await page.getByRole('group', { name: 'Transcript' }).getByText('The log is clean.').waitFor()
  await expect.poll(record, PATIENCE).toContain('tail -f')
  await end()
})

test('unticking a muted card takes only its line from the file, and a setting says which value wins', async () => {
  const place = cheapBide({ BIDE_WAITING_PERIOD_MINUTES: '20' })
  const lines = [
    'mutedCards:',
    '  - long_wait # nightly',
    '  - runaway # we tail logs',
    '  - session_update # chatty',
    '',
  ]
  writeFileSync(place.configFile, lines.join('\n'))
  const daemon = await startDaemon(place, ['--port', '0'])
  const page = await openConsole(daemon.url)
  await visit(page, 'settings')
  await page.getByRole('checkbox', { name: 'runaway' }).click()
  await expect.poll(() => readFileSync(place.configFile, 'utf8'), PATIENCE).toBe(lines.toSpliced(2, 1).join('\n'))

  await page.getByText('Bide was started with 20, from a flag or a variable.').waitFor()
  await page.getByLabel('waitingPeriodMinutes', { exact: true }).fill('45')
  await page.keyboard.press('Enter')
  await page.getByText('45 is in force until Bide restarts, and then 20 wins again.').waitFor()
})
