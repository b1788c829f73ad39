import { renameSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { BideError, messageOf } from '../../actors/contract/bide-error.js'
import type { Core } from '../../actors/extension.js'
import { isFolder } from '../../io/files.js'
import { Git } from './git.js'
import type { Workplace } from './workplace.js'

export const KEPT_DAYS = 30
const KEPT = 'taskKept'

interface Kept {
  repository: string
  ref: string
  path: string
}

/** One commit from which all of the session's work can be reached, if its base lacks any of that. */
async function unmergedWork(place: Workplace): Promise<string | undefined> {
  const { repository } = place
  const branch = await repository.commitOf(place.branchRef)
  // A worktree that was removed by hand has left git its last HEAD.
  const files = place.exists ? await place.snapshot() : await repository.commitOf(`worktrees/${place.id}/HEAD`)
  // The agent may have left its branch for another.
  const isApart = branch && files && !(await repository.contains(files, branch))
  const work = isApart ? await place.commit(`${files}^{tree}`, [files, branch]) : (files ?? branch)
  const base = await place.findBase()
  return work && !(base && (await repository.contains(base, work))) ? work : undefined
}

/** Removes worktrees, and keeps what they held under a ref until its time is up. */
export class Remover {
  #cancelTimer = (): void => {}

  constructor(private readonly core: Core) {}

  /** For a session that is to be deleted. */
  async assertHoldsNothing(place: Workplace): Promise<void> {
    const isOwn = isFolder(place.worktree.repository) && (await place.repository.commitOf(place.refs.start))
    if (isOwn && place.exists) await place.assertNoInnerWork()
    if (isOwn ? !(await unmergedWork(place)) : !place.exists) return
    const cure = `\`bide merge ${place.id}\` or \`bide discard ${place.id}\` comes first`
    throw new BideError('refused', `${place.name} has unmerged work in ${place.worktree.folder}; ${cure}.`)
  }

  /** Nothing goes before the work is kept. Done again, it goes on from where it was. */
  async remove(place: Workplace): Promise<void> {
    const { repository, refs, worktree } = place
    const aside = `${worktree.folder}.removed`
    if (isFolder(worktree.repository) && (await repository.commitOf(refs.start))) {
      if (place.exists) await place.assertNoInnerWork()
      if (place.exists || !(await repository.commitOf(refs.kept))) await this.#keep(place)
      // In one step, since a half-deleted folder would pass for the agent's work.
      if (place.exists) renameSync(worktree.folder, aside)
      await rm(await place.gitFolder(), { recursive: true, force: true })
      // Git refuses if the user has checked the branch out, and then it stays.
      await repository.ask('branch', '-D', worktree.branch)
      await repository.run(['update-ref', '--stdin'], `delete ${refs.lent}\ndelete ${refs.start}\n`)
    }
    await rm(aside, { recursive: true, force: true })
  }

  /** Deletes the refs whose time is up, and sees to the next. */
  forgetOld(): void {
    const { store, clock } = this.core
    const [first] = store.scan({ prefix: [KEPT], limit: 1 })
    this.#cancelTimer()
    if (!first) return
    const forget = async (): Promise<void> => {
      const { repository, ref, path }: Kept = JSON.parse(first.value)
      if (isFolder(repository)) await Git.at(repository, { PATH: path }).ask('update-ref', '-d', ref)
      await store.commit([{ key: first.key, value: null }])
      this.forgetOld()
    }
    const noteFailure = (error: unknown): void => this.core.problem(`An old ref was not deleted: ${messageOf(error)}`)
    this.#cancelTimer = clock.at(Number(first.key[1]), () => this.core.track(forget().catch(noteFailure)))
  }

  close(): void {
    this.#cancelTimer()
  }

  async #keep(place: Workplace): Promise<void> {
    const { repository, refs } = place
    const work = await unmergedWork(place)
    if (!work) return
    const kept: Kept = { repository: repository.cwd, ref: refs.kept, path: repository.env['PATH'] ?? '/usr/bin' }
    const dueAt = this.core.clock.now() + KEPT_DAYS * 86_400_000
    await this.core.store.commit([{ key: [KEPT, dueAt, place.id], value: JSON.stringify(kept) }])
    await repository.run(['update-ref', refs.kept, work])
    this.forgetOld()
  }
}
