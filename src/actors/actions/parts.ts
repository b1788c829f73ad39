import type { EngineLaunch } from '../contract/engine.js'
import type { Host } from '../host/host.js'
import type { Sessions } from '../host/sessions.js'

/** The host, under the names that the actions on one session have for it. */
export interface Parts {
  runtime: Host
  maker: Host['maker']
  dispatch: Sessions['dispatch']
  commitWaits: Pick<Sessions, 'until'>
  outbox: Pick<Sessions['effects'], 'drained'>
}

export const launchOf = (host: Host, id: string): EngineLaunch => host.sessions.launchOf(id)
