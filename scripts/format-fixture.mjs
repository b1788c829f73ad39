// Writes test/fixtures/format-N.mdb.gz: a store with a session in each state. Once a format is released, its
// fixture is never written again; this is run for a new format only.
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import { ManualClock, scriptedEngine } from '../dist/testing/index.js'
import { openSupervisor } from '../dist/supervisor.js'
import { root } from './steps.mjs'

const KEEP_ALIVE = "Waiting on the build to finish — I'll continue once it completes."
const job = { type: 'job.started', job: { id: 'job', description: 'the build', kind: 'command' } }

const dataDir = mkdtempSync(join(tmpdir(), 'bide-fixture-'))
const [clock, engine] = [new ManualClock(), scriptedEngine()]
const { supervisor: bide, core } = await openSupervisor({
  dataDir,
  clock,
  engines: [engine],
  notifier: { notify() {} },
})

async function start(name, play = () => {}, more = {}) {
  const { id } = await bide.create({ name, prompt: 'Build it.', cwd: '/', env: { GREETING: 'hello' }, ...more })
  await bide.settled()
  await play(engine.agent(id), id)
  await bide.settled()
}

await start('nudged', (agent) => agent.emit(job).then(() => agent.reply('It is compiling.')), {
  settings: { autoNudgeEnabled: true },
})
await start('timed-out', (agent) => agent.reply('[[BIDE_FINAL]]'))
await clock.advance(30 * 60_000)
await start('held', (agent) => agent.reply(`${KEEP_ALIVE} ETA 30 minutes.`))
await start('question', (agent) => agent.reply('Which branch?'))
await start('finished', (agent) => agent.reply('It is built.'))
await start('scheduled', (agent, session) =>
  bide.schedule({ session, everyMs: 3_600_000 }).then(() => agent.reply('[[BIDE_HIBERNATE]]')),
)
await start('member', (agent) => agent.reply('My part is done.'), { reportsTo: 'finished' })
await start('stopped', (_, session) => bide.send({ session, text: 'A draft.' }).then(() => bide.stop({ session })))
await start('archived', (agent) => agent.reply('[[BIDE_ARCHIVE]]'))
await start('indexed', async (agent) => {
  await agent.emit(...Array.from({ length: 10 }, (_, step) => ({ type: 'text', text: `Quokka ${step}.` })))
  await agent.reply('[[BIDE_ARCHIVE]]')
})
await start('running', (_, session) => bide.send({ session, text: 'A pending message.', clientId: 'pending' }))
await start('permission', (agent) =>
  agent.emit({ type: 'request.opened', request: { id: 'r', kind: 'permission', text: 'rm -r build' } }),
)
await start('ruled', async (agent, session) => {
  const asksFor = { command: 'sh test.sh' }
  await agent.emit({ type: 'request.opened', request: { id: 'r', kind: 'permission', text: 'sh test.sh', asksFor } })
  await bide.alwaysAllow({ session })
})
await start('offer', (agent) => agent.reply('It is done, and the tests pass. Want me to add a changelog entry?'))
await bide.create({ name: 'queued', prompt: 'Then this.', cwd: '/', env: {}, after: ['question'], check: 'true' })
await start('wait-event', (_, id) =>
  core.dispatch(id, { type: 'wait.called', callId: 'e', reason: 'CI', durationMs: 7_200_000, until: { event: 'ci' } }),
)
await start('wait-tool', (_, id) =>
  core.dispatch(id, { type: 'wait.called', callId: 'w', reason: 'lunch', durationMs: 600_000, until: null }),
)
await start('probing', (agent) => agent.reply('Standing by for the CI notification.'))
await bide.markAudit({ id: 1, verdict: 'good', reason: 'It was a wait.' })

const format = core.store.get(['meta', 'format'])
const expected = { now: clock.now(), sessions: (await bide.list()).items, transcripts: {} }
for (const { name } of expected.sessions) expected.transcripts[name] = (await bide.transcript({ session: name })).rows
expected.rules = await bide.rules()
const secrets = join(dataDir, 'secrets')
expected.secrets = Object.fromEntries(
  readdirSync(secrets).map((name) => [name, readFileSync(join(secrets, name), 'utf8')]),
)
await bide.close()
const file = join(root, `test/fixtures/format-${format}`)
writeFileSync(`${file}.mdb.gz`, gzipSync(readFileSync(join(dataDir, 'store/data.mdb'))))
writeFileSync(`${file}.json`, `${JSON.stringify(expected)}\n`)
rmSync(dataDir, { recursive: true })
