// Shows that classifyTurn is linear: no reply may cost more per byte than three times an ordinary one of its size.
import { pathToFileURL } from 'node:url'
import { classifyTurn } from '../dist/detect/index.js'
import { buildRelease, RELEASE } from './peer/start-release.mjs'
import { interleave, printRatio } from './support/figures.mjs'

const MAX_RATIO = 3
const SIZES = { '100 kB': 100_000, '10 MB': 10_000_000 }
const KEEP_ALIVE = "Waiting on a background process to finish — I'll continue once it completes."
const QUESTION = 'The lock is in, and all tests pass. Want me to add a note to the changelog?'

const ORDINARY = `The flaky test came from a shared temp folder. Two workers wrote \`state.json\` at once, and the second won.

## What changed

- **\`src/store.ts\`** takes a lock before it writes, and releases it in a \`finally\` block.
- Each test gets its own folder, so they can run in parallel again.

\`\`\`ts
await withLock(path, () => writeFile(path, body))
\`\`\`

All 214 tests pass, ten times in a row. The lock adds about a millisecond to each write, which no caller notices.

`

/** Each is repeated to the size and closed by the keep-alive, the ending that makes the rules read most. */
const SHAPES = {
  'one word': 'a',
  spaces: ' ',
  'line separators': '\u2028',
  'blank lines': '\n',
  'short sentences': 'a. ',
  'question marks': 'why? ',
  'nested quotes': '> ',
  'nested lists': '- ',
  'list items': '- a\n',
  emphasis: '*_',
  underscores: '_',
  backticks: '`a',
  fences: '```\n',
  'open quotes': " 'a",
  brackets: '[[',
  markers: '[[BIDE_CARD]]\n',
  links: 'http://',
  'lone surrogates': '\uD83D',
  'waiting on': 'waiting on ',
  "I'll": "I'll ",
  'once you': 'once you ',
  'if you want': 'if you want ',
  'from you': 'from you ',
  offers: 'If you want, I can add a test. ',
  'another script': '设置已更新',
}

/** The least processor time of several runs, since a busy machine only ever adds to it. */
function bestNs(text, calls, runs, classify = classifyTurn) {
  let best = Infinity
  for (let run = 0; run < runs; run++) {
    const start = process.cpuUsage()
    for (let call = 0; call < calls; call++) classify(text)
    const { user, system } = process.cpuUsage(start)
    best = Math.min(best, ((user + system) * 1000) / calls)
  }
  return best
}

function nsPerByte(unit, size) {
  const text = `${unit.repeat(size / unit.length)}[[x\n\n${KEEP_ALIVE}`
  return bestNs(text, size > 1e6 ? 1 : 4, size > 1e6 ? 2 : 4) / Buffer.byteLength(text)
}

const firstStart = process.cpuUsage()
classifyTurn(ORDINARY)
const first = process.cpuUsage(firstStart)
console.log(`the first verdict: ${((first.user + first.system) / 1000).toFixed(0)} ms`)

const shortNs = bestNs(ORDINARY, 500, 9)
console.log(`a keep-alive: ${(bestNs(KEEP_ALIVE, 2000, 9) / 1000).toFixed(0)} µs`)
console.log(`a question: ${(bestNs(QUESTION, 2000, 9) / 1000).toFixed(0)} µs`)
console.log(`an ordinary reply of ${ORDINARY.length} bytes: ${(shortNs / 1000).toFixed(0)} µs`)

const dist = await buildRelease()
if (dist) {
  const released = await import(pathToFileURL(`${dist}/detect/index.js`))
  const microseconds = (classify) => () => bestNs(ORDINARY, 500, 3, classify) / 1000
  const rounds = await interleave(7, { ours: microseconds(classifyTurn), beside: microseconds(released.classifyTurn) })
  printRatio(`an ordinary report, beside release ${RELEASE}`, { ...rounds, unit: 'µs', atMost: 0.5 })
}

const ratios = { 'ordinary, against the short one': {} }
for (const [name, size] of Object.entries(SIZES)) {
  const baseline = nsPerByte(ORDINARY, size)
  ratios['ordinary, against the short one'][name] = Number((baseline / (shortNs / ORDINARY.length)).toFixed(2))
  for (const [shape, unit] of Object.entries(SHAPES)) {
    ratios[shape] = { ...ratios[shape], [name]: Number((nsPerByte(unit, size) / baseline).toFixed(2)) }
  }
}
console.log('cost per byte, as a multiple of an ordinary reply of the same size:')
console.table(ratios)

const worst = Math.max(...Object.values(ratios).flatMap(Object.values))
console.log(`worst: ${worst} (at most ${MAX_RATIO})`)
if (worst > MAX_RATIO) process.exitCode = 1
