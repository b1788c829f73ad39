import { existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { BideError } from '../actors/contract/bide-error.js'
import type { SessionView } from '../actors/contract/views.js'
import type { Core, Extension } from '../actors/extension.js'

type Ending = 'stopped' | 'archived' | 'suspended'

/** The name of an empty file in the data folder, which even a full disk has room for. */
const OWED_STOP = /^([\w-]+)\.(stopped|archived|suspended)$/

export const isStoreFailure = (error: unknown): error is BideError =>
  error instanceof BideError && error.code === 'store_failed'

/**
 * The one exception to "commit, then act": a session may be the very thing that fills the disk, so Stop ends its
 * processes even if the store takes nothing. The stop is then owed, also by the next supervisor, which would otherwise
 * take the engine's end for a crash and resume it.
 */
export function unrecordedStops(core: Core): Required<Pick<Extension, 'start' | 'around'>> {
  function recordWhenPossible(id: string, to: Ending): void {
    const settle = (): void => rmSync(join(core.dataDir, `${id}.${to}`), { force: true })
    core
      .insist(id, { type: 'user.stop', to })
      .then(settle, (error: unknown) => (error instanceof BideError && error.code === 'closed') || settle())
      .catch(() => {})
  }

  function owe(id: string, to: Ending): void {
    try {
      writeFileSync(join(core.dataDir, `${id}.${to}`), '')
    } catch {
      // This supervisor still remembers it.
    }
    recordWhenPossible(id, to)
  }

  /** A stop that has begun waits for further commits, and those are tried for as long as it takes. */
  function unlessStoreFails(stop: () => SessionView | Promise<SessionView>): Promise<SessionView> {
    return new Promise((resolve, reject) => {
      const stopListening = core.onStoreFailure(reject)
      void Promise.resolve().then(stop).then(resolve, reject).finally(stopListening)
    })
  }

  async function stopAnyway(
    session: string,
    to: Ending,
    stop: () => SessionView | Promise<SessionView>,
  ): Promise<SessionView> {
    try {
      return await unlessStoreFails(stop)
    } catch (error) {
      if (!isStoreFailure(error) || core.context(core.resolve(session))?.is('attached')) throw error
    }
    const id = core.resolve(session)
    owe(id, to)
    await core.endProcesses(id)
    // That may have freed some space.
    return unlessStoreFails(stop).catch((error: unknown) => {
      if (!isStoreFailure(error)) throw error
      const ended = `The processes of ${core.context(id)?.name ?? id} are ended, but it cannot show as stopped yet.`
      throw new BideError('store_failed', `${ended} ${error.message}`, { cause: error })
    })
  }

  return {
    start() {
      for (const name of existsSync(core.dataDir) ? readdirSync(core.dataDir) : []) {
        const [, id, to] = OWED_STOP.exec(name) ?? []
        if (id && core.context(id)) recordWhenPossible(id, to as Ending)
      }
    },
    around: (inner) => ({
      stop: (given) => stopAnyway(given.session, given.keepInbox ? 'suspended' : 'stopped', () => inner.stop(given)),
      archive: (given) => stopAnyway(given.session, 'archived', () => inner.archive(given)),
    }),
  }
}
