import type { Core, Extension } from '../actors/core.js'
import { agentTools } from './agent-tools.js'
import { attachMode } from './attach.js'
import { attention } from './attention.js'
import { commandWatch } from './command-watch.js'

export function defaultExtensions(core: Core): Extension[] {
  return [commandWatch(core), attention(core), attachMode(core), agentTools(core)]
}
