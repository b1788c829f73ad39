import { existsSync } from 'node:fs'
import { setTimeout as delay } from 'node:timers/promises'
import pidtree from 'pidtree'
import pidusage from 'pidusage'
import { expect, onTestFinished, test } from 'vitest'
import { createSupervisor } from '../../dist/index.js'
import { realEngines } from '../../test/support/real-engines.js'
import { round } from './figures.mjs'
import { REPLIES } from './open-rig.mjs'
import { anonymousMb } from './read-process.mjs'

const SETTLE_MS = 15_000
const IDLE_MS = 20_000
/** Ten minutes become a minute, and the shortest time before parking six seconds. */
const TIME_SCALE = 10
const PATIENTLY = { timeout: 90_000, interval: 5 }

const sum = (items, figureOf) => items.reduce((total, item) => total + figureOf(item), 0)
/** Coarser than the scheduler's count, but it keeps the time of threads that have ended. */
const usedMs = async (pids) => sum(Object.values(await pidusage(pids)), ({ ctime }) => ctime)
const isThere = (pid) => existsSync(`/proc/${pid}`)

test.for(realEngines)('parking $name', { timeout: 300_000 }, async ({ name, sandbox }) => {
  const { data, cwd, env } = await sandbox(() => ({ say: REPLIES.held }))
  const bide = await createSupervisor({
    dataDir: data,
    settings: { desktopNotificationsEnabled: false, timeScale: TIME_SCALE },
  })
  onTestFinished(() => bide.close())
  const { id: session } = await bide.create({ engine: name, cwd, env })
  const view = () => bide.get({ session })
  async function turnMs() {
    const start = performance.now()
    await bide.send({ session, text: 'How is the build?' })
    await expect.poll(async () => (await view()).status, PATIENTLY).toBe('held')
    return performance.now() - start
  }

  await turnMs()
  await delay(SETTLE_MS)
  const pids = await pidtree((await view()).enginePid, { root: true })
  const beforeMs = await usedMs(pids)
  await delay(IDLE_MS)
  const [mb, share] = [sum(pids, anonymousMb), ((await usedMs(pids)) - beforeMs) / IDLE_MS]

  await bide.configure({ session, set: { parkIdleEngineMinutes: 1 } })
  const liveMs = await turnMs()
  await expect.poll(() => pids.filter(isThere), PATIENTLY).toEqual([])
  expect((await view()).status).toBe('held')
  const parkedMs = await turnMs()
  await bide.stop({ session })
  console.log(`${name}: parking ends ${pids.length} processes, ${round(mb)} MB and ${round(share * 100)}% of a core`)
  console.log(`  the next turn takes ${round(parkedMs)} ms, beside ${round(liveMs)} ms with the engine still there`)
})
