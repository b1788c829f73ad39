import { setMaxListeners } from 'node:events'
import { buildReport } from '../../actors/contract/build-report.js'
import type { Write } from '../../actors/contract/ports.js'
import type { SessionView } from '../../actors/contract/views.js'
import type { Core, Extension } from '../../actors/extension.js'
import { LastingRuns } from './lasting-runs.js'
import { reservationOf } from './plan-worktree.js'
import { Remover } from './remove-worktree.js'
import { Spending } from './spending.js'
import { TaskStarter } from './start-tasks.js'
import { TaskEffects } from './task-effects.js'
import { TaskQueue } from './task-queue.js'
import { Workplace } from './workplace.js'
import { worktreeActions } from './worktree-actions.js'

/** A session holds the name of its branch until its work is merged or discarded, or it is deleted. */
function reserveBranch(core: Core, view: SessionView): Write[] {
  const worktree = view.task?.worktree
  if (worktree?.phase !== 'unmerged' && worktree?.phase !== 'merging') return releaseBranch(core, view)
  const key = reservationOf(worktree)
  return core.store.get(key) === view.id ? [] : [{ key, value: view.id }]
}

function releaseBranch(core: Core, view: SessionView | undefined): Write[] {
  const key = view?.task?.worktree && reservationOf(view.task.worktree)
  return key && core.store.get(key) === view.id ? [{ key, value: null }] : []
}

/** From a prompt to merged work: worktrees, checks, the queue, the day's budget and the report. */
export function tasks(core: Core): Extension {
  const runs = new LastingRuns(core)
  const remover = new Remover(core)
  const effects = new TaskEffects(core, runs, remover)
  const spending = new Spending(core)
  const queue = new TaskQueue(core, spending)
  const starter = new TaskStarter(core)
  const closing = new AbortController()
  setMaxListeners(0, closing.signal)

  /** A session that found a free slot is never handed out as queued. */
  async function admitted(view: SessionView): Promise<SessionView> {
    if (view.status !== 'queued') return view
    await queue.advance()
    return core.view(view.id) ?? view
  }

  return {
    actions: {
      create: async (given) => admitted(await starter.create(given)),
      batch: async (given) => ({ sessions: await Promise.all((await starter.batch(given)).map(admitted)) }),
      report: (given) => buildReport((page) => core.call('list', page), given, core.clock.now()),
      ...worktreeActions(core, effects, closing.signal),
    },
    around: (inner) => ({
      async commands(given) {
        const own = await runs.commands(given.session === undefined ? undefined : core.resolve(given.session))
        return [...((await inner.commands?.(given)) ?? []), ...own]
      },
      stopCommand: async (given) =>
        (await runs.stopCommand(given.id))
          ? { outcome: 'stopped', text: 'The command was stopped, which counts as its failure.' }
          : inner.stopCommand(given),
      async configure(given) {
        const result = await inner.configure(given)
        await queue.reviewBudget()
        return result
      },
      send(given) {
        const session = core.context(core.resolve(given.session))
        if (session?.task?.worktree && session.turns > 0 && session.is('unmerged'))
          Workplace.of(core, session.id).assertExists()
        return inner.send(given)
      },
      async status(given) {
        return { ...(await inner.status(given)), costUsd: { today: spending.todayUsd(), total: spending.totalUsd() } }
      },
    }),
    performTask: (id, effect) => effects.perform(id, effect),
    endCommands: (id) => runs.cancel(id),
    spentTodayUsd: () => spending.todayUsd(),
    changedElsewhere: (id, view) => queue.changed(id, view),
    async beforeRemove(id, { dryRun }) {
      const session = core.context(id)
      if (!session?.task?.worktree) return
      const place = Workplace.of(core, id)
      if (session.is('unmerged') || session.is('merging')) await remover.assertHoldsNothing(place)
      if (!dryRun) await remover.remove(place)
    },
    removed: (id) => queue.changed(id),
    writesFor(commit) {
      const { id, task } = commit.context
      const ofTask = task ? [...reserveBranch(core, commit.view), ...queue.writesFor(commit.view)] : []
      return [...ofTask, ...spending.writesFor(id, commit.events)]
    },
    erasing: (id) => [...releaseBranch(core, core.view(id)), ...runs.erasing(id)],
    start() {
      const stopListening = core.onCommit((committed) => {
        spending.committed(committed.events)
        queue.committed(committed)
      })
      closing.signal.addEventListener('abort', stopListening)
    },
    awake() {
      queue.reviewAll()
      remover.forgetOld()
    },
    close() {
      closing.abort()
      for (const part of [runs, remover, queue]) part.close()
    },
  }
}
