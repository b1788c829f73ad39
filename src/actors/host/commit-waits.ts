import type { SessionContext } from '../../machines/session/context.js'
import { BideError } from '../contract/bide-error.js'
import type { SessionView } from '../contract/views.js'
import type { Runtime } from './runtime.js'

/** The actions that wait for a later commit of their session. */
export class CommitWaits {
  readonly #runtime: Runtime
  readonly #rejects = new Set<(error: BideError) => void>()

  constructor(runtime: Runtime) {
    this.#runtime = runtime
  }

  /** Resolves with the session once it is committed in a state that passes the test. */
  until(id: string, isDone: (context: SessionContext) => boolean): Promise<SessionView> {
    const { directory, commits } = this.#runtime
    return new Promise((resolve, reject) => {
      const check = (): void => {
        const context = directory.context(id)
        const view = context && isDone(context) && directory.view(id)
        if (!view) return
        cancel()
        this.#rejects.delete(reject)
        resolve(view)
      }
      const cancel = commits.add(({ context }) => context.id === id && check())
      this.#rejects.add(reject)
      check()
    })
  }

  close(): void {
    for (const reject of this.#rejects)
      reject(new BideError('closed', 'The supervisor closed first; the next one finishes this.'))
  }
}
