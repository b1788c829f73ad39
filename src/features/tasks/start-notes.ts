import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { AT_WORK, type SessionView } from '../../actors/contract/views.js'
import type { Core, NewSession } from '../../actors/extension.js'
import type { Site } from './plan-worktree.js'

/** Of each status. Starting a session must not cost more with the number that there are. */
const NEIGHBOURS_LOOKED_AT = 10

/** The top of the checkout that a folder is in, or else the folder. */
function checkoutOf(cwd: string): string {
  for (let folder = cwd; folder !== dirname(folder); folder = dirname(folder))
    if (existsSync(join(folder, '.git'))) return folder
  return cwd
}

function sharedFolderNote(core: Core, cwd: string, after: SessionView[]): string[] {
  const top = checkoutOf(cwd)
  for (const status of AT_WORK.filter((one) => one !== 'queued')) {
    const newest = core.store.scan({ prefix: ['tag', `status:${status}`], reverse: true, limit: NEIGHBOURS_LOOKED_AT })
    for (const { value: id } of newest) {
      const other = core.context(id)
      if (!other || !`${other.cwd}/`.startsWith(`${top}/`) || checkoutOf(other.cwd) !== top) continue
      if (after.some((first) => first.id === id)) continue
      // Its name is made of its prompt's words, and would outlive its deletion here.
      return [
        `Another session (${id}) is at work in ${top} too, so they may overwrite each other's edits; --worktree gives a session a copy of its own.`,
      ]
    }
  }
  return []
}

function capNotes(core: Core, { engine, capabilities, overrides }: NewSession['identity']): string[] {
  const settings = { ...core.settings(), ...overrides }
  const caps = (['maxSessionUsd', 'maxDailyUsd'] as const).filter((cap) => settings[cap] !== null)
  if (capabilities.cost || caps.length === 0) return []
  return [
    `${caps.join(' and ')} cannot apply to this session unless ${engine} tells a cost, and Bide guesses no price; maxSessionTokens caps its tokens.`,
  ]
}

function worktreeNotes({ repository, hasSubmodules }: Site, after: SessionView[]): string[] {
  const apart = after.filter(({ task, host }) => host !== undefined || task?.worktree?.repository !== repository)
  const submodules = `${repository} has submodules, which are empty in a worktree unless worktreeSetupCommand runs \`git submodule update --init\`. Bide merges no work inside them.`
  return [
    ...(hasSubmodules ? [submodules] : []),
    ...apart.map(
      ({ name }) =>
        `${name} has no worktree of this repository, so of its work this session gets only what is committed to the base.`,
    ),
  ]
}

/** What the user should know as a session starts. Each is said once, in its transcript. */
export function startNotes(
  core: Core,
  identity: NewSession['identity'],
  site: Site | undefined,
  after: SessionView[],
): string[] {
  return [
    ...(site ? worktreeNotes(site, after) : sharedFolderNote(core, identity.cwd, after)),
    ...capNotes(core, identity),
  ]
}
