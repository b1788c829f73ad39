import type { AnyStateMachine } from 'xstate'
import { sessionSetup } from './session/setup.js'
import { statusChart } from './session/status-chart.js'
import { countdownChart, waitToolChart } from './session/tool-charts.js'

/** One agent's session. It does no I/O and reads no clock: each step is given `now`, and leaves its effects in `out`. */
export const sessionMachine: AnyStateMachine = sessionSetup.createMachine({
  id: 'session',
  type: 'parallel',
  context: ({ input }) => input,
  states: { waitTool: waitToolChart, countdown: countdownChart, status: statusChart },
})
