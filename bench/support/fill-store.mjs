// `node fill-store.mjs DIR COUNT` fills a data folder with held sessions whose engines are parked.
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { ManualClock } from '../../dist/testing/index.js'
import { openRig } from './open-rig.mjs'
import { anonymousMb } from './read-process.mjs'

const BATCH = 500
const YEAR_MS = 365 * 24 * 3_600_000

const [dataDir, count] = [process.argv[2], Number(process.argv[3])]
// A year ahead, so that no hold ends while a daemon has the folder. 200 batches a minute apart fit in one hold.
const clock = new ManualClock(Date.now() + YEAR_MS)
const rig = await openRig({ dataDir, clock, settings: { parkIdleEngineMinutes: 1, waitingPeriodMinutes: 240 } })
let peakMb = anonymousMb(process.pid)
const sampling = setInterval(() => (peakMb = Math.max(peakMb, anonymousMb(process.pid))), 50)
for (let made = 0; made < count; made += BATCH) {
  await rig.hold(Math.min(BATCH, count - made))
  await clock.advance(60_000)
}
clearInterval(sampling)
await rig.expect('held', count)
if ((await rig.supervisor.status()).engines > 0) throw new Error('Some engines were not parked.')
await rig.supervisor.close()
writeFileSync(join(dataDir, 'filled.json'), JSON.stringify({ peakMb }))
