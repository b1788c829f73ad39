import type { Results } from '../actors/contract/api.js'
import type { Params } from '../actors/contract/params.js'

/** What the `bide` command calls itself on the bridge. */
export const COMMAND_CLIENT = 'bide'

/** What the `bide` command may ask of a daemon, beside the published actions. */
export interface DaemonMethods {
  /** Makes a transient daemon a lasting one, unless it is only wanted for a session that a run has leased. */
  'daemon.keep': { params: { session?: string }; result: null }
  /** When the caller has gone, the session's processes are ended. */
  'daemon.lease': { params: { session: string }; result: null }
  /** `create` and `daemon.lease` in one step, so that no instant is left in which the caller's death leaks an agent. */
  'daemon.createLeased': { params: Params<'create'>; result: Results['create'] }
  /** Gives a session, named by its id, these variables from its engine's next start. */
  'daemon.renewEnvironment': { params: { session: string; env: Record<string, string> }; result: null }
  /** Whether this session, named by its id, or with none any session, is at work and has not been taken up. */
  'daemon.hasUnwatched': { params: { session?: string }; result: boolean }
  /** Ends the caller's leases. If that makes the daemon exit, the result has its pid. */
  'daemon.leave': { params: object; result: { exiting: number | null } }
  /** This one must stay as it is in every version, because it is the cure for a mismatch. */
  'daemon.stop': { params: { all?: boolean }; result: { exiting: number } }
}
