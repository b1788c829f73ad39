// `bide run` of a plain answer beside the agent's own command, and the memory of a session's MCP helper.
import { withEngines } from './support/with-engines.mjs'

await withEngines('bench/support/time-runs.mjs')
