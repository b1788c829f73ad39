import type { SessionEvent } from '../../machines/session/events.js'
import type { CommitWaits } from '../commit-waits.js'
import type { ActorView } from '../contract/views.js'
import type { Committed } from '../core.js'
import type { Outbox } from '../outbox.js'
import type { Runtime } from '../runtime.js'
import type { SessionChange } from '../session-change.js'
import type { SessionMaker } from '../session-maker.js'
import type { Waker } from '../waker.js'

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
