import type { SessionEvent } from '../../machines/session/events.js'
import type { ActorView } from '../contract/views.js'
import type { Committed } from '../extension.js'
import type { CommitWaits } from '../host/commit-waits.js'
import type { Outbox } from '../host/outbox.js'
import type { Runtime } from '../host/runtime.js'
import type { SessionChange } from '../host/session-change.js'
import type { SessionMaker } from '../host/session-maker.js'
import type { Waker } from '../host/waker.js'

/** What the actions work with. */
export interface Parts {
  runtime: Runtime
  maker: SessionMaker
  waker: Waker
  outbox: Outbox
  commitWaits: CommitWaits
  dispatch(id: string, event: SessionEvent | ((change: SessionChange) => SessionEvent)): Promise<Committed>
  adopted: Map<string, () => ActorView[]>
  problems: string[]
}
