import { describe, expect, test } from 'vitest'
import { createActor, fromTransition, type StateValue } from 'xstate'
import { getAdjacencyMap } from 'xstate/graph'
import { type Persisted, stepActor } from '../../src/actors/host/step-actor.js'
import { machines } from '../../src/machines/machines.js'
import type { RootEvent } from '../../src/machines/root.js'
import { ChartCoverage } from './chart-coverage.js'
import { walkSession } from './walk-session.js'
import { WALKS } from './walks.js'

describe('a walk of the session, with its hold and probe', () => {
  const coverage = new ChartCoverage([machines.session, machines.hold, machines.probe])

  test.each(Object.entries(WALKS))('keeps the promises through %s', (name, walk) => {
    const { steps, broken } = walkSession(walk, coverage)
    if (process.env.PROOF_VERBOSE) console.log(name, steps, coverage.states, coverage.transitions)
    expect(broken).toEqual([])
  })

  test('has reached every state and taken every transition', () => {
    expect(coverage.unreached).toEqual([])
  })
})

test('a walk of the root reaches all of it, and gives up on a session only at its fourth throw in a minute', () => {
  type Root = Persisted<{ throws: Record<string, number[]> }>
  const coverage = new ChartCoverage([machines.root])
  const events: RootEvent[] = [
    ...(['recovered', 'store.failed', 'store.recovered', 'close'] as const).map((type) => ({ type })),
    { type: 'runner.needed', id: 'a' },
    { type: 'runner.idle', id: 'a' },
    { type: 'session.threw', id: 'a', now: 0 },
  ]
  const step = (from: { root: Root; throws: number }, event: RootEvent): typeof from => {
    // A stored runner would be started again in place, so each step gets a copy.
    const start = { snapshot: structuredClone(from.root) }
    const { snapshot, trace, emitted } = stepActor<Root['context'], object>(machines.root, 'root', start, event)
    coverage.took(trace.transitions)
    coverage.rested(machines.root.root, snapshot.value as StateValue)
    const throws = from.throws + Number(event.type === 'session.threw')
    expect(emitted).toHaveLength(Number(event.type === 'session.threw' && throws > 3))
    return { root: snapshot, throws }
  }
  const root = createActor(machines.root).getPersistedSnapshot() as unknown as Root
  getAdjacencyMap(fromTransition(step, { root, throws: 0 }), {
    events,
    stopWhen: ({ context }) => context.root.status === 'done',
    serializeState: ({ context }) =>
      JSON.stringify([context.root.value, Object.keys(context.root.children), Math.min(context.throws, 4)]),
  })
  expect(coverage.unreached).toEqual([])
})
