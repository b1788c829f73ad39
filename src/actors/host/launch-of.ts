import { standingInstructions } from '../../machines/session/prompts.js'
import type { EngineLaunch } from '../contract/engine.js'
import { unknownSession } from '../store/directory.js'
import { keys } from '../store/keys.js'
import type { LaunchRecord } from '../store/session-record.js'
import type { Runtime } from './runtime.js'
import { settingsOf } from './session-change.js'

/** How to start or resume a session's engine. */
export function launchOf(runtime: Runtime, id: string): EngineLaunch {
  const record = runtime.directory.record(id)
  const stored = runtime.ledger.read<LaunchRecord>(keys.launch(id))
  if (!record || !stored) throw unknownSession(id)
  const { context } = record.snapshot
  const { credential, clientId, env, ...given } = stored
  const toolServer = runtime.extensions.find((extension) => extension.toolServer)?.toolServer?.({ id, credential })
  return {
    ...given,
    sessionId: id,
    cwd: context.cwd,
    env: { ...env, BIDE_SESSION: id },
    instructions: standingInstructions(settingsOf(runtime, context), {
      hasTools: !!toolServer && context.control !== 'attached',
    }),
    folder: runtime.ports.sessionFolder(id),
    ...(toolServer && { toolServer }),
    ...(context.conversationId !== null && { conversationId: context.conversationId }),
    ...(record.engine.checkpoint !== null && { previous: record.engine.checkpoint }),
  }
}
