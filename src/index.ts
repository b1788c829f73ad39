export type { Supervisor } from './actors/contract/api.js'
export { BideError } from './actors/contract/bide-error.js'
export type { Clock } from './actors/contract/ports.js'
export type {
  Answer,
  Engine,
  EngineCheck,
  EngineEvent,
  EngineLaunch,
  EngineProcess,
  Failure,
  JobStart,
  Report,
  ToolServer,
} from './actors/contract/engine.js'
export type { Gate, Notifier, SecondOpinion } from './actors/contract/ports.js'
export type * from './actors/contract/public-types.js'
export { acpEngine } from './io/engines/acp/acp-engine.js'
export { geminiEngine } from './io/engines/acp/gemini-engine.js'
export { opencodeEngine } from './io/engines/acp/opencode-engine.js'
export { qwenEngine } from './io/engines/acp/qwen-engine.js'
export { copilotEngine } from './io/engines/acp/copilot-engine.js'
export { claudeEngine } from './io/engines/claude/claude-engine.js'
export { codexEngine } from './io/engines/codex/codex-engine.js'
export { machines } from './machines/machines.js'
export { createSupervisor } from './supervisor.js'
export type { SupervisorOptions } from './supervisor.js'
