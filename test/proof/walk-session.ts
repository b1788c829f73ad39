import { expect } from 'vitest'
import { fromTransition, type StateValue } from 'xstate'
import { getAdjacencyMap } from 'xstate/graph'
import { type Settings, settingsSchema } from '../../src/actors/contract/settings.js'
import type { Row } from '../../src/actors/contract/views.js'
import { viewOf } from '../../src/actors/host/session-view.js'
import { stepCopy } from '../../src/actors/host/step-actor.js'
import { type SessionStep, stepSession } from '../../src/actors/host/step-session.js'
import type { SessionSnapshot } from '../../src/actors/store/session-record.js'
import { machines } from '../../src/machines/machines.js'
import { type Identity, newSession } from '../../src/machines/session/context.js'
import { deadlinesOf } from '../../src/machines/session/deadlines.js'
import { type Session, sessionOf } from '../../src/machines/session/modes.js'
import type { SessionEvent } from '../../src/machines/session/events.js'
import { checkCommit } from '../../src/testing/promises/check-commit.js'
import { type Commit, type Memory, remember } from '../../src/testing/promises/commit.js'
import { scriptedEngine } from '../../src/testing/scripted-engine.js'
import type { ChartCoverage } from './chart-coverage.js'
import { type Move, MOVES } from './session-moves.js'

const deadlinesIn = (snapshot) => deadlinesOf(sessionOf(snapshot))
const JUMP_MS = 25 * 3_600_000
const MAX_DEADLINES_AT_ONCE = 50

/** How often each route through the chart is also taken from its plans, as the host takes it. */
const COMPARISONS = 3
const compared = new Map<string, number>()

function compareWithPlans(own: SessionStep, fromPlans: () => SessionStep): void {
  const route = JSON.stringify([own.trace.transitions, own.snapshot.value])
  const count = compared.set(route, (compared.get(route) ?? 0) + 1).get(route)
  if (count > COMPARISONS) return
  const resultOf = ({ snapshot, out, trace }: SessionStep) =>
    JSON.parse(
      JSON.stringify([snapshot, out, trace.transitions], (name, it) => (name === 'syncSnapshot' ? undefined : it)),
    )
  expect(resultOf(fromPlans())).toEqual(resultOf(own))
}

export interface Walk {
  moves: Move[]
  /** The moves that lead to where the walk begins. */
  from?: Move[]
  settings?: Partial<Settings>
  identity?: Partial<Identity>
  /** The regions that it follows, beside the status, the request and the two tools. */
  regions?: string[]
  /** What tells two sessions in the same states apart. Times and unbounded counts are left out, so that a walk ends. */
  tells(session: Session): unknown[]
}

interface Place {
  snapshot: SessionSnapshot
  memory: Memory
  path: Move[]
}

/** Lets `xstate/graph` make every move from every state that it finds. Gives each breach with its shortest path. */
export function walkSession(walk: Walk, coverage: ChartCoverage): { steps: number; broken: string[] } {
  const settings = settingsSchema.parse(walk.settings ?? {})
  const broken = new Map<string, string>()
  let steps = 0

  /** One commit. The snapshot comes to it through JSON, so there is a restart before every one (P4). */
  function play(from: Place, move: Move): Place {
    const path = [...from.path, move]
    let snapshot: SessionSnapshot = JSON.parse(JSON.stringify(from.snapshot))
    let now = snapshot.context.updatedAt + 1
    const rows = new Map<number, Row>()
    const events: Commit['events'] = []
    const apply = (event: SessionEvent): void => {
      const step = stepSession(snapshot, event, now, settings)
      compareWithPlans(step, () => stepSession(snapshot, event, now, settings, stepCopy))
      const { out, trace, snapshot: next } = step
      steps += 1
      coverage.took(trace.transitions)
      if (out.refusal) return
      snapshot = next
      events.push(event as Commit['events'][number])
      for (const row of out.rows) rows.set(row.seq, row)
    }
    if (move === 'tick' || move === 'jump') {
      now = move === 'jump' ? now + JUMP_MS : Math.max(now, deadlinesIn(snapshot)[0]?.dueAt ?? now)
      for (let [due] = deadlinesIn(snapshot); due && due.dueAt <= now; [due] = deadlinesIn(snapshot)) {
        if (events.length === MAX_DEADLINES_AT_ONCE) throw new Error(`A ${due.kind} deadline never clears: ${path}`)
        apply({ type: `due.${due.kind}`, ...(move === 'jump' && { missed: true }) })
      }
    } else apply(MOVES[move]({ session: snapshot.context, id: `move-${path.length}`, now }))
    if (events.length === 0) return from

    coverage.rested(machines.session.root, snapshot.value as StateValue)
    for (const name of ['hold', 'probe'] as const) {
      const child = snapshot.children[name]
      if (child) coverage.rested(machines[name].root, child.snapshot.value as StateValue)
    }
    const { rows: known, messages, wait } = from.memory
    const memory = { ...from.memory, rows: new Map(known), messages: new Map(messages), wait: { ...wait } }
    const written = [...rows.values()].sort((first, second) => first.seq - second.seq)
    for (const { promise, text } of checkCommit(memory, {
      after: viewOf(snapshot, settings),
      rows: written,
      events,
      settings,
    })) {
      const kind = text.replaceAll(/\d+/g, '')
      if (!broken.has(kind)) broken.set(kind, `${promise}: ${text} After: ${path.join(', ')}`)
    }
    return { snapshot, memory, path }
  }

  const { capabilities } = scriptedEngine()
  const identity = { id: 'walker', name: 'walker', engine: 'scripted', cwd: '/', reportsTo: null, overrides: {} }
  const context = newSession({ ...identity, capabilities, permissions: 'ask', ...walk.identity }, 1)
  const { snapshot } = stepSession(context, { type: 'created' }, 1, settings)
  const start = (walk.from ?? []).reduce(play, { snapshot, memory: remember(viewOf(snapshot, settings)), path: [] })
  getAdjacencyMap(
    fromTransition((place: Place, { type }: { type: Move }) => play(place, type), start),
    {
      events: walk.moves.map((type) => ({ type })),
      serializeState({ context: { snapshot } }) {
        const children = Object.values(snapshot.children).map((child) => child.snapshot.value)
        const regions = ['status', 'request', 'waitTool', 'countdown', ...(walk.regions ?? [])]
        return JSON.stringify([
          regions.map((region) => snapshot.value[region]),
          children,
          walk.tells(sessionOf(snapshot)),
        ])
      },
    },
  )
  return { steps, broken: [...broken.values()] }
}
