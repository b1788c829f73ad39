import type { Bide, Json, Step } from 'bide/client'
import { statePath } from '../chart/state-value.js'
import { fieldsOf } from '../settings/fields-of.js'
import { asObject } from '../widgets/json-values.js'
import { contextOf, type Move, moveOf, secondsOf } from './move-of.js'

type Settings = Record<string, Json>

interface Scenario {
  name: string
  settings: Record<string, Json>
  reportsTo: boolean
  /** `state` is the state that followed each move in the real session. */
  steps: { move: Move; state: string }[]
  /** What a scenario cannot say, so that the replay may differ. */
  gaps: string[]
}

interface Recording {
  name: string
  /** The default of each setting that a scenario may hold. */
  defaults: Record<string, Json>
  /** Today's settings, for a step of a release that stored none. */
  current: Record<string, Json>
  steps: readonly Step[]
  /** The whole text of each row that `rowsNeeded` names, since history cuts long ones. */
  texts: ReadonlyMap<number, string>
}

/** Turns a session's history into the steps that `bide simulate` plays. */
function scenarioOf({ name, defaults, current, steps, texts }: Recording): Scenario {
  const gaps = new Set<string>()
  const settingsIn = (step: Step | undefined): Settings => {
    if (step && !step.settings) gaps.add("the settings of its older steps, so today's stand in for them")
    const stored = step?.settings ?? current
    return Object.fromEntries(
      Object.entries(defaults).map(([key, usual]) => [key, key in stored ? (stored[key] ?? null) : usual]),
    )
  }
  const played: Scenario['steps'] = []
  const start = firstPlayable(steps)
  if (steps[0]?.seq !== 1) gaps.add('the start of its history, which is no longer stored')
  let inForce = settingsIn(steps[start])
  const settings = changed(defaults, inForce)
  let clock = steps[start]?.at ?? 0
  let state = 'resting'

  for (const [at, step] of steps.entries()) {
    if (at < start) continue
    const { type, restarted, advice } = step.event
    const found = moveOf(steps, at, texts)
    const move = typeof found === 'string' ? void gaps.add(found) : found
    if (asObject(advice).opinion) gaps.add('a second opinion')
    const { timeScale, ...set } = changed(inForce, settingsIn(step))
    inForce = settingsIn(step)
    if (Object.keys(set).length > 0) played.push({ move: { set }, state })
    if (timeScale !== undefined) gaps.add('a change of timeScale')
    if (Object.entries(inForce).some(([key, cap]) => key.endsWith('Usd') && cap))
      gaps.add('its cost, so no spend cap is reached')
    for (const moment of earlierActivity(step, Number(inForce.timeScale))) {
      played.push({ move: { advance: secondsOf(moment - clock) }, state }, { move: { engine: 'activity' }, state })
      clock = moment
    }
    if (restarted || (step.at > clock && (move || type.startsWith('due.')))) {
      played.push({ move: { [restarted ? 'restart' : 'advance']: secondsOf(step.at - clock) }, state })
      clock = step.at
    }
    if (move) played.push({ move, state })
    state = statePath(step.actors[0]?.value)
    const last = played.at(-1)
    if (last) last.state = state
  }
  const reportsTo = typeof contextOf(steps.at(-1)).reportsTo === 'string'
  return { name, settings, reportsTo, steps: played, gaps: [...gaps] }
}

function changed(before: Settings, after: Settings): Settings {
  return Object.fromEntries(Object.entries(after).filter(([key, value]) => String(value) !== String(before[key])))
}

/** Well within every window that activity restarts. */
const ACTIVITY_EVERY_MS = 30_000

/** One step stands for a whole run of activity, which the replay must not take for a silence. */
function earlierActivity({ at, run }: Step, timeScale: number): number[] {
  if (!run) return []
  const length = Math.min(run.count - 1, Math.ceil(((at - run.since) * timeScale) / ACTIVITY_EVERY_MS))
  return Array.from({ length }, (_, nth) => Math.round(run.since + ((at - run.since) * nth) / length))
}

/** A scenario starts on a new session, which a message from the user between turns is most like. */
function firstPlayable(steps: readonly Step[]): number {
  if (steps[0]?.seq === 1) return 0
  const isIdle = (step?: Step): boolean => contextOf(step).turn === null
  return Math.max(
    0,
    steps.findIndex(({ event }, at) => event.type === 'user.send' && isIdle(steps[at - 1])),
  )
}

/** The rows of the transcript that hold the replies of these steps. */
function rowsNeeded(steps: readonly Step[]): number[] {
  const seqs = steps
    .map(contextOf)
    .flatMap(({ turn, lastReplySeq }) => [asObject(asObject(turn).said).seq, lastReplySeq])
  return [...new Set(seqs.filter((seq) => typeof seq === 'number'))]
}

/** Gathers what a session's history lacks, and gives the text of a file that `bide simulate` replays. */
export async function scenarioFile(
  bide: Bide,
  session: string,
  steps: readonly Step[],
): Promise<{ text: string; gaps: string[] }> {
  const [{ name }, { values, schema }] = await Promise.all([bide.get({ session }), bide.settings({ session })])
  const current: Record<string, Json> = values
  // The file is made to be passed on, so it holds no address or command, and its replay asks no model.
  const told = fieldsOf(schema).filter(
    (field) => ['flag', 'number', 'choices'].includes(field.kind) && field.name !== 'secondOpinionEnabled',
  )
  const defaults = Object.fromEntries(told.map((field) => [field.name, field.usual]))
  const texts = new Map<number, string>()
  for (const seq of rowsNeeded(steps)) {
    const [row] = (await bide.transcript({ session, after: seq - 1, limit: 1 })).rows
    if (row && 'text' in row) texts.set(seq, row.text)
  }
  const scenario = scenarioOf({ name, defaults, current, steps, texts })
  return { text: await yamlOf(scenario), gaps: scenario.gaps }
}

async function yamlOf({ name, settings, reportsTo, steps, gaps }: Scenario): Promise<string> {
  const { Document } = await import('yaml')
  const file = new Document()
  const moves = steps.map(({ move, state }) =>
    Object.assign(file.createNode(move, { flow: true }), { comment: ` ${state}` }),
  )
  file.contents = file.createNode([{ name, settings, ...(reportsTo && { reportsTo }), steps: moves }])
  const lines = ['Replay with `bide simulate FILE`. Each comment is the state that followed in the real session.']
  file.commentBefore = [...lines, ...gaps.map((gap) => `Not replayed: ${gap}.`)].map((line) => ` ${line}`).join('\n')
  return file.toString({
    lineWidth: 0,
    defaultStringType: 'QUOTE_DOUBLE',
    defaultKeyType: 'PLAIN',
    doubleQuotedAsJSON: true,
  })
}
