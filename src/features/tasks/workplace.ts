import { randomUUID } from 'node:crypto'
import { cpSync, existsSync, readdirSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { BideError } from '../../actors/contract/bide-error.js'
import type { WorktreeDiff, Worktree } from '../../actors/contract/task-views.js'
import type { Core } from '../../actors/extension.js'
import { isFolder } from '../../io/files.js'
import { BIDE_AS_AUTHOR, Git } from './git.js'

/** With its list of files, a diff still fits one message of the bridge. */
const MAX_PATCH_CHARS = 1_000_000
const MAX_LISTED_FILES = 2000
/** The user's settings must not change what is shown, nor run a program for it. */
const DIFF = ['diff', '--no-color', '--no-ext-diff', '--no-textconv', '--find-renames']

/** A session's environment, without the mark that would make a command count as its agent's. */
export function environmentOf(core: Core, id: string): Record<string, string> {
  const { BIDE_SESSION, ...env } = core.launch(id).env
  return env
}

/** All the files of a checkout that are not ignored, as a tree. Its own index is left as it is. */
export async function treeOf(git: Git): Promise<string> {
  const own = resolve(git.cwd, await git.run(['rev-parse', '--git-path', 'index']))
  const index = join(tmpdir(), `bide-index-${randomUUID()}`)
  const aside = git.with({ GIT_INDEX_FILE: index })
  try {
    // By the index's time git tells a file that changed just as it was written.
    if (existsSync(own)) cpSync(own, index, { preserveTimestamps: true })
    await aside.run(['add', '--all'])
    return await aside.run(['write-tree'])
  } finally {
    rmSync(index, { force: true })
  }
}

/** Whether a repository could be deleted: it has no change, and no branch or stash that its remotes lack. */
async function isAllPushed(git: Git): Promise<boolean> {
  const status = ['status', '--porcelain', '--untracked-files=normal', '--ignore-submodules=none']
  if ((await git.ask('-c', 'core.fsmonitor=', ...status)) !== '') return false
  // A clone's tags may be on no branch of its remote. With no remote, they are only here.
  const fetched = (await git.ask('remote')) ? ['--remotes', '--tags'] : []
  return (await git.ask('rev-list', '-1', '--all', '--not', ...fetched)) === ''
}

/** One session's worktree, and what can be read from it without changing it. */
export class Workplace {
  /** In the user's checkout. */
  readonly repository: Git
  readonly branchRef: string
  readonly refs: {
    /** Made together with the branch, so it also proves that the branch is this session's. */
    start: string
    /** The work as the sessions after this one started from it. */
    lent: string
    /** What the worktree held when it was removed. */
    kept: string
  }

  private constructor(
    readonly id: string,
    readonly name: string,
    readonly worktree: Worktree,
    env: Record<string, string>,
  ) {
    this.repository = Git.at(worktree.repository, env)
    this.branchRef = `refs/heads/${worktree.branch}`
    this.refs = { start: `refs/bide/start/${id}`, lent: `refs/bide/lent/${id}`, kept: `refs/bide/kept/${id}` }
  }

  static of(core: Core, id: string): Workplace {
    const { name = id, task } = core.context(id) ?? {}
    if (task?.worktree) return new Workplace(id, name, task.worktree, environmentOf(core, id))
    throw new BideError('refused', `${name} has no worktree; start a session with --worktree to give it one.`)
  }

  get exists(): boolean {
    return isFolder(this.worktree.folder)
  }

  get baseIsBranch(): boolean {
    return !/^[0-9a-f]{40,}$/.test(this.worktree.base)
  }

  /** Where git keeps this worktree's HEAD and index. */
  async gitFolder(): Promise<string> {
    const common = await this.repository.run(['rev-parse', '--git-common-dir'])
    return resolve(this.repository.cwd, common, 'worktrees', this.id)
  }

  assertExists(): void {
    const { folder, branch } = this.worktree
    if (this.exists) return
    const cure = `\`git worktree add --force ${folder} ${branch}\` brings back what was committed, or \`bide discard ${this.id}\` lets it go`
    throw new BideError('refused', `The worktree of ${this.name} was removed by hand; ${cure}.`)
  }

  /** In the worktree. It does not trust the `.git` file there, which the agent can point at settings of its own. */
  async git(): Promise<Git> {
    this.assertExists()
    const { folder } = this.worktree
    return this.repository.with({ GIT_DIR: await this.gitFolder(), GIT_WORK_TREE: folder }, folder)
  }

  findBase(): Promise<string | undefined> {
    return this.repository.commitOf(this.baseIsBranch ? `refs/heads/${this.worktree.base}` : this.worktree.base)
  }

  async base(): Promise<string> {
    const { base, repository } = this.worktree
    const commit = await this.findBase()
    if (commit) return commit
    throw new BideError('refused', `${base}, the base of ${this.name}, is gone from ${repository}; make it again.`)
  }

  /** A commit with all the work: committed, uncommitted and untracked. It moves no branch. */
  async snapshot(): Promise<string> {
    const git = await this.git()
    const [tree, head, ...others] = await Promise.all([
      treeOf(git),
      git.run(['rev-parse', 'HEAD']),
      git.commitOf('MERGE_HEAD'),
      git.commitOf(this.refs.lent),
    ])
    const tips = others.flatMap((commit) => commit ?? [])
    const parents =
      tips.length === 0 ? [head] : (await git.run(['merge-base', '--independent', head, ...tips])).split('\n')
    const [only = head, second] = parents
    if (second === undefined && (await git.run(['rev-parse', `${only}^{tree}`])) === tree) return only
    return this.commit(tree, parents)
  }

  commit(tree: string, parents: string[]): Promise<string> {
    const message = `Keep the uncommitted work of ${this.name}`
    const args = ['commit-tree', tree, ...parents.flatMap((parent) => ['-p', parent]), '-m', message]
    return this.repository.with(BIDE_AS_AUTHOR).run(args)
  }

  /** Refuses if a submodule, or a repository that the agent made, holds work that no commit of this one would keep. */
  async assertNoInnerWork(): Promise<void> {
    const entries = await this.repository.list(['ls-tree', '-r', '-z', await this.snapshot()])
    for (const entry of entries.filter((one) => one.startsWith('160000 '))) {
      const folder = join(this.worktree.folder, entry.slice(entry.indexOf('\t') + 1))
      if (!isFolder(folder) || readdirSync(folder).length === 0) continue
      if (await isAllPushed(this.repository.with({ GIT_DIR: join(folder, '.git') }, folder))) continue
      const cause = `${folder} is a submodule or a repository of its own, and holds work that Bide cannot keep`
      throw new BideError('refused', `${cause}; commit and push it there, or move it away.`)
    }
  }

  /** What `to` has added since it parted from `from`. */
  async diff(from: string, to: string, { withPatch = false } = {}): Promise<WorktreeDiff> {
    const range = [`${from}...${to}`, '--']
    const fields = await this.repository.list([...DIFF, '--numstat', '-z', ...range])
    const files: WorktreeDiff['files'] = []
    const count = (text?: string): number | null => (text === '-' ? null : Number(text))
    for (let at = 0; at < fields.length; at += 1) {
      const [, added, removed, path] = /^(\S+)\t(\S+)\t(.*)$/s.exec(fields[at] ?? '') ?? []
      const paths = path ? { path } : { from: fields[(at += 1)] ?? '', path: fields[(at += 1)] ?? '' }
      files.push({ ...paths, added: count(added), removed: count(removed) })
    }
    const sum = (side: 'added' | 'removed'): number => files.reduce((total, file) => total + (file[side] ?? 0), 0)
    const patchArgs = ['-c', 'core.quotePath=false', ...DIFF, '--src-prefix=a/', '--dst-prefix=b/', ...range]
    const patch = withPatch ? await this.repository.attempt(patchArgs, { maxChars: MAX_PATCH_CHARS }) : undefined
    return {
      files: files.slice(0, MAX_LISTED_FILES),
      changes: { files: files.length, added: sum('added'), removed: sum('removed') },
      patch: patch?.output ?? '',
      isCut: patch?.isCut === true || files.length > MAX_LISTED_FILES,
      command: ['git', '-C', this.worktree.repository, 'diff', `${from}...${to}`],
    }
  }

  /** The session's work against its base, whatever has become of the worktree. */
  async work({ isDiscarded = false, withPatch = false } = {}): Promise<WorktreeDiff> {
    const { range } = this.worktree
    if (range) return this.diff(range.from, range.to, { withPatch })
    const start = await this.repository.commitOf(this.refs.start)
    const base = (await this.findBase()) ?? start ?? (await this.base())
    const work = isDiscarded ? await this.repository.commitOf(this.refs.kept) : start && (await this.snapshot())
    return this.diff(base, work ?? base, { withPatch })
  }
}
