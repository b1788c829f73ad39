import type { EngineCapabilities } from '../../../actors/contract/engine.js'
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
  /** It drops, in silence, any message that opens with a slash and is no command. */
  dropsPaths?: boolean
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
  /** What the user can do if the agent has not started Bide's MCP server. */
  withoutTools?(wire: Wire): string
  /** Bide's MCP server is named on its command line. */
  toolsByFlag?: boolean
  /** Matches a chunk in which the program reports a failure, after which it ends the turn as if all were well. */
  errorChunk?: RegExp
  /** Matches a chunk in which the program says why a hook kept the message from its model. */
  blockChunk?: RegExp
  /** It sends a `usage_update` at this point of each call of its model, and at no other time. */
  usageMarks?: 'start' | 'end'
  /** The tokens in a prompt's response are those of its whole process. */
  tokensAreTotal?: boolean
  /** Matches the output of a call that left a job, for an agent that answers no prompt until its jobs have ended. */
  leavesJob?: RegExp
}

/** All that one step of the translation works with. */
export interface Link {
  state: AcpState
  wire: Wire
  dialect: Dialect
}
