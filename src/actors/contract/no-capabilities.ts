import type { EngineCapabilities } from './engine.js'

/** An agent that does nothing by itself. */
export const NO_CAPABILITIES: Readonly<EngineCapabilities> = {
  inputDuringTurn: false,
  wakesItself: false,
  jobEvents: false,
  resume: false,
  cost: false,
  denialText: false,
}
