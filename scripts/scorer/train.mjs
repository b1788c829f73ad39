// Rebuilds src/detect/wording/weights.ts from the examples beside this file. With --check, fails if it is stale.
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { runnerImport } from 'vite'
import { root } from '../steps.mjs'
import { expand, pick, randomFrom, readExamples } from './expand-examples.mjs'

const SEED = 20
/** A line is drawn a least number of times, and more for each different sentence that a trial of draws gives. */
const MIN_DRAWS_PER_LINE = 40
const TRIAL_DRAWS = 40
const DRAWS_PER_VARIANT = 2
/** For each example, how many reports have one word swapped for any other. */
const SWAPS = 0.35
/** For each example, how many reports are made up of stray words. */
const JUMBLES = 0.5
const EPOCHS = 5
const RATE = 0.2
/** Hiding some features at each step spreads the weight over all the cues of a sentence, since a real one has only some. */
const DROPOUT = 0.15
/** Pulls the weight of a word that decides nothing to zero, so that a long sentence does not add up to a verdict. */
const SHRINK = 0.008
/** The share of the examples that are joined to a piece of a report, which must not change their label. */
const PADDED = 0.5
/** A rarer feature is an accident of the padding. */
const MIN_USES = 17
const MIN_STORED_WEIGHT = 5

/** Stands first in every example, so its weights are the bias. */
const ALWAYS = 0
const NOUN_LISTS = ['work', 'helper', 'helpers', 'thing', 'fact', 'name', 'time']

const load = async (file) => (await runnerImport(join(root, 'src/detect', file))).module
const { clausesOf, featuresOf, KEYS, tokensOf } = await load('wording/features.ts')
const { LABELS, shareOf, WEIGHT_UNIT } = await load('wording/scorer.ts')
const { packTable } = await load('wording/weight-table.ts')
const { readSentences } = await load('text/read-sentences.ts')
let random
/** The keys of single words. One that decides nothing keeps its row, since the scorer must know which it has met. */
const metWords = new Set()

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
  // Each language starts the stream anew, so that a change to one leaves the others' examples as they were.
  random = randomFrom(SEED)
  const reports = lines.filter(({ label }) => label === 'report')
  const prose = reports.flatMap((line) => Array.from({ length: 5 }, () => `${withoutMark(expand(line, random))} `))
  const long = prose.filter((text) => piecesOf(text).length > 8)
  const anyWords = (most = 8) => runOf(piecesOf(pick(long, random)), between(2, most))

  const drawn = lines.flatMap((line) => {
    if (line.label !== 'report' && !LABELS.includes(line.label))
      throw new Error(`${line.where} is under [${line.label}]; the sections are report, ${LABELS.join(', ')}.`)
    const draw = () => expand(line, random, anyWords)
    const variants = new Set(Array.from({ length: TRIAL_DRAWS }, draw)).size
    return Array.from({ length: MIN_DRAWS_PER_LINE + DRAWS_PER_VARIANT * variants }, () => ({
      label: line.label,
      text: draw(),
    }))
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

  // Nor does a word that only requests happen to use, such as "secret", make one of a short report.
  const frames = drawn.filter(({ label, text }) => label === 'report' && piecesOf(text).length > 1)
  const vocabulary = stray.filter((words) => !words.includes(' '))
  const swaps = Array.from({ length: SWAPS * drawn.length }, () => {
    const pieces = piecesOf(pick(frames, random).text)
    return {
      label: 'report',
      text: pieces.with(between(1, pieces.length - 1), `${pick(vocabulary, random)} `).join(''),
    }
  })

  const padded = drawn.map(({ label, text }) => {
    const chance = random()
    if (chance < PADDED / 2) return { label, text: `${anyWords(16)}${pick([',', ',', ':'], random)} ${text}` }
    if (chance > PADDED) return { label, text }
    const start = withoutMark(text)
    return { label, text: `${start}${pick([',', ''], random)} ${anyWords(16)}${text.slice(start.length)}` }
  })
  return [...padded, ...jumbles, ...swaps].map(({ label, text }) => {
    const clause = clausesOf(wordsOf(text)).join(', ')
    for (const token of tokensOf(clause)) metWords.add(KEYS.part(token))
    return { label: LABELS.indexOf(label), keys: Int32Array.of(ALWAYS, ...featuresOf(clause, KEYS)) }
  })
}

/** Logistic regression by AdaGrad, with an L1 penalty. A report has the label -1, and no weights. */
function train(examples) {
  const uses = new Map()
  for (const { keys } of examples) for (const key of keys) uses.set(key, (uses.get(key) ?? 0) + 1)
  const common = [...uses.keys()].filter((key) => uses.get(key) >= MIN_USES)
  const rowOf = new Map(common.map((key, at) => [key, at * LABELS.length]))
  const weights = new Float64Array(common.length * LABELS.length)
  const seen = new Float64Array(weights.length).fill(0.3)
  const steps = examples.map(({ label, keys }) => ({
    label,
    share: shareOf(keys.length - 1),
    rows: Array.from(keys, (key) => rowOf.get(key)).filter((row) => row !== undefined),
  }))

  const learn = ({ label, share, rows }) => {
    const active = rows.filter((_, at) => at === 0 || random() > DROPOUT)
    const odds = LABELS.map((_, at) => {
      let sum = 0
      for (const row of active) sum += weights[row + at] * (row ? share : 1)
      return Math.exp(sum)
    })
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

  // The mean over the later epochs depends less on which examples came last.
  const mean = new Float64Array(weights.length)
  for (let epoch = 0; epoch < EPOCHS; epoch++) {
    for (let step = 0; step < steps.length; step++) learn(pick(steps, random))
    if (epoch > 0) for (const [at, weight] of weights.entries()) mean[at] += weight / (EPOCHS - 1)
  }
  return [...rowOf].map(([key, row]) => [
    key,
    Array.from(mean.subarray(row, row + LABELS.length), (weight) => Math.round(weight / WEIGHT_UNIT)),
  ])
}

const examples = readExamples().flatMap(drawExamples)
const [[, bias], ...rows] = train(examples)
const table = new Map(
  rows.filter(([key, weights]) => metWords.has(key) || weights.some((weight) => Math.abs(weight) >= MIN_STORED_WEIGHT)),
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
