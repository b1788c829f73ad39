import { test } from 'vitest'
import { busyDay } from '../support/busy-day.js'
import { scriptedSite } from '../support/scripted-site.js'
import { useConsole, visit } from '../support/use-console.js'
import { SCREENS, viewChecker } from '../support/view-checker.js'

const openConsole = useConsole()

test.each(SCREENS)(
  'the main views fit a %s, with no serious axe-core finding',
  { timeout: 240_000 },
  async (screen, options) => {
    const site = await scriptedSite({ name: 'claude' })
    const page = await openConsole(site.url, options)
    const check = viewChecker(page, screen, site.dataDir)

    await check('welcome', '.welcome')
    const id = await busyDay(site)
    await page.reload()
    await check('inbox', '.choice')
    await visit(page, `session/${id}`)
    await check('session', '.tag')
    await visit(page, `inspect/${id}`)
    await check('inspector', '.label.taken')
    await visit(page, 'audit')
    await check('audit', '.audit li')
    await visit(page, 'settings')
    await check('settings', '[role=switch]')
    await page.keyboard.press('n')
    await check('new', 'dialog[open]')
  },
)
