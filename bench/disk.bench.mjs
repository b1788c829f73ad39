// What a session takes in the store's file, free pages included: one that worked and was archived, and one that is held.
import { readdirSync, readFileSync } from 'node:fs'
import { ManualClock } from '../dist/testing/index.js'
import { printMachine, printRatio } from './support/figures.mjs'
import { openRig, REPLIES } from './support/open-rig.mjs'

const [ARCHIVED, HELD, AT_ONCE] = [40, 1000, 10]
const [TURNS, CALLS] = [5, 30]
const WEEK_MS = 7 * 24 * 3_600_000
/** The lengths of the tools' outputs, in turn. */
const OUTPUT_CHARS = [40, 200, 600, 1200, 2500]

/** Outputs are pieces of this project's source, so that they compress as real ones do. */
const sources = new URL('../src/', import.meta.url)
const files = readdirSync(sources, { recursive: true }).filter((file) => file.endsWith('.ts'))
const text = files.map((file) => readFileSync(new URL(file, sources), 'utf8')).join('')
let [calls, taken] = [0, 0]

async function callTool(agent) {
  const id = `toolu_${crypto.randomUUID().replaceAll('-', '').slice(0, 24)}`
  const chars = OUTPUT_CHARS[(calls += 1) % OUTPUT_CHARS.length]
  const from = (taken += chars) % (text.length - chars)
  await agent.emit({ type: 'tool.started', id, name: 'Read', summary: `src/${files[calls % files.length]}` })
  await agent.emit({ type: 'tool.ended', id, output: text.slice(from, from + chars) })
}

/** Gives the bytes of its transcript's JSON. */
async function workAndArchive(bide, agent) {
  const session = agent.sessionId
  for (let turn = 0; turn < TURNS; turn++) {
    await bide.send({ session, text: 'Find out why the next test is flaky, and fix it.' })
    await bide.settled()
    for (let call = 0; call < CALLS; call++) await callTool(agent)
    await agent.reply(REPLIES.surfaced)
  }
  await bide.archive({ session })
  const { rows } = await bide.transcript({ session, after: 0, limit: 500 })
  if (rows.filter(({ output }) => output).length !== TURNS * CALLS) throw new Error('Some tool calls are missing.')
  return Buffer.byteLength(JSON.stringify(rows))
}

const kbEach = async ({ supervisor }, count) => (await supervisor.status()).storeBytes / 1000 / count

printMachine()
const clock = new ManualClock()
const worked = await openRig({ clock, durable: false })
let transcriptKb = 0
for (let count = 0; count < ARCHIVED; count++)
  transcriptKb += (await workAndArchive(worked.supervisor, ...(await worked.hold(1)))) / 1000 / ARCHIVED
await worked.expect('archived', ARCHIVED)
async function printArchived(when) {
  const figures = { ours: [await kbEach(worked, ARCHIVED)], beside: [transcriptKb], unit: 'kB', atMost: 1.5 }
  printRatio(`an archived session ${when}, beside its transcript's JSON`, figures)
}
await printArchived('as it was written')
await worked.supervisor.compact()
await printArchived('once compacted')
await clock.advance(WEEK_MS)
await worked.supervisor.compact()
await printArchived('once thinned and compacted')

const held = await openRig({ durable: false })
for (let count = 0; count < HELD; count += AT_ONCE) await held.hold(AT_ONCE)
await held.expect('held', HELD)
printRatio('a held session, beside its limit', { ours: [await kbEach(held, HELD)], beside: [8], unit: 'kB', atMost: 1 })
await Promise.all([worked.supervisor.close(), held.supervisor.close()])
