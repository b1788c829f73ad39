import { and, not, setup, stateIn } from 'xstate'
import { holdMachine } from '../hold.js'
import { probeMachine } from '../probe.js'
import { actions } from './actions.js'
import type { ChartEvent } from './edit.js'
import { guards } from './guards.js'
import { refusals } from './refusals.js'
import type { Session } from './session.js'

export const sessionSetup = setup({
  types: { context: {} as Session, input: {} as Session, events: {} as ChartEvent },
  actors: { hold: holdMachine, probe: probeMachine },
  actions: { ...actions, ...refusals },
  guards: { ...guards, requestIsNew: and([guards.requestIsOpen, not(stateIn('#blocked'))]) },
})
