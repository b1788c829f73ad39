import type { EngineCapabilities, ToolServer } from '../../../actors/contract/engine.js'
import type { Wire } from '../process/translator.js'
import type { AcpState } from './acp-state.js'

/** Where one agent differs from the protocol's baseline. */
export interface Dialect {
  /** The agent's name in a sentence. */
  title: string
  /** `resume` and `cost` are corrected by what the agent shows. */
  capabilities: EngineCapabilities
  /** The cure for a failed login, as a sentence. */
  loginHint?: string
  /** The model is chosen on its command line. */
  modelByFlag?: boolean
  /** For an agent that passes an MCP server's instructions to its model: whether it has started Bide's. */
  hasServerInstructions?(wire: Wire): boolean
  /** The title of a call that runs a command is that command. */
  titleIsCommand?: boolean
  /** It drops a message from the conversation if the first call of its model fails. */
  forgetsFailedPrompt?: boolean
  /** Matches a chunk that the program wrote about itself, and not its model. */
  chatter?: RegExp
  /** The plan, if a permission with this title is really the approval of one. */
  planOf?(title: string): string | undefined
  /** For an agent that tells only its standard error of its sub-agents. */
  subAgents?: {
    /** The tool that runs one. */
    tool: string
    sessionsIn(log: string): string[]
    lastAskIn(log: string): { id: string; what: string } | undefined
  }
  /** Bide's MCP server, as this agent should start it. */
  toolServer?(server: ToolServer, wire: Wire): ToolServer
  /** Called once a conversation, at the agent's first output, to tell the user what its set-up lacks. */
  inspect?(wire: Wire): void
}

/** All that one step of the translation works with. */
export interface Link {
  state: AcpState
  wire: Wire
  dialect: Dialect
}
