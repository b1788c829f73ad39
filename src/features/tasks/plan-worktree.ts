import { createHash } from 'node:crypto'
import { existsSync, realpathSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { BideError } from '../../actors/contract/bide-error.js'
import type { Key } from '../../actors/contract/ports.js'
import type { Worktree } from '../../actors/contract/task-views.js'
import type { Core } from '../../actors/extension.js'
import { Git } from './git.js'

/** A branch's name is a file's name too, and a character may take four bytes of its 255. */
const BRANCH_CHARS = 50

/** A folder of a repository in which worktrees can be made. */
export interface Site {
  repository: string
  /** From the top of the checkout to the folder. */
  prefix: string
  base: string
  /** In lower case, since some file systems tell no case apart. */
  branches: Set<string>
  hasSubmodules: boolean
}

const unfit = (text: string): BideError => new BideError('invalid_argument', text)

export async function findSite(core: Core, cwd: string, env: Record<string, string>, wanted?: string): Promise<Site> {
  const git = Git.at(cwd, env)
  const top = await git.attempt(['rev-parse', '--show-toplevel'])
  if (!top.ok)
    throw unfit(`${cwd} is not in a git repository (${top.complaint}); run \`git init\`, or leave --worktree out.`)
  const repository = top.output.replace(/\n$/, '')
  if (`${realpathSync(core.dataDir)}/`.startsWith(`${repository}/`))
    throw unfit(`Worktrees are made in the data folder, which is inside ${repository}; give --data one outside it.`)
  const commit = await git.commitOf(wanted ?? 'HEAD')
  if (!commit && wanted !== undefined)
    throw unfit(`"${wanted}" is no branch or commit of ${repository}; correct --base.`)
  if (!commit) throw unfit(`${repository} has no commit yet; make one, so that a worktree has something to start from.`)
  const ref = await git.ask('rev-parse', '--verify', '--symbolic-full-name', '--end-of-options', wanted ?? 'HEAD')
  const branch = /^refs\/heads\/(.+)/.exec(ref ?? '')?.[1]
  if (!branch && wanted === undefined)
    throw unfit(`${repository} has a detached HEAD, so there is no branch to merge into; name one with --base.`)
  const branches = await git.run(['for-each-ref', '--format=%(refname:strip=2)', 'refs/heads/bide'])
  if (branches === 'bide')
    throw unfit(`${repository} has a branch "bide", beside which git allows no bide/NAME; rename it.`)
  return {
    repository,
    prefix: await git.run(['rev-parse', '--show-prefix']),
    base: branch ?? commit,
    branches: new Set(branches.split('\n').map((name) => name.toLowerCase().split('/', 2).join('/'))),
    hasSubmodules: existsSync(join(repository, '.gitmodules')),
  }
}

/** What git or a shell would read in a name becomes a hyphen. */
export function branchOf(name: string, id: string, suffix = ''): string {
  const safe = name.replace(/[^\p{L}\p{N}\p{M}_.-]+|\.{2,}/gu, '-')
  const stem = [...safe].slice(0, BRANCH_CHARS).join('')
  return `bide/${stem.replace(/^[.-]+|[.-]+$/g, '').replace(/\.lock$/, '-lock') || id}${suffix}`
}

/** A queued session has no branch yet, so this says whose it will be. */
export function reservationOf({ repository, branch }: Pick<Worktree, 'repository' | 'branch'>): Key {
  return ['taskBranch', createHash('sha256').update(`${repository}\0${branch.toLowerCase()}`).digest('base64url')]
}

export function planWorktree(core: Core, site: Site, id: string, branch: string): { worktree: Worktree; cwd: string } {
  const { repository, base, prefix } = site
  const folder = join(realpathSync(core.dataDir), 'worktrees', id)
  return {
    worktree: { repository, folder, branch, base, changes: null, range: null, note: null },
    cwd: resolve(folder, prefix),
  }
}
