// `bide search` for a word that only the oldest of 10,000 archived sessions has, so that it reads them all.
import { execFileSync } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { keys } from '../dist/actors/store/keys.js'
import { openDataFolder } from '../dist/io/store/open-data-folder.js'
import { interleave, printMachine, printRatio } from './support/figures.mjs'
import { openRig, REPLIES } from './support/open-rig.mjs'

const SESSIONS = 10_000
const ROUNDS = 5
const MAIN = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url))

const call = (_, number) => [
  { type: 'tool.started', id: `call-${number}`, name: 'Bash', summary: `npx vitest run test/part-${number}.test.ts` },
  { type: 'tool.ended', id: `call-${number}`, output: ` ✓ test/part-${number}.test.ts (12 tests) 41ms\n`.repeat(12) },
]

/** Plays one session, and copies its record and rows, since to play them all would take an hour. */
async function fill(toolCalls) {
  const { supervisor, dataDir, hold } = await openRig({ durable: false })
  const [agent] = await hold(1)
  await supervisor.send({ session: agent.sessionId, text: 'Mind the quokka.' })
  await agent.emit(...Array.from({ length: toolCalls }, call).flat())
  await agent.reply(REPLIES.surfaced)
  const { id, rowCount } = await supervisor.archive({ session: agent.sessionId })
  await supervisor.close()
  const store = openDataFolder(dataDir, { durable: false })
  const records = [...store.scan({ prefix: keys.session(id) }), ...store.scan({ prefix: ['row', id] })]
  for (let order = 2; order <= SESSIONS; order++) {
    const copy = Math.random().toString(36).slice(2, 12)
    const writes = records.map(({ key, value }) => ({
      key: key.with(1, copy),
      value: value.replaceAll(id, copy).replaceAll('quokka', 'wombat'),
    }))
    const written = store.commit([...writes, { key: keys.tag('all', order), value: copy }])
    if (order % 100 === 0) await written
  }
  if (store.count(['tag', 'all']) !== SESSIONS) throw new Error('Some sessions are missing.')
  await store.close()
  return { dataDir, rowCount }
}

printMachine()
for (const toolCalls of [10, 150]) {
  const { dataDir, rowCount } = await fill(toolCalls)
  const bide = (...args) =>
    execFileSync(process.execPath, [MAIN, ...args, '--data', dataDir, '--json'], { encoding: 'utf8' })
  const timed =
    (...args) =>
    () => {
      const start = performance.now()
      // This also throws if there is not exactly one line.
      JSON.parse(bide(...args))
      return performance.now() - start
    }
  bide('daemon', 'start')
  try {
    const times = await interleave(ROUNDS, { ours: timed('search', 'quokka'), beside: timed('ls', '-n', '1') })
    printRatio(`a search of ${SESSIONS} sessions of ${rowCount} rows, beside \`bide ls -n 1\``, {
      ...times,
      unit: 'ms',
    })
    printRatio('the same, beside a second', {
      ours: times.ours,
      beside: times.ours.map(() => 1000),
      unit: 'ms',
      atMost: 1,
    })
  } finally {
    bide('daemon', 'stop')
  }
}
