import type { AnyStateMachine } from 'xstate'
import { commandWatchMachine } from './command-watch.js'
import { holdMachine } from './hold.js'
import { probeMachine } from './probe.js'
import { rootMachine } from './root.js'
import { sessionMachine } from './session.js'

/** The statecharts that Bide runs, for drawing and inspection. Their contexts and events are Bide's own business. */
export const machines: Record<'root' | 'session' | 'hold' | 'probe' | 'commandWatch', AnyStateMachine> = {
  root: rootMachine,
  session: sessionMachine,
  hold: holdMachine,
  probe: probeMachine,
  commandWatch: commandWatchMachine,
}
