import { openBrowser } from './open-browser.js'

/** Reads JUnit XML with the browser's strict parser: the counts of tests, failures and errors, and each case's outcome. */
export async function readJunit(xml: string): Promise<{ totals: unknown[]; cases: unknown[][] }> {
  const browser = await openBrowser()
  try {
    return await (
      await browser.newPage()
    ).evaluate((text) => {
      const parsed = new DOMParser().parseFromString(text, 'application/xml')
      const mistake = parsed.querySelector('parsererror')
      if (mistake) throw new Error(mistake.textContent)
      return {
        totals: ['tests', 'failures', 'errors'].map((name) => parsed.querySelector('testsuite')?.getAttribute(name)),
        cases: Array.from(parsed.querySelectorAll('testcase'), (one) => [
          one.getAttribute('name'),
          one.firstElementChild?.tagName,
          one.textContent,
        ]),
      }
    }, xml)
  } finally {
    await browser.close()
  }
}
