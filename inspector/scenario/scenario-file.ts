import type { Bide, Json, Step } from 'bide/client'
import { fieldsOf } from '../settings/fields-of.js'
import { asObject, statePath } from '../widgets/json-values.js'
import { contextOf, type Move, moveOf, secondsOf } from './move-of.js'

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
  /** Those that differ from the defaults. */
  settings: Record<string, Json>
  steps: readonly Step[]
  /** The whole text of each row that `rowsNeeded` names, since history cuts long ones. */
  texts: ReadonlyMap<number, string>
}

/** Turns a session's history into the steps that `bide simulate` plays. */
function scenarioOf({ name, settings, steps, texts }: Recording): Scenario {
  const gaps = new Set<string>()
  const played: Scenario['steps'] = []
  const start = firstPlayable(steps)
  if (steps[0]?.seq !== 1) gaps.add('the start of its history, which is no longer stored')
  if (settings.maxUnattendedUsd) gaps.add('its cost, so the spend cap is never reached')
  let clock = steps[start]?.at ?? 0
  let state = 'resting'

  for (const [at, step] of steps.entries()) {
    if (at < start) continue
    const { type, restarted, advice } = step.event
    const found = moveOf(steps, at, texts)
    const move = typeof found === 'string' ? void gaps.add(found) : found
    if (asObject(advice).opinion) gaps.add('a second opinion')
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
export async function scenarioFile(bide: Bide, session: string, steps: readonly Step[]): Promise<string> {
  const [{ name }, { values, schema }] = await Promise.all([bide.get({ session }), bide.settings({ session })])
  const current: Record<string, Json> = values
  // The file is made to be passed on, so it holds no address or command, and its replay asks no model.
  const changed = fieldsOf(schema)
    .filter((field) => ['flag', 'number', 'choices'].includes(field.kind) && field.name !== 'secondOpinionEnabled')
    .filter((field) => String(current[field.name]) !== String(field.usual))
  const settings = Object.fromEntries(changed.map((field) => [field.name, current[field.name] ?? null]))
  const texts = new Map<number, string>()
  for (const seq of rowsNeeded(steps)) {
    const [row] = (await bide.transcript({ session, after: seq - 1, limit: 1 })).rows
    if (row && 'text' in row) texts.set(seq, row.text)
  }
  return yamlOf(scenarioOf({ name, settings, steps, texts }))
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
