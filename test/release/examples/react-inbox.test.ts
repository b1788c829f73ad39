import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { build, preview } from 'vite'
import { expect, onTestFinished, test } from 'vitest'
import { scriptedSite } from '../../support/scripted-site.js'
import { PATIENCE, useConsole } from '../../support/use-console.js'

const openPage = useConsole()

test('the React inbox shows what needs the user, and answers it', async () => {
  const site = await scriptedSite()
  const root = fileURLToPath(new URL('../../../examples/react-inbox', import.meta.url))
  const config = { root, logLevel: 'silent', build: { outDir: join(site.dataDir, 'page') } }
  await build(config)
  const server = await preview({ ...config, preview: { host: '127.0.0.1', port: 0 } })
  onTestFinished(() => server.close())
  const { origin } = new URL(server.resolvedUrls.local[0])
  await site.supervisor.configure({ set: { allowedOrigins: [origin] } })

  await (await site.start('asking')).reply('Should I keep <b>the old</b> API?')
  const page = await openPage(`${origin}/#${site.url}`)
  const asking = page.getByRole('region', { name: 'asking' })
  expect(await asking.locator('pre').textContent()).toBe('Should I keep <b>the old</b> API?')

  const request = { id: 'make', kind: 'permission', tool: 'Shell', text: 'make all' }
  await (await site.start('building')).emit({ type: 'request.opened', request })
  await page.getByRole('region', { name: 'building' }).getByRole('button', { name: 'Approve' }).click()
  await asking.getByLabel('Reply').fill('Keep it.')
  await page.keyboard.press('Enter')
  await page.getByText('Nothing needs you.').waitFor()

  const lastRow = async (session) => (await site.supervisor.transcript({ session })).rows.at(-1)
  await expect.poll(() => lastRow('building'), PATIENCE).toMatchObject({ kind: 'answer', allowed: true })
  await expect.poll(() => lastRow('asking'), PATIENCE).toMatchObject({ kind: 'message', text: 'Keep it.' })
})
