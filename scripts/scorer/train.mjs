// Rebuilds src/detect/wording/weights.ts from the examples beside this file. With --check, fails if it is stale.
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { runnerImport } from 'vite'
import { root } from '../steps.mjs'
import { expand, pick, randomFrom, readExamples } from './expand-examples.mjs'

const SEED = 20
const MAX_DRAWS_PER_LINE = 40
const MIN_DRAWS_PER_LINE = 20
/** For each example, how many reports are made up of stray words. */
const JUMBLES = 0.5
const EPOCHS = 8
const RATE = 0.2
/** Hiding some features at each step spreads the weight over all the cues of a sentence, since a real one has only some. */
const DROPOUT = 0.15
/** Pulls the weight of a word that decides nothing to zero, so that a long sentence does not add up to a verdict. */
const SHRINK = 0.008
/** The share of the examples that are joined to a piece of a report, which must not change their label. */
const PADDED = 0.5
/** A rarer feature is an accident of the padding. */
const MIN_USES = 8
const MIN_STORED_WEIGHT = 4

/** Stands first in every example, so its weights are the bias. */
const ALWAYS = '^'
const NOUN_LISTS = ['work', 'helper', 'helpers', 'thing', 'fact', 'name', 'time']

const load = async (file) => (await runnerImport(join(root, 'src/detect', file))).module
const { clausesOf, featuresOf, keyOf, NAMES } = await load('wording/features.ts')
const { LABELS, shareOf, WEIGHT_UNIT } = await load('wording/scorer.ts')
const { packTable } = await load('wording/weight-table.ts')
const { readSentences } = await load('text/read-sentences.ts')
const random = randomFrom(SEED)

function wordsOf(text) {
  return readSentences(text, /$^/g)
    .sentences.map(({ words }) => words)
    .join(' ')
}

/** Words, or single characters in the scripts that the scorer reads by the character. */
const piecesOf = (text) => text.match(/[\u3040-\ud7af] ?|[^ \u3040-\ud7af]+ ?/g) ?? []
const between = (min, max) => min + Math.floor(random() * (max - min + 1))
const withoutMark = (text) => text.replace(/[.。!！?？:：]+$/, '')

function runOf(pieces, length) {
  const from = between(0, Math.max(0, pieces.length - length))
  return pieces
    .slice(from, from + length)
    .join('')
    .trim()
}

/** Draws sentences from the lines of one language, and surrounds them with words that must not change their label. */
function drawExamples(lines) {
  const reports = lines.filter(({ label }) => label === 'report')
  const prose = reports.flatMap((line) => Array.from({ length: 5 }, () => `${withoutMark(expand(line, random))} `))
  const long = prose.filter((text) => piecesOf(text).length > 8)
  const anyWords = (most = 8) => runOf(piecesOf(pick(long, random)), between(2, most))

  const drawn = lines.flatMap((line) => {
    if (line.label !== 'report' && !LABELS.includes(line.label))
      throw new Error(`${line.where} is under [${line.label}]; the sections are report, ${LABELS.join(', ')}.`)
    const draw = () => expand(line, random, anyWords)
    const variants = new Set(Array.from({ length: MAX_DRAWS_PER_LINE }, draw)).size
    return Array.from({ length: MIN_DRAWS_PER_LINE + variants }, () => ({ label: line.label, text: draw() }))
  })

  // A word or two of a wait or a request, out of their place, make neither. Nor does the name of a job.
  const stray = [
    ...new Set(drawn.flatMap(({ text }) => [1, 2].map((length) => runOf(piecesOf(withoutMark(text)), length)))),
  ]
  const nouns = NOUN_LISTS.flatMap((name) => lines[0].lists.get(name) ?? [])
  const jumbles = Array.from({ length: JUMBLES * drawn.length }, () => {
    const parts = Array.from(
      { length: between(1, 4) },
      () => `${anyWords(5)} ${pick(pick([stray, nouns], random), random)}`,
    )
    return { label: 'report', text: `${parts.join(' ')} ${anyWords(4)}.` }
  })

  const padded = drawn.map(({ label, text }) => {
    const chance = random()
    if (chance < PADDED / 2) return { label, text: `${anyWords(16)}${pick([',', ',', ':'], random)} ${text}` }
    if (chance > PADDED) return { label, text }
    const start = withoutMark(text)
    return { label, text: `${start}${pick([',', ''], random)} ${anyWords(16)}${text.slice(start.length)}` }
  })
  return [...padded, ...jumbles].map(({ label, text }) => ({
    label: LABELS.indexOf(label),
    features: [ALWAYS, ...featuresOf(clausesOf(wordsOf(text)).join(', '), NAMES)],
  }))
}

