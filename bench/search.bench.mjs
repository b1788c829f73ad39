// `bide search` over 10,000 archived sessions of varied text. `node search.bench.mjs 150` runs one size.
import { execFileSync } from 'node:child_process'
import { rmSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { keys } from '../dist/actors/store/keys.js'
import { joinPacks, rowsAfter } from '../dist/actors/store/row-packs.js'
import { markUnindexed } from '../dist/actors/store/search-index.js'
import { openDataFolder } from '../dist/io/store/open-data-folder.js'
import { interleave, printMachine, printRatio, round } from './support/figures.mjs'
import { openRig, REPLIES } from './support/open-rig.mjs'
import { variedText } from './support/varied-text.mjs'

const SESSIONS = 10_000
const TOOL_CALLS = process.argv[2] ? [Number(process.argv[2])] : [10, 150]
const [ROUNDS, ABSENT_WORDS, SEED] = [3, 20, 1]
/** The lengths of the tools' outputs, in turn. */
const OUTPUT_CHARS = [40, 200, 600, 1200, 2500]
const MAIN = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url))

const text = variedText(SEED)
const commit = text.hash()
/** What is searched for, and how many sessions the command prints. Only the oldest session has the rare ones. */
const SEARCHES = [
  ['a rare word', 'quokka', 1],
  ['a rare hash', commit.slice(0, 7), 1],
  ['a rare path', 'src/billing/retry-queue.ts', 1],
  ['a common and a rare word', 'function quokka', 1],
  ['an absent word', 'marmalade', 0],
  ['an absent word of two characters', '袋鼠', 0],
  ['a common word', 'function', 50],
]

async function playOldest(toolCalls) {
  const { supervisor, dataDir, hold } = await openRig({ durable: false })
  const [agent] = await hold(1)
  const session = agent.sessionId
  await supervisor.send({ session, text: `Mind the quokka function of ${commit} in src/billing/retry-queue.ts.` })
  for (let call = 0; call < toolCalls; call++) {
    const id = `toolu_${text.hash().slice(0, 24)}`
    await agent.emit({ type: 'tool.started', id, name: 'Read', summary: 'a file' }, { type: 'tool.ended', id })
  }
  await agent.reply(REPLIES.surfaced)
  await supervisor.archive({ session })
  await supervisor.settled()
  await supervisor.close()
  return { dataDir, session }
}

/** Every fifth output starts with a hash. */
function withOwnText(row, quote) {
  if (row.kind === 'message' || row.kind === 'reply') return { ...row, text: quote(300).text }
  if (row.kind !== 'tool') return row
  const { path, text: output } = quote(OUTPUT_CHARS[row.seq % OUTPUT_CHARS.length])
  return { ...row, summary: path, output: row.seq % 5 === 0 ? `${text.hash()} ${output}` : output }
}

/** Rows as Bide would pack them. To write them one by one first would double the time of filling. */
function packed(rows) {
  const joined = new Map([...rows, ...joinPacks(rows)].map((write) => [write.key, write]))
  return [...joined.values()].filter(({ value }) => value !== null)
}

/** To play them all would take an hour, so the others are copies with their own text, which Bide then indexes itself. */
async function fill(toolCalls) {
  const { dataDir, session } = await playOldest(toolCalls)
  const store = openDataFolder(dataDir, { durable: false })
  const record = store.get(keys.session(session))
  const rows = Array.from(rowsAfter(store, session, 0), ({ json }) => JSON.parse(json))
  for (let order = 2; order <= SESSIONS; order++) {
    const [id, quote] = [text.hash().slice(0, 10), text.project()]
    const written = store.commit([
      { key: keys.session(id), value: record.replaceAll(session, id) },
      { key: keys.tag('all', order), value: id },
      ...packed(rows.map((row) => ({ key: keys.row(id, row.seq), value: JSON.stringify(withOwnText(row, quote)) }))),
      ...markUnindexed({ id, rows: rows.length }),
    ])
    if (order % 100 === 0) await written
  }
  if (store.count(['session']) !== SESSIONS) throw new Error('Some sessions are missing.')
  await store.close()
  const start = performance.now()
  const { supervisor } = await openRig({ dataDir, durable: false })
  await supervisor.settled()
  const { storeBytes } = await supervisor.status()
  await supervisor.close()
  const indexing = `each indexed in ${round((performance.now() - start) / SESSIONS)} ms`
  console.log(`${SESSIONS} sessions of ${toolCalls} tool calls, ${round(storeBytes / 1e6)} MB, ${indexing}`)
  return dataDir
}

function printBesideASecond(work, ours) {
  printRatio(`${work}, beside a second`, { ours, beside: ours.map(() => 1000), unit: 'ms', atMost: 1 })
}

printMachine()
const absentWords = text.absentWords(ABSENT_WORDS)
for (const toolCalls of TOOL_CALLS) {
  const dataDir = await fill(toolCalls)
  const bide = (...args) =>
    execFileSync(process.execPath, [MAIN, ...args, '--data', dataDir, '--json'], { encoding: 'utf8', stdio: 'pipe' })
  function timeSearch(words, hits) {
    const start = performance.now()
    const found = bide('search', words).split('\n').length - 1
    if (found !== hits) throw new Error(`A search for ${words} found ${found} sessions, not ${hits}.`)
    return performance.now() - start
  }
  printBesideASecond('the first search, for a rare word, with no daemon', [timeSearch('quokka', 1)])
  bide('daemon', 'start')
  try {
    const sides = SEARCHES.map(([work, words, hits]) => [work, () => timeSearch(words, hits)])
    for (const [work, times] of Object.entries(await interleave(ROUNDS, Object.fromEntries(sides))))
      printBesideASecond(work, times)
    const times = absentWords.map((word) => timeSearch(word, 0))
    printBesideASecond(`${ABSENT_WORDS} absent words of a programmer, one a round`, times)
    const slowest = Math.max(...times)
    printBesideASecond(`the slowest of them, ${absentWords[times.indexOf(slowest)]}`, [slowest])
  } finally {
    bide('daemon', 'stop')
    rmSync(dataDir, { recursive: true })
  }
}
