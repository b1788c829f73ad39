import type { AnyStateMachine } from 'xstate'
import { sessionSetup } from './session/setup.js'
import { statusChart } from './session/status-chart.js'
import { countdownChart, waitToolChart } from './session/tool-charts.js'

/** A step takes a handful. Eventless transitions that went round for ever would hang every session; past this one throws. */
const MAX_MICROSTEPS = 1000

/** One agent's session. It does no I/O and reads no clock: each step is given `now`, and leaves its effects in `out`. */
export const sessionMachine: AnyStateMachine = sessionSetup.createMachine({
  id: 'session',
  type: 'parallel',
  options: { maxIterations: MAX_MICROSTEPS },
  context: ({ input }) => input,
  states: { waitTool: waitToolChart, countdown: countdownChart, status: statusChart },
})
