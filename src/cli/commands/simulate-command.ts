import { createReadStream } from 'node:fs'
import { pathToFileURL } from 'node:url'
import { parse as parseWithComments, type ParseError } from 'jsonc-parser'
import { parse, stringify } from 'yaml'
import { BideError, messageOf } from '../../actors/contract/bide-error.js'
import { durationInWords } from '../../detect/duration-in-words.js'
import { explore, type ExploreOptions } from '../../testing/explore.js'
import { parseScenarios, type ScenarioStep } from '../../testing/scenario.js'
import { simulate as play } from '../../testing/simulate.js'
import type { SimulatedStep } from '../../testing/simulation/stage.js'
import { parseWholeNumber, readWhole } from '../arguments.js'
import { type Cli, usageError } from '../cli.js'
import type { Define } from '../registry.js'
import { formatTable, oneLine } from '../text/terminal-text.js'

const STEP_CHARS = 48

const FORMAT = `
A file is a YAML or JSON list of scenarios. Each has "steps", and optionally "name", "settings", "reportsTo: true" and
"sessions". A session may have "permissions", "attached", "check: true", the index of its "lead" or of the session
that it comes "after", and what its engine can do: inputDuringTurn, wakesItself, resume, denialText and maxToolCall.

The user
  send: TEXT, typed: TEXT      writes through Bide, or in the agent's own terminal
  user: ACTION                 keep_waiting, check_in, dismiss, approve, deny, interrupt, stop, suspend (a stop that keeps
                               the inbox), archive, unsend, discard (a draft), abort, takeover or hand_back
  snooze: 1h, schedule: 15m | none, watch: 1h | none, set: {NAME: VALUE}
The agent
  reply: TEXT                  ends its turn (dropEnd: true, gate: ready)
  say: TEXT                    writes in mid-turn
  tool: call | open | close, job: start | service | end, wakeIn: 20m
  engine: permission | question | plan | withdraw
  engine: wake | activity | end | spend (a dollar) | exit | deaf (reads no input) | listen
  fail: connection | auth | rate_limit (resetIn: 2h)
  wait: 20m | met | cancel, countdown: 10s | cancel
  until: command | url | session | event     beside wait or watch. The event is "ci", and the session the first.
The world
  advance: 30m, restart: 5m, sleep: 8h       time passes, with Bide up, Bide down, or the machine asleep
  agent: TEXT, event: NAME, tell: now | later     another session writes; an event comes; Bide has a notice
  outside: met | unmet | failing | limited | broken     what each look at a condition finds from now on
  disk: full | free, check: pass | fail
On any step
  session: N                   which session it is for, from 0
  together: true               the next step begins before this one is committed
  offline: true                the engine does it while Bide is down
  crashAt: N, failAt: N        Bide dies at the step's Nth commit or effect; the step's Nth write fails

A broken promise or invariant exits with 1.`

interface Flags {
  explore?: true
  seed?: number
  steps?: number
  rules?: string
}

export const simulate: Define = (command, cli) => {
  command
    .argument('[file]', 'the scenarios, or - to read them from stdin')
    .option('--explore', 'play random sessions instead, and print the shortest scenario that breaks something')
    .option('--seed <n>', 'the same seed explores the same steps (default: 1)', parseWholeNumber('--seed', 0))
    .option('--steps <n>', 'how many steps to explore (default: 1000)', parseWholeNumber('--steps', 1))
    .option(
      '--rules <module>',
      'a module that exports your own `invariants` and `gate`, and `settings` to explore with',
    )
    .addHelpText('after', FORMAT)
    .action(async (file: string | undefined, { explore: explores, rules: module, ...length }: Flags) => {
      if (explores ? file !== undefined : file === undefined)
        throw usageError('Give either a file of scenarios or --explore.')
      if (!explores && (length.seed ?? length.steps) !== undefined)
        throw usageError('--seed and --steps are for --explore; leave them out to play a file.')
      const rules = module === undefined ? {} : await importRules(module)
      if (file === undefined) return exploreAndTell(cli, { ...rules, ...length })
      const scenarios = parseScenarios(await readScenarioFile(file))
      const lines = await play(scenarios, rules)
      if (lines.some(({ broken }) => broken)) process.exitCode = 1
      if (cli.json) return lines.forEach((line) => cli.print(line, ''))
      for (const [index, { name, steps }] of scenarios.entries()) {
        const own = lines.filter(({ scenario }) => scenario === index)
        const rows = own.map((line) => [` ${describeStep(steps[line.step] ?? {})}`, line.status, describeResult(line)])
        cli.print(
          null,
          `${index > 0 ? '\n' : ''}${cli.paint('bold', oneLine(name ?? `Scenario ${index}`))}\n${formatTable(rows)}`,
        )
      }
    })
}

