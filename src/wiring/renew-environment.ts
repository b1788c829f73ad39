import { NEVER_INHERITED } from '../actors/actions/create.js'
import type { Core } from '../actors/core.js'
import { keys } from '../actors/keys.js'
import { put } from '../actors/ledger.js'
import type { LaunchRecord } from '../actors/session-record.js'

/** Lays variables over those that a session keeps for its engine's next start. Another host's session keeps its own. */
export async function renewEnvironment(core: Core, id: string, env: Record<string, string>): Promise<void> {
  const stored = core.context(id)?.control === 'bide' ? core.store.get(keys.launch(id)) : undefined
  if (stored === undefined) return
  const launch: LaunchRecord = JSON.parse(stored)
  const given = Object.entries(env).filter(([name]) => !NEVER_INHERITED.has(name))
  await core.store.commit([put(keys.launch(id), { ...launch, env: { ...launch.env, ...Object.fromEntries(given) } })])
}
