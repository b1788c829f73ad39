import { type Engine, type EngineCapabilities, NO_CAPABILITIES } from '../../../actors/contract/engine.js'
import { processEngine } from '../process/process-engine.js'
import { acpTranslator } from './acp-translator.js'

const title = 'The ACP agent'

const capabilities: EngineCapabilities = {
  ...NO_CAPABILITIES,
  // An unknown agent's limit is unknown. Most keep the 60 s of their MCP library.
  maxToolCallMs: 50_000,
}

/** Any agent that speaks the Agent Client Protocol on its standard streams. Each session names its `command`. */
export function acpEngine(): Engine {
  return processEngine({
    name: 'acp',
    title,
    capabilities,
    command: [],
    installHint: 'Name its program with --command "PROGRAM ARGS".',
    invocation: ({ args }) => ({ args }),
    translator: acpTranslator({ title, capabilities }),
  })
}