async function importRules(file: string): Promise<ExploreOptions> {
  const { invariants, gate, settings }: ExploreOptions = await import(pathToFileURL(file).href).catch((error) => {
    throw usageError(`${file} cannot be imported (${oneLine(messageOf(error))}); give the path of an ES module.`)
  })
  if (!invariants && !gate && !settings)
    throw usageError(`${file} exports no rules; export invariants, gate or settings.`)
  return { ...(invariants && { invariants }), ...(gate && { gate }), ...(settings && { settings }) }
}

/** A failure is all that is printed, so that the output can be saved and played. */
async function exploreAndTell(cli: Cli, options: ExploreOptions): Promise<void> {
  const found = await explore(options)
  if (found.failure) process.exitCode = 1
  const held = `Nothing broke in ${found.steps} steps.`
  cli.print(found, found.failure ? stringify([found.failure], { lineWidth: 0 }).trimEnd() : held)
}

function describeStep({ expect, ...step }: ScenarioStep): string {
  return oneLine(
    Object.entries(step)
      .map(([kind, value]) => `${kind}: ${typeof value === 'object' ? JSON.stringify(value) : value}`)
      .join(', '),
    STEP_CHARS,
  )
}

function describeResult(step: SimulatedStep): string {
  const { refused, hold, dueIn, nudge, inbox, detail, cards, received, notified, reported, rule, broken } = step
  const parts = [
    refused && 'refused',
    hold && `${hold} hold, ${durationInWords((dueIn ?? 0) * 1000)} left`,
    nudge && `${nudge} of 3`,
    inbox && `inbox: ${inbox}${detail ? ` (${detail})` : ''}`,
    cards.length > 0 && `cards: ${cards.join(', ')}`,
    received.length > 0 && `agent got: ${received.join(', ')}`,
    notified.length > 0 && `notified: ${notified.join(', ')}`,
    reported > 0 && 'reported to its lead',
    rule && `rule: ${rule}`,
    broken && `BROKEN: ${broken.join(' ')}`,
  ]
  return parts.filter(Boolean).join('; ')
}

const MAX_FILE_MB = 64
/** Text from a web page brings no-break spaces, which YAML takes for letters. Those inside a reply are kept. */
const PASTED_SPACES = /^[ \u00a0-]*(?:\w+:\u00a0)?/gm

/** What a YAML or JSON file holds, or for `-` stdin. Its shape is not checked. */
async function readScenarioFile(file: string): Promise<unknown> {
  const what = file === '-' ? 'The input' : file
  try {
    const stream = file === '-' ? process.stdin : createReadStream(file)
    const text = await readWhole(stream, { maxMb: MAX_FILE_MB, what, cure: 'split its scenarios into several files' })
    if (text.trim() === '') throw new Error('it is empty')
    return parseJson(text) ?? parseYaml(text)
  } catch (error) {
    if (error instanceof BideError) throw error
    const why = oneLine(messageOf(error).split('\n')[0] ?? '').replace(/:$/, '')
    throw usageError(
      `${what} cannot be read (${why}); give a YAML or JSON list of scenarios, as \`bide simulate --help\` shows.`,
    )
  }
}

function parseYaml(text: string): unknown {
  const spaced = text.replace(PASTED_SPACES, (lead) => lead.replaceAll('\u00a0', ' '))
  return parse(spaced, { maxAliasCount: -1, merge: true })
}

/** JSON is YAML too, but its own parser is far quicker on a large file, and its comments are not YAML's. */
function parseJson(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    const errors: ParseError[] = []
    const value: unknown = parseWithComments(text, errors, { allowTrailingComma: true })
    return errors.length === 0 ? value : undefined
  }
}
