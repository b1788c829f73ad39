import { expect, test } from 'vitest'
import { createActor, createMachine, fromTransition, type StateValue } from 'xstate'
import { getAdjacencyMap } from 'xstate/graph'
import { StepLog } from '../../src/actors/host/step-actor.js'
import { type RootEvent, rootMachine } from '../../src/machines/root.js'
import { ChartCoverage } from './chart-coverage.js'

const child = createMachine({
  initial: 'alive',
  states: {
    alive: { on: { end: 'over', fail: { actions: () => expect.unreachable('The child throws.') } } },
    over: { type: 'final' },
  },
})

type Move = RootEvent | { type: 'end' | 'fail' }

const MOVES: Move[] = [
  ...(['recovered', 'store.failed', 'store.recovered', 'close', 'end', 'fail'] as const).map((type) => ({ type })),
  { type: 'actor.needed', actorId: 'a', logic: child },
  { type: 'actor.dropped', actorId: 'a' },
  { type: 'actor.threw', actorId: 'a', now: 0 },
]

test('a walk of the root reaches all of it, outlives any child, and gives up only at a fourth throw in a minute', () => {
  const coverage = new ChartCoverage([rootMachine])
  // A root with live children has no snapshot to restore, so each step plays its path again.
  const play = (path: Move[]) => {
    const log = new StepLog()
    const root = createActor(rootMachine, { inspect: (seen) => log.note(seen) }).start()
    let givenUp = 0
    root.on('actor.giveUp', () => (givenUp += 1))
    for (const move of path) {
      if (move.type === 'end' || move.type === 'fail') root.getSnapshot().children.a?.send(move)
      else root.send(move as RootEvent)
    }
    const { value, status, children } = root.getSnapshot()
    const [last, throws] = [path.at(-1)?.type, path.filter(({ type }) => type === 'actor.threw').length]
    coverage.took(log.transitions)
    coverage.rested(rootMachine.root, value as StateValue)
    expect([status, givenUp]).toEqual([last === 'close' ? 'done' : 'active', Math.max(0, throws - 3)])
    if (['end', 'fail', 'actor.dropped'].includes(last)) expect(children).toEqual({})
    return { path, status, key: JSON.stringify([value, Object.keys(children), Math.min(throws, 4)]) }
  }
  getAdjacencyMap(
    fromTransition(({ path }, move: Move) => play([...path, move]), play([])),
    {
      events: MOVES,
      stopWhen: ({ context }) => context.status === 'done',
      serializeState: ({ context }) => context.key,
    },
  )
  expect(coverage.unreached).toEqual([])
})
