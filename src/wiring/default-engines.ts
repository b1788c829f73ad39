import type { Engine } from '../actors/contract/engine.js'
import { acpEngine } from '../io/engines/acp/acp-engine.js'
import { geminiEngine } from '../io/engines/acp/gemini-engine.js'
import { opencodeEngine } from '../io/engines/acp/opencode-engine.js'
import { claudeEngine } from '../io/engines/claude/claude-engine.js'
import { codexEngine } from '../io/engines/codex/codex-engine.js'

/** In the order in which the default engine is looked for. */
export function defaultEngines(): Engine[] {
  return [claudeEngine(), codexEngine(), geminiEngine(), opencodeEngine(), acpEngine()]
}
