export type { ConformanceCheck, ConformanceSubject, ModelMove, ScriptedModel } from './conformance/engine-trial.js'
export { type ConformanceSetUp, engineConformance } from './conformance/engine-conformance.js'
export { type Exploration, explore, type ExploreOptions } from './explore.js'
export { ManualClock } from './manual-clock.js'
export type { Scenario } from './scenario.js'
export {
  type ScriptedAgent,
  type ScriptedEngine,
  type ScriptedEngineOptions,
  scriptedEngine,
} from './scripted-engine.js'
export { simulate } from './simulate.js'
export type { HostRules } from './simulation/host-rules.js'
export type { SimulatedStep } from './simulation/stage.js'
export type { BrokenPromise } from './promises/commit.js'
export { type PromiseChecker, watchPromises } from './promises/promise-watch.js'
