import axe from 'axe-core'
import type { Browser, BrowserContextOptions, Page } from 'playwright-core'
import { afterAll, beforeEach, expect, onTestFinished } from 'vitest'
import { openBrowser } from './open-browser.js'

/** Bounds a hang on a loaded machine. No passing test waits for it. */
export const PATIENCE = { timeout: 60_000 }

/**
 * Shares one browser among a file's tests, and gives the function that opens a fresh tab. A test fails if its tab
 * throws, breaks the content security policy, or asks another site for anything.
 */
export function useConsole(): (url: string, options?: BrowserContextOptions) => Promise<Page> {
  let browser: Browser
  beforeEach(async () => void (browser ??= await openBrowser()))
  afterAll(() => browser?.close())
  return async (url, options) => {
    const context = await browser.newContext({ viewport: { width: 1360, height: 860 }, ...options })
    context.setDefaultTimeout(PATIENCE.timeout)
    const page = await context.newPage()
    const faults: string[] = []
    page.on('pageerror', (error) => faults.push(error.message))
    page.on('console', (message) => message.text().includes('Content Security Policy') && faults.push(message.text()))
    page.on('request', (request) => new URL(request.url()).origin !== new URL(url).origin && faults.push(request.url()))
    onTestFinished(async () => {
      await context.close()
      expect(faults).toEqual([])
    })
    await page.goto(url)
    return page
  }
}

/** What axe-core finds serious or critical in the page as it stands. */
export async function seriousFindings(page: Page, options: axe.RunOptions): Promise<string[]> {
  if (!(await page.evaluate(() => 'axe' in globalThis))) await page.evaluate(axe.source)
  const { violations } = await page.evaluate<axe.AxeResults>(
    `axe.run(${JSON.stringify({ ...options, resultTypes: ['violations'] })})`,
  )
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`))
}

export async function downloadOf(page: Page, button: string): Promise<string> {
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('button', { name: button }).click(),
  ])
  return Buffer.concat(await (await download.createReadStream()).toArray()).toString()
}

/** Presses a key once the item that it answers has been in view for long enough. */
export async function pressWhenRead(page: Page, key: string): Promise<void> {
  await page.locator(`[aria-keyshortcuts="${key}"][aria-disabled=false]`).waitFor()
  await page.keyboard.press(key.length === 1 ? key.toLowerCase() : key)
}

export const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true })

/** Goes to a view, such as `session/build`, without loading the page again. */
export const visit = (page: Page, path: string) => page.goto(new URL(`#/${path}`, page.url()).href)
