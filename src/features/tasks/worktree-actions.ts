import { BideError, closedError, messageOf } from '../../actors/contract/bide-error.js'
import type { WorktreeOutcome } from '../../actors/contract/task-views.js'
import type { Committed, Core, Handlers } from '../../actors/extension.js'
import { KEPT_DAYS } from './remove-worktree.js'
import type { TaskEffects } from './task-effects.js'
import { Workplace } from './workplace.js'

/** `diff`, `merge` and `discard`. `closing` ends the wait for a merge, which the next supervisor finishes. */
export function worktreeActions(
  core: Core,
  effects: TaskEffects,
  closing: AbortSignal,
): Pick<Handlers, 'diff' | 'merge' | 'discard'> {
  const awaited = new Map<string, Promise<Committed>>()

  async function outcomeOf(id: string, outcome: WorktreeOutcome['outcome'], text: string): Promise<WorktreeOutcome> {
    return { outcome, text, session: await core.call('get', { session: id }) }
  }

  /** Starts a merge, or joins the one that is under way, and gives the commit that ends it. */
  function endOfMerge(id: string): Promise<Committed> {
    const known = awaited.get(id)
    if (known) return known
    const over = new AbortController()
    over.signal.addEventListener('abort', () => awaited.delete(id))
    const end = new Promise<Committed>((resolve, reject) => {
      const stopListening = core.onCommit((committed) => {
        if (committed.context.id === id && committed.events.some(({ type }) => type.startsWith('merge.')))
          resolve(committed)
      })
      over.signal.addEventListener('abort', stopListening)
      closing.addEventListener('abort', () => reject(closedError()), { signal: over.signal })
      // A dormant supervisor takes a session up at its first event, and `user.configure` changes nothing.
      core.dispatch(id, { type: core.context(id)?.is('merging') ? 'user.configure' : 'user.merge' }).catch(reject)
    }).finally(() => over.abort())
    awaited.set(id, end)
    return end
  }

  return {
    async diff({ session, stat = false }) {
      const id = core.resolve(session)
      const diff = await effects.inLine(id, () =>
        Workplace.of(core, id).work({ isDiscarded: core.context(id)?.is('discarded'), withPatch: !stat }),
      )
      await effects.noteChanges(id, diff.changes)
      return diff
    },

    async merge({ session }) {
      const id = core.resolve(session)
      if (!core.context(id)?.is('merged')) {
        const failure = (await endOfMerge(id)).events.find((event) => event.type === 'merge.failed')
        if (failure?.forAgent) return outcomeOf(id, 'sent_back', failure.text)
        if (failure) throw new BideError('refused', failure.text)
      }
      const trouble = await effects.remove(id).then(
        () => '',
        (error: unknown) => ` Its worktree stays: ${messageOf(error)}`,
      )
      return outcomeOf(id, 'merged', `${core.context(id)?.task?.worktree?.note}${trouble}`)
    },

    async discard({ session }) {
      const id = core.resolve(session)
      const place = Workplace.of(core, id)
      if (!core.context(id)?.is('discarded')) {
        if (core.context(id)?.is('unmerged') && core.context(id)?.turns && place.exists) await place.assertNoInnerWork()
        await core.dispatch(id, { type: 'user.discard' })
      }
      await effects.remove(id)
      const { kept } = place.refs
      const text = (await place.repository.commitOf(kept).catch(() => undefined))
        ? `${place.name} is discarded. Its work is kept for ${KEPT_DAYS} days as ${kept}; get it back with \`git branch ${place.worktree.branch} ${kept}\`.`
        : `${place.name} is discarded. It had no work to keep.`
      return outcomeOf(id, 'discarded', text)
    },
  }
}
