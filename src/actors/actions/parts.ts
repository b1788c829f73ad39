import type { SessionContext } from '../../machines/session/context.js'
import type { SessionEvent } from '../../machines/session/events.js'
import type { ActorView, SessionView } from '../contract/views.js'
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
  dispatch(id: string, event: SessionEvent | ((change: SessionChange) => SessionEvent)): Promise<Committed>
  adopted: Map<string, () => ActorView[]>
  problems: string[]
  /** Resolves with the session once it is committed in a state that passes the test. */
  whenCommitted(id: string, isDone: (context: SessionContext) => boolean): Promise<SessionView>
}
