import { cpSync, existsSync, mkdirSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { BideError } from '../../actors/contract/bide-error.js'
import type { CommandResult } from '../../actors/contract/task-views.js'
import type { Core } from '../../actors/extension.js'
import { makeFolder } from '../../io/files.js'
import type { Session } from '../../machines/session/modes.js'
import type { Run } from './lasting-runs.js'
import { environmentOf, Workplace } from './workplace.js'

function assertPassed(what: string, { passed, how, output }: CommandResult): void {
  if (!passed)
    throw new BideError('refused', `${what} ${how}; mend that, and send a message to try again.\n${output}`.trim())
}

/** The sessions that this one comes after, and whose worktrees are of the same repository. */
export function forerunnersOf(core: Core, { task }: Session): Session[] {
  const sessions = task?.after.flatMap((id) => core.context(id) ?? []) ?? []
  return sessions.filter((one) => one.task?.worktree && one.task.worktree.repository === task?.worktree?.repository)
}

async function makeBranch(place: Workplace): Promise<void> {
  const { repository, refs, branchRef, worktree } = place
  if (await repository.commitOf(refs.start)) return
  if (await repository.commitOf(branchRef))
    throw new BideError('refused', `The branch ${worktree.branch} exists by now; rename it, and send a message.`)
  const base = await place.base()
  await repository.run(['update-ref', '--stdin'], `create ${refs.start} ${base}\ncreate ${branchRef} ${base}\n`)
}

async function checkOut(place: Workplace, run: Run): Promise<void> {
  const { folder, branch } = place.worktree
  const gitFolder = await place.gitFolder()
  // Git takes its lock away once every file is there. Until then the folder holds nobody's work.
  if (existsSync(join(folder, '.git')) && !existsSync(join(gitFolder, 'locked')) && run.recall('made') === undefined)
    return
  if (run.recall('made') === undefined || existsSync(join(gitFolder, 'locked')))
    for (const unfinished of [folder, gitFolder]) rmSync(unfinished, { recursive: true, force: true })
  makeFolder(dirname(folder))
  await run.remember('made', '')
  const { cwd, env } = place.repository
  const argv = ['git', 'worktree', 'add', '--quiet', folder, branch]
  assertPassed('`git worktree add`', await run.step('add', { argv, cwd, env }))
}

/** The forerunner's worktree stays as it is. Its own merge later owns up to what was lent, so the two do not conflict. */
async function borrow(from: Workplace): Promise<string> {
  if (from.worktree.range) return from.worktree.range.to
  const work = await from.snapshot()
  await from.repository.run(['update-ref', from.refs.lent, work])
  return work
}

/** Sessions that start together after one must get the same commit. */
let lastBorrowing: Promise<unknown> = Promise.resolve()

async function takeInForerunners(core: Core, session: Session, place: Workplace, run: Run): Promise<void> {
  const forerunners = forerunnersOf(core, session)
  for (const { id, name } of forerunners) {
    const git = await (await place.git()).ableToCommit()
    const borrowing = lastBorrowing.then(() => borrow(Workplace.of(core, id)))
    lastBorrowing = borrowing.catch(() => {})
    const work = await borrowing
    const argv = ['git', 'merge', '--quiet', '--ff', '--no-verify', '-m', `Start from the work of ${name}`, work]
    const merged = await run.step(`after-${work}`, { argv, cwd: git.cwd, env: git.env })
    if (merged.passed) continue
    const conflicts = await git.conflicts()
    await git.ask('merge', '--abort')
    if (conflicts.length === 0) assertPassed(`Merging the work of ${name}`, merged)
    const others = [...forerunners.flatMap((one) => (one.id === id ? [] : one.name)), place.worktree.base].join(' or ')
    const cause = `The work of ${name} has a conflict with that of ${others}, in ${conflicts.join(', ')}`
    throw new BideError('refused', `${cause}; merge them first, and then send this session a message.`)
  }
}

/** Only what the worktree ignores too is copied, so that no secret ends up in a commit. */
async function copyIncluded(place: Workplace): Promise<void> {
  const { repository, folder } = place.worktree
  const list = join(repository, '.worktreeinclude')
  if (!existsSync(list)) return
  const named = await place.repository.run(['ls-files', '-z', '--others', '--ignored', `--exclude-from=${list}`])
  const { output } = await (await place.git()).attempt(['check-ignore', '-z', '--stdin'], { input: named })
  for (const path of output.split('\0').filter(Boolean))
    cpSync(join(repository, path), join(folder, path), { recursive: true, verbatimSymlinks: true })
}

/** Makes a session's worktree and sets it up. Done again, it goes on from where it was. */
export async function makeWorktree(core: Core, session: Session, run: Run): Promise<void> {
  const place = Workplace.of(core, session.id)
  if (run.recall('filled') === undefined) {
    await run.idle()
    await makeBranch(place)
    await checkOut(place, run)
    await takeInForerunners(core, session, place, run)
    await copyIncluded(place)
    // Git has no record of a folder without tracked files.
    mkdirSync(session.cwd, { recursive: true })
    await run.remember('filled', '')
  }
  const command = core.settings(session.id).worktreeSetupCommand
  if (command === null) return
  const env = environmentOf(core, session.id)
  const step = { argv: ['/bin/sh', '-c', command], shown: command, cwd: place.worktree.folder, env }
  assertPassed(`worktreeSetupCommand (${command})`, await run.step('setup', step))
}
