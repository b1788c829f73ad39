import { join } from 'node:path'
import { expect, test } from 'vitest'
import { busyDay } from '../support/busy-day.js'
import { scriptedSite } from '../support/scripted-site.js'
import { seriousFindings, useConsole, visit } from '../support/use-console.js'

const openConsole = useConsole()

/** Name a folder here to get a picture of every view. */
const { SCREENSHOTS } = process.env

const LAPTOP = { width: 1366, height: 657 }
const PHONE = { viewport: { width: 375, height: 760 }, hasTouch: true }

const LOOKS = [
  ['light', { colorScheme: 'light', viewport: LAPTOP }],
  ['dark', { colorScheme: 'dark', viewport: LAPTOP }],
  ['phone', { colorScheme: 'light', ...PHONE }],
  ...(SCREENSHOTS ? ([['phone-dark', { colorScheme: 'dark', ...PHONE }]] as const) : []),
] as const

/** The dark theme changes only colours, and the phone changes none. */
const RULES = {
  light: {},
  dark: { runOnly: ['color-contrast'] },
  phone: { rules: { 'color-contrast': { enabled: false } } },
  'phone-dark': { runOnly: ['color-contrast'] },
}

function withoutPath(path: string): void {
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT)
  while (texts.nextNode()) texts.currentNode.nodeValue = texts.currentNode.nodeValue?.replace(path, '~/code') ?? ''
}

test.each(LOOKS)('every view fits the window and has no serious axe-core finding: %s', async (look, options) => {
  const site = await scriptedSite({ name: 'claude' })
  const page = await openConsole(site.url, options)
  const check = async (name: string, drawn: string): Promise<void> => {
    await page.locator(drawn).first().waitFor()
    expect.soft(await seriousFindings(page, RULES[look]), name).toEqual([])
    const overflowPx = await page
      .locator('html, .top-bar nav, main')
      .evaluateAll((all) => all.map((it) => it.scrollWidth - it.clientWidth))
    expect.soft(overflowPx, name).toEqual([0, 0, 0])
    if (!SCREENSHOTS) return
    await page.evaluate(withoutPath, site.dataDir)
    await page.screenshot({ path: join(SCREENSHOTS, `${name}-${look}.png`) })
  }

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
})
