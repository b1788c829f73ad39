// What a large history costs the console, as a ratio to a small one: the first screen, and each frame of a scroll.
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { chromium } from 'playwright-core'
import { createSupervisor } from '../dist/index.js'
import { findProgram } from '../dist/io/files.js'
import { scriptedEngine } from '../dist/testing/index.js'
import { serveBridge } from '../dist/ui-bridge/server/serve-bridge.js'

const FRAMES = 120
const consoleDir = fileURLToPath(new URL('../dist/console', import.meta.url))
const executablePath = process.env.CHROMIUM_PATH ?? findProgram('chromium', process.env)
if (!executablePath) throw new Error('This benchmark needs Chromium. Install it, or set CHROMIUM_PATH.')

async function fill(supervisor, engine, sessions, rows) {
  const { id } = await supervisor.create({ name: 'long', prompt: 'Go.', env: {} })
  await supervisor.settled()
  const text = (row) => `Step **${row}** changed \`src/a.ts\`. ${'It went well. '.repeat(row % 20)}`
  for (let row = 0; row < rows; row += 500) {
    await engine.agent(id).emit(...Array.from({ length: 500 }, (_, at) => ({ type: 'text', text: text(row + at) })))
  }
  await engine.agent(id).reply('Is that enough?')
  for (let made = 0; made < sessions; made += 250) {
    await Promise.all(Array.from({ length: 250 }, () => supervisor.create({ env: {} })))
  }
}

/** The processor time that the page's main thread spends on some work, in ms. Other load on the machine does not add to it. */
async function processorMs(page, work) {
  const devtools = await page.context().newCDPSession(page)
  await devtools.send('Performance.enable', { timeDomain: 'threadTicks' })
  const read = async () =>
    (await devtools.send('Performance.getMetrics')).metrics.find(({ name }) => name === 'TaskDuration').value
  const before = await read()
  await work()
  const seconds = (await read()) - before
  await devtools.detach()
  return seconds * 1000
}

async function scrollMs(page, label) {
  const scroll = async ([name, frames]) => {
    const list = document.querySelector(`[aria-label="${name}"]`)
    for (let frame = 0; frame < frames; frame++) {
      list.scrollBy(0, 80)
      await new Promise((resolve) => requestAnimationFrame(resolve))
    }
  }
  return (await processorMs(page, () => page.evaluate(scroll, [label, FRAMES]))) / FRAMES
}

async function measure(browser, sessions, rows) {
  const dataDir = mkdtempSync(join(tmpdir(), 'bide-bench-'))
  const engine = scriptedEngine()
  const supervisor = await createSupervisor({ dataDir, engines: [engine], notifier: { notify() {} } })
  const bridge = await serveBridge({ bide: supervisor, token: 'bench', version: 'bench', consoleDir })
  const page = await browser.newPage()
  try {
    await fill(supervisor, engine, sessions, rows)
    const firstScreens = []
    await page.goto(`${bridge.url}/#token=bench`)
    for (let round = 0; round < 5; round++) {
      await page.reload({ waitUntil: 'commit' })
      firstScreens.push(await page.evaluate(timeOfFirstScreen))
      await page.getByText((sessions + 1).toLocaleString('en'), { exact: true }).waitFor()
    }
    const list = await scrollMs(page, 'All sessions')
    await page.getByRole('link', { name: 'Open session' }).click()
    await page.getByRole('button', { name: 'Go to the start' }).click()
    await page.getByText('Go.', { exact: true }).waitFor({ timeout: 120_000 })
    const transcript = await scrollMs(page, 'Transcript')
    return {
      'first screen': firstScreens.sort((a, b) => a - b)[2],
      'session list, a frame': list,
      'transcript, a frame': transcript,
    }
  } finally {
    await page.close()
    await bridge.close()
    await supervisor.close()
    rmSync(dataDir, { recursive: true, force: true })
  }
}

async function timeOfFirstScreen() {
  while (!document.querySelector('.need') || !document.querySelector('.session-row')) {
    await new Promise((resolve) => requestAnimationFrame(resolve))
  }
  return performance.now()
}

const browser = await chromium.launch({ executablePath })
try {
  const small = await measure(browser, 250, 500)
  const large = await measure(browser, 5000, 50_000)
  console.log('250 sessions and 500 rows, against 5,000 and 50,000 (medians)')
  for (const name of Object.keys(small)) {
    const ratio = (large[name] / small[name]).toFixed(2)
    console.log(`  ${name}: ${small[name].toFixed(1)} ms, ${large[name].toFixed(1)} ms, ratio ${ratio}`)
  }
} finally {
  await browser.close()
}
