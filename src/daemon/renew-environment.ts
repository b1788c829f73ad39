import type { Core } from '../actors/extension.js'
import { inheritable } from '../actors/host/inheritable.js'
import { keys } from '../actors/store/keys.js'
import { put } from '../actors/store/ledger.js'
import type { LaunchRecord } from '../actors/store/session-record.js'

/** Lays variables over those that a session keeps for its engine's next start. Another host's session keeps its own. */
export async function renewEnvironment(core: Core, id: string, env: Record<string, string>): Promise<void> {
  const stored = core.context(id)?.control === 'bide' ? core.store.get(keys.launch(id)) : undefined
  if (stored === undefined) return
  const launch: LaunchRecord = JSON.parse(stored)
  await core.store.commit([put(keys.launch(id), { ...launch, env: { ...launch.env, ...inheritable(env) } })])
}
