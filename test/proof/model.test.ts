import { describe, expect, test } from 'vitest'
import { machines } from '../../src/machines/machines.js'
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
