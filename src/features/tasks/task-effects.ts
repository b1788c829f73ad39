import { BideError, messageOf } from '../../actors/contract/bide-error.js'
import type { Changes } from '../../actors/contract/task-views.js'
import type { Core } from '../../actors/extension.js'
import { pause } from '../../io/system-clock.js'
import type { Session } from '../../machines/session/modes.js'
import type { TaskEffect, TaskEvent } from '../../machines/session/task-model.js'
import type { LastingRuns, Run } from './lasting-runs.js'
import { makeWorktree } from './make-worktree.js'
import { mergeWork } from './merge-work.js'
import type { Remover } from './remove-worktree.js'
import { runCheck } from './run-check.js'
import { Workplace } from './workplace.js'

const RETRY_MS = 1000

/** Carries out what a session's chart asks of its worktree and its check, and tells it how that went. */
export class TaskEffects {
  /** The last work in each line: the merges into one repository, or the looks at one worktree and its removal. */
  readonly #lines = new Map<string, Promise<unknown>>()

  constructor(
    private readonly core: Core,
    private readonly runs: LastingRuns,
    private readonly remover: Remover,
  ) {}

  perform(id: string, effect: TaskEffect): Promise<void> {
    const { core, runs } = this
    if (!('run' in effect)) return core.track(effect.type === 'task.remove' ? this.remove(id) : this.#measure(id))
    if (effect.type === 'task.cancel') return runs.cancel(id, effect.run)
    return runs.carryOut(id, effect.run, async (run) => {
      const session = core.context(id)
      if (effect.type === 'task.merge') {
        if (session?.is('merging')) await this.#tell(id, await this.#merge(session, run))
      } else if (session?.task?.run?.id === effect.run) {
        const ended = effect.type === 'task.check' ? this.#check : this.#prepare
        const event = await ended.call(this, session, run, effect.run)
        if (core.context(id)?.task?.run?.id === effect.run) await this.#tell(id, event)
      }
    })
  }

  /** Ends the session's processes, and then removes its worktree. It does nothing to one that is gone. */
  remove(id: string): Promise<void> {
    const { core } = this
    return this.inLine(id, async () => {
      const session = core.context(id)
      if (!session) return
      if (!session.is('closed')) await core.call(session.is('merged') ? 'archive' : 'stop', { session: id })
      await this.remover.remove(Workplace.of(core, id))
    })
  }

  async noteChanges(id: string, changes: Changes): Promise<void> {
    const session = this.core.context(id)
    const isNews = JSON.stringify(session?.task?.worktree?.changes) !== JSON.stringify(changes)
    if (isNews && session?.is('unmerged') && this.core.isAwake(id))
      await this.#tell(id, { type: 'worktree.measured', changes })
  }

  inLine<Result>(line: string, work: () => Promise<Result>): Promise<Result> {
    const done = (this.#lines.get(line) ?? Promise.resolve()).then(work)
    const last = done
      .catch(() => {})
      .then(() => this.#lines.get(line) === last && this.#lines.delete(line)) as Promise<unknown>
    this.#lines.set(line, last)
    return done
  }

  /** A result is not lost to a full disk. */
  async #tell(id: string, event: TaskEvent): Promise<void> {
    for (;;) {
      try {
        return void (await this.core.dispatch(id, event))
      } catch (error) {
        if (!(error instanceof BideError) || error.code !== 'store_failed') throw error
        await pause(this.core.clock, RETRY_MS)
      }
    }
  }

  #prepare(session: Session, run: Run, id: string): Promise<TaskEvent> {
    return this.inLine(session.id, () => makeWorktree(this.core, session, run)).then(
      () => ({ type: 'worktree.ready', run: id }),
      (error: unknown) => ({ type: 'worktree.failed', run: id, text: messageOf(error) }),
    )
  }

  async #check(session: Session, run: Run, id: string): Promise<TaskEvent> {
    const ended = await runCheck(this.core, session, session.task?.check?.command ?? '', run).catch(
      (error: unknown) => ({
        result: { passed: false, how: `could not be run (${messageOf(error)})`, output: '' },
        before: null,
        after: null,
      }),
    )
    return { type: 'check.ended', run: id, ...ended }
  }

  #merge(session: Session, run: Run): Promise<TaskEvent> {
    const repository = session.task?.worktree?.repository ?? ''
    return this.inLine(repository, () => mergeWork(this.core, session, run)).catch((error: unknown) => ({
      type: 'merge.failed',
      text: `${session.name} was not merged. ${messageOf(error)}`,
    }))
  }

  /** The count is only for lists. Whatever keeps it from being taken, `diff` and `merge` say. */
  async #measure(id: string): Promise<void> {
    const look = async (): Promise<Changes | undefined> =>
      this.core.context(id)?.is('unmerged') ? (await Workplace.of(this.core, id).work()).changes : undefined
    const changes = await this.inLine(id, look).catch(() => undefined)
    if (changes) await this.noteChanges(id, changes)
  }
}
