import { existsSync, lstatSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { BideError } from '../../actors/contract/bide-error.js'
import type { CommandResult } from '../../actors/contract/task-views.js'
import { formatChanges } from '../../detect/task-words.js'
import { type Core, quotedResult } from '../../actors/extension.js'
import { quote, quoteName } from '../../detect/quote.js'
import type { Sent } from '../../machines/session/events.js'
import type { Session } from '../../machines/session/modes.js'
import type { Git } from './git.js'
import type { Run } from './lasting-runs.js'
import { forerunnersOf } from './make-worktree.js'
import { checkStep } from './run-check.js'
import { Workplace } from './workplace.js'

/** Each time that the base moves during the check, the work is merged and checked again. */
const MAX_ROUNDS = 5
const MAX_NAMED_FILES = 20

const COMMIT_WHAT_IS_LEFT =
  'git add --all && if ! git diff --cached --quiet || git rev-parse -q --verify MERGE_HEAD >/dev/null; then git commit -q -m "$0"; fi'

type Failure = Sent<'merge.failed'>
type Range = Sent<'merge.landed'>['range']

function named(paths: string[]): string {
  const more = paths.length - MAX_NAMED_FILES
  return `${paths.slice(0, MAX_NAMED_FILES).join(', ')}${more > 0 ? ` and ${more} more` : ''}`
}

/** The sessions before this one, however far back, whose work the base did not have. */
function broughtAlong(core: Core, session: Session): string[] {
  const found = new Map([[session.id, session]])
  for (const one of found.values())
    for (const before of forerunnersOf(core, one)) if (!before.is('merged')) found.set(before.id, before)
  return [...found.values()].slice(1).map(({ name }) => name)
}

/**
 * The base is merged into the worktree and checked there, where the dependencies are. Only then does the base move, by
 * a fast-forward, which git refuses if it would lose anything. What only the user can mend is thrown.
 */
class Merge {
  readonly #base: string
  readonly #limitMs: number

  constructor(
    private readonly core: Core,
    private readonly session: Session,
    private readonly place: Workplace,
    private readonly git: Git,
    private readonly run: Run,
  ) {
    const { checkTimeoutMinutes, timeScale } = core.settings(session.id)
    this.#base = place.worktree.base
    this.#limitMs = (checkTimeoutMinutes * 60_000) / timeScale
  }

  async carryOut(): Promise<Range | Failure> {
    const failure = await this.#commitWhatIsLeft()
    if (failure) return failure
    for (let round = 0; round < MAX_ROUNDS; round += 1) {
      const from = await this.place.base()
      const { files } = await this.place.diff(from, await this.#head())
      await this.#assertCheckoutIsFree(files.flatMap(({ path, from: former }) => [path, former ?? path]))
      const failed = (await this.#takeInBase(from)) ?? (await this.#check(from))
      if (failed) return failed
      if ((await this.place.base()) === from) return this.#land(from)
    }
    throw new BideError('refused', `${this.#base} moved during each of ${MAX_ROUNDS} checks; merge when it is quieter.`)
  }

  #head(): Promise<string> {
    return this.git.run(['rev-parse', 'HEAD'])
  }

  #step(name: string, argv: string[], shown?: string): Promise<CommandResult> {
    return this.run.step(name, { argv, shown, cwd: this.git.cwd, env: this.git.env, limitMs: this.#limitMs })
  }

  #sendBack(cause: string, forAgent: string, output = ''): Failure {
    const text = `${this.place.name} was not merged: ${cause}. ${this.#base} is as it was, and the agent has been told.`
    const opening = `The user tried to merge your work into ${quoteName(this.#base)}, and it could not be done.`
    return { type: 'merge.failed', text: `${text}\n${output}`.trim(), forAgent: `${opening} ${forAgent}` }
  }

  #conflict(paths: string[]): Failure {
    const task =
      'That branch is being merged into your worktree. Resolve the conflict in each of these files, keeping the intent of both sides, and do not abort the merge. You need not commit. Where a file is right as it is, touch it.'
    return this.#sendBack(`it has a conflict in ${named(paths)}`, `${task}\n${quote(paths.map(quoteName).join('\n'))}`)
  }

  #refusedByGit(command: string, result: CommandResult): Failure {
    const task = `Fix the cause, and do not bypass a hook.\n${quotedResult(command, result)}`
    return this.#sendBack(`\`${command}\`, or a hook of it, ${result.how}`, task, result.output)
  }

  /** A conflict counts as resolved once its file was changed and has no marker, as a sandboxed agent cannot stage it. */
  async #unresolved(): Promise<string[]> {
    const { git } = this
    const begun = lstatSync(join(await this.place.gitFolder(), 'MERGE_HEAD'), { throwIfNoEntry: false })
    const isOpen = (path: string): boolean => {
      const file = lstatSync(join(git.cwd, path), { throwIfNoEntry: false })
      if (!file || file.mtimeMs <= (begun?.mtimeMs ?? 0)) return file !== undefined
      return file.isFile() && /^(<{7}|>{7}) /m.test(readFileSync(join(git.cwd, path), 'latin1'))
    }
    const unmerged = await git.conflicts()
    // The markers of this merge that were staged or committed as they were.
    const marked = await git.ask('grep', '-lzI', '-E', '^>{7} refs/worktree/bide-base.?$')
    return [...new Set([...unmerged.filter(isOpen), ...(marked?.split('\0').filter(Boolean) ?? [])])]
  }

  async #commitWhatIsLeft(): Promise<Failure | undefined> {
    const { place, git, run } = this
    if (run.recall('committed') !== undefined) return undefined
    await run.idle()
    await place.assertNoInnerWork()
    const gitFolder = await place.gitFolder()
    if (['rebase-merge', 'rebase-apply'].some((name) => existsSync(join(gitFolder, name))))
      return this.#sendBack('a rebase is under way in its worktree', 'Finish or abort the rebase that is under way.')
    const unresolved = await this.#unresolved()
    if (unresolved.length > 0) return this.#conflict(unresolved)
    const committed = await this.#step('commit', ['/bin/sh', '-c', COMMIT_WHAT_IS_LEFT, place.name], 'git commit')
    if (!committed.passed) return this.#refusedByGit('git commit', committed)
    const lent = await git.commitOf(place.refs.lent)
    if (lent && !(await git.contains('HEAD', lent))) {
      const message = `Join the work that others took from ${place.name}`
      const argv = ['git', 'merge', '-q', '--no-ff', '--no-verify', '-s', 'ours', '-m', message, lent]
      const tied = await this.#step('tie', argv)
      if (!tied.passed) return this.#refusedByGit('git merge', tied)
    }
    await run.remember('committed', '')
    return undefined
  }

  async #takeInBase(from: string): Promise<Failure | undefined> {
    // Git writes the name that it was given into a conflict's markers, by which they are known later.
    await this.git.run(['update-ref', 'refs/worktree/bide-base', from])
    const message = `Merge ${this.#base} into ${this.place.worktree.branch}`
    const argv = ['git', 'merge', '-q', '--ff', '--no-autostash', '-m', message, 'refs/worktree/bide-base']
    const merged = await this.#step(`merge-${from}`, argv)
    if (merged.passed) return undefined
    const conflicts = await this.git.conflicts()
    return conflicts.length > 0 ? this.#conflict(conflicts) : this.#refusedByGit('git merge', merged)
  }

  async #check(from: string): Promise<Failure | undefined> {
    const command = this.session.task?.check?.command
    const head = await this.#head()
    if (command === undefined || head === from) return undefined
    const step = { ...checkStep(this.core, this.session, command), limitMs: this.#limitMs }
    const check = await this.run.step(`check-${head}`, step)
    if (check.passed) return undefined
    const task = `That branch is now merged into your worktree, and the user's check fails on the result. Fix the cause, and do not weaken the check.\n${quotedResult(command, check)}`
    return { ...this.#sendBack(`the check ${check.how} on the merged result`, task, check.output), check }
  }

  /** The checkout that has the base, if one does. */
  async #checkout(): Promise<Git | undefined> {
    const { repository } = this.place
    const folder = await repository.run(['for-each-ref', '--format=%(worktreepath)', `refs/heads/${this.#base}`])
    return folder === '' ? undefined : repository.with({}, folder)
  }

  async #assertCheckoutIsFree(paths: string[]): Promise<void> {
    const checkout = await this.#checkout()
    const entries = await checkout?.list(['status', '--porcelain', '-z', '--no-renames', '--untracked-files=all'])
    const touched = new Set(paths)
    const inTheWay = entries?.map((entry) => entry.slice(3)).filter((path) => touched.has(path)) ?? []
    if (inTheWay.length === 0) return
    const cause = `It would overwrite your uncommitted changes to ${named(inTheWay)} in ${checkout?.cwd}`
    throw new BideError('refused', `${cause}; commit them or put them aside, and merge again.`)
  }

  /** The base stays the first parent, so that its own history reads in a line. */
  async #tipOver(from: string): Promise<string> {
    const { git } = this
    const head = await this.#head()
    if ((await git.run(['rev-list', '-1', '--merges', `${from}..${head}`])) === '') return head
    const signs = (await git.ask('config', '--bool', 'commit.gpgSign')) === 'true' ? ['-S'] : []
    const message = `Merge branch '${this.place.worktree.branch}'`
    return git.run(['commit-tree', ...signs, `${head}^{tree}`, '-p', from, '-p', head, '-m', message])
  }

  async #land(from: string): Promise<Range> {
    const { repository } = this.place
    const range = { from, to: await this.#tipOver(from) }
    await this.run.remember('range', JSON.stringify(range))
    await this.#assertCheckoutIsFree(
      await repository.list(['diff', '--name-only', '-z', '--no-renames', from, range.to]),
    )
    const checkout = await this.#checkout()
    const refspec = `${range.to}:refs/heads/${this.#base}`
    // A fetch moves a branch only forwards, and not while it is being rebased.
    const argv = checkout
      ? ['git', 'merge', '-q', '--ff-only', '--no-squash', '--no-autostash', '--no-overwrite-ignore', range.to]
      : ['git', 'fetch', '-q', '--no-write-fetch-head', '--no-recurse-submodules', '.', refspec]
    const { cwd, env } = checkout ?? repository
    const { output } = await this.run.step(`land-${range.to}`, { argv, cwd, env, mustFinish: true })
    if (await repository.contains(await this.place.base(), range.to)) return range
    throw new BideError(
      'refused',
      `Git would not move ${this.#base} in ${cwd}; see to this, and merge again:\n${output}`,
    )
  }
}