/** Logistic regression by AdaGrad, with an L1 penalty. A report has the label -1, and no weights. */
function train(examples) {
  const uses = new Map()
  for (const { features } of examples) for (const feature of features) uses.set(feature, (uses.get(feature) ?? 0) + 1)
  const names = [...uses.keys()].filter((feature) => uses.get(feature) >= MIN_USES)
  const rowOf = new Map(names.map((feature, at) => [feature, at * LABELS.length]))
  const weights = new Float64Array(names.length * LABELS.length)
  const seen = new Float64Array(weights.length).fill(0.3)
  const steps = examples.map(({ label, features }) => ({
    label,
    share: shareOf(features.length - 1),
    rows: features.flatMap((each) => rowOf.get(each) ?? []),
  }))

  for (let step = 0; step < EPOCHS * steps.length; step++) {
    const { label, share, rows } = pick(steps, random)
    const active = rows.filter((_, at) => at === 0 || random() > DROPOUT)
    const odds = LABELS.map((_, at) =>
      Math.exp(active.reduce((sum, row) => sum + weights[row + at] * (row ? share : 1), 0)),
    )
    const total = odds.reduce((sum, each) => sum + each, 1)
    for (let at = 0; at < LABELS.length; at++) {
      const error = odds[at] / total - (at === label ? 1 : 0)
      for (const row of active) {
        const rate = RATE / Math.sqrt((seen[row + at] += error * error))
        const moved = weights[row + at] - rate * error
        weights[row + at] = Math.sign(moved) * Math.max(0, Math.abs(moved) - (row && rate * SHRINK))
      }
    }
  }
  return [...rowOf].map(([feature, row]) => [feature, [...weights.subarray(row, row + LABELS.length)]])
}

const examples = readExamples().flatMap(drawExamples)
const [[, bias], ...rows] = train(examples).map(([name, weights]) => [
  name,
  weights.map((weight) => Math.round(weight / WEIGHT_UNIT)),
])
// A word that decides nothing keeps its row, since the scorer must know which words it has met.
const table = new Map(
  rows
    .filter(([name, weights]) => !name.includes(' ') || weights.some((weight) => Math.abs(weight) >= MIN_STORED_WEIGHT))
    .map(([name, weights]) => [keyOf(name), weights]),
)
const lines = packTable(table)
  .match(/.{1,120}/g)
  .map((line) => line.replace(/[\\`$]/g, '\\$&'))
const source = `// Generated by \`npm run scorer\` from scripts/scorer/examples. weight-table.ts has the format.
export const BIAS = { ${LABELS.map((label, at) => `${label}: ${bias[at]}`).join(', ')} }
export const WEIGHTS: string = \`\\
${lines.join('\\\n')}\`
`
const file = join(root, 'src/detect/wording/weights.ts')
if (!process.argv.includes('--check')) {
  writeFileSync(file, source)
  console.log(
    `${examples.length} examples gave ${table.size} weights, ${Math.round(Buffer.byteLength(source) / 1000)} kB.`,
  )
} else if (readFileSync(file, 'utf8') !== source) {
  console.error('The weights are not those that the examples give; run `npm run scorer`.')
  process.exitCode = 1
}
