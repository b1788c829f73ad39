import { join } from 'node:path'
import type { Page } from 'playwright-core'
import { expect } from 'vitest'
import { seriousFindings } from './use-console.js'

/** Name a folder here to get a picture of every view. */
const { SCREENSHOTS } = process.env

const LAPTOP = { viewport: { width: 1366, height: 657 } }
const PHONE = { viewport: { width: 375, height: 760 }, hasTouch: true }

export const SCREENS = [
  ['laptop', LAPTOP],
  ['phone', PHONE],
] as const

function withoutPath(path: string): void {
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT)
  while (texts.nextNode()) texts.currentNode.nodeValue = texts.currentNode.nodeValue?.replace(path, '~/code') ?? ''
}

/** Checks, once `drawn` is there, that the page fits its window and has no serious axe-core finding in either theme. */
export function viewChecker(page: Page, screen: (typeof SCREENS)[number][0], dataDir: string) {
  return async (name: string, drawn: string): Promise<void> => {
    await page.locator(drawn).first().waitFor()
    const overflowPx = await page
      .locator('html, .top-bar nav, main, dialog[open]')
      .evaluateAll((all) => all.map((it) => it.scrollWidth - it.clientWidth))
    expect.soft(overflowPx.filter(Boolean), name).toEqual([])
    if (SCREENSHOTS) await page.evaluate(withoutPath, dataDir)
    for (const colorScheme of ['dark', 'light'] as const) {
      await page.emulateMedia({ colorScheme })
      if (SCREENSHOTS) await page.screenshot({ path: join(SCREENSHOTS, `${name}-${screen}-${colorScheme}.png`) })
      // The dark theme changes only colours, and the phone changes none.
      const rules = { 'color-contrast': { enabled: screen === 'laptop' } }
      if (colorScheme === 'light') expect.soft(await seriousFindings(page, { rules }), name).toEqual([])
      else if (screen === 'laptop')
        expect.soft(await seriousFindings(page, { runOnly: ['color-contrast'] }), `${name}, dark`).toEqual([])
    }
  }
}
