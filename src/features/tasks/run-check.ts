import { createHash } from 'node:crypto'
import { lstat, readdir } from 'node:fs/promises'
import { join } from 'node:path'
import type { Core } from '../../actors/extension.js'
import type { Sent } from '../../machines/session/events.js'
import type { Session } from '../../machines/session/modes.js'
import { Git } from './git.js'
import type { Run, Step } from './lasting-runs.js'
import { environmentOf, treeOf, Workplace } from './workplace.js'

/** Of a folder that is in no repository. In a larger one, every attempt counts as a change. */
const MAX_WALKED_FILES = 20_000

async function walk(top: string): Promise<string | null> {
  const hash = createHash('sha256')
  const paths = [top]
  for (const path of paths) {
    const file = await lstat(path)
    if (!file.isDirectory()) hash.update(`${path}\0${file.size}\0${file.mtimeMs}\0`)
    else for (const name of await readdir(path)) if (paths.push(join(path, name)) > MAX_WALKED_FILES) return null
  }
  return hash.digest('hex')
}

/** A text that changes when a file of the session's does. Null if that cannot be told. */
async function fingerprint(core: Core, { id, cwd, task }: Session): Promise<string | null> {
  try {
    if (task?.worktree) return await treeOf(await Workplace.of(core, id).git())
    const git = Git.at(cwd, environmentOf(core, id))
    const isTracked = await git.attempt(['ls-files'], { maxChars: 1 }).then(({ output }) => output !== '', Boolean)
    return await (isTracked ? treeOf(git) : walk(cwd))
  } catch {
    return null
  }
}

export function checkStep(core: Core, { id, cwd }: Session, command: string): Step {
  return { argv: ['/bin/sh', '-c', command], shown: command, cwd, env: environmentOf(core, id) }
}

/** The files are looked at on both sides of the check, since what it writes itself is no change of the agent's. */
export async function runCheck(
  core: Core,
  session: Session,
  command: string,
  run: Run,
): Promise<Pick<Sent<'check.ended'>, 'result' | 'before' | 'after'>> {
  const isRetry = (session.task?.check?.failures ?? 0) > 0
  if (isRetry && run.recall('before') === undefined)
    await run.remember('before', (await fingerprint(core, session)) ?? '')
  const result = await run.step('check', checkStep(core, session, command))
  const after = result.passed ? null : await fingerprint(core, session)
  return { result, before: run.recall('before') || null, after }
}