/** The range that an earlier Bide put into the base before it could say so. */
async function landedEarlier(place: Workplace, run: Run): Promise<Range | undefined> {
  const remembered = run.recall('range')
  if (remembered === undefined) return undefined
  const range: Range = JSON.parse(remembered)
  await run.idle()
  return (await place.repository.contains(await place.base(), range.to)) ? range : undefined
}

export async function mergeWork(core: Core, session: Session, run: Run): Promise<Sent<'merge.landed'> | Failure> {
  const place = Workplace.of(core, session.id)
  const { base, branch } = place.worktree
  if (!place.baseIsBranch)
    throw new BideError('refused', `It started from a commit that is no local branch; merge ${branch} yourself.`)
  const git = await (await place.git()).ableToCommit()
  const range = (await landedEarlier(place, run)) ?? (await new Merge(core, session, place, git, run).carryOut())
  if ('type' in range) return range
  const { changes } = await place.diff(range.from, range.to)
  const others = broughtAlong(core, session)
  const along = others.length > 0 ? ` It brings along the work of ${others.join(', ')}.` : ''
  const text =
    changes.files === 0
      ? `${place.name} is merged, and changed nothing in ${base}.`
      : `${place.name} is merged into ${base} (${formatChanges(changes)}).${along}`
  return { type: 'merge.landed', text, range, changes }
}
