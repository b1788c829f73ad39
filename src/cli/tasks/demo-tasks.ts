import { execFileSync } from 'node:child_process'
import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import type { Supervisor } from '../../actors/contract/api.js'
import { findProgram } from '../../io/files.js'
import type { Cli } from '../cli.js'
import { Progress } from '../run/run-progress.js'
import { formatPatch } from './worktree-commands.js'

export const TASKS_TITLE = 'Tasks: two worktrees in a queue, a check that catches a false "All tests pass", and a merge'

const CHECK = 'grep Hello greeting.txt'

/** The demo's last story, in a repository of its own under `folder`. */
export async function playTasks(bide: Supervisor, cli: Cli, folder: string, signal: AbortSignal): Promise<void> {
  // The user's own hooks and signing key have no part in it.
  const env = { PATH: process.env['PATH'] ?? '', HOME: folder, GIT_CONFIG_NOSYSTEM: '1' }
  if (!findProgram('git', env)) return cli.note('This one needs git, which is not on the PATH.')
  const cwd = join(folder, 'project')
  mkdirSync(cwd)
  for (const line of [
    'init -q -b main',
    '-c user.name=Bide -c user.email=bide@localhost commit -q --allow-empty -m Begin',
  ])
    execFileSync('git', line.split(' '), { cwd, env, stdio: 'ignore' })

  const shown = new Map<string, Progress>()
  let unsubscribe = (): void => {}
  await new Promise<void>((resolve, reject) => {
    unsubscribe = bide.subscribe((event) => {
      if (event.type !== 'session' || !event.session.task) return
      const { session } = event
      const { id, inbox, name } = session
      const progress =
        shown.get(id) ?? new Progress(cli, { ...session, cwd: `${session.task?.worktree?.branch}` }, 0, 1)
      shown.set(id, progress)
      // For a moment a queued session knows only the id of the one before it.
      if (!session.task?.obstacles.some((first) => first.name === first.id)) progress.show(event)
      if (!inbox || !event.rows.some(({ kind }) => kind === 'decision')) return
      const { reason, text } = inbox
      cli.print({ type: 'result', id, reason, text }, `${cli.paint('green', `→ your inbox (${reason}):`)} ${text}`)
      if (name === 'banner' || reason !== 'finished') resolve()
    })
    signal.addEventListener('abort', () => resolve())
    const task = { engine: 'demo', cwd, worktree: true, check: CHECK, settings: { timeScale: 1 } }
    const tasks = [
      { ...task, name: 'greeting', prompt: 'greeting' },
      { ...task, name: 'banner', prompt: 'banner', after: ['greeting'] },
    ]
    bide.batch({ tasks, env }).catch(reject)
  })
  unsubscribe()
  for (const progress of shown.values()) progress.close()
  if (!signal.aborted) {
    cli.note(`\n$ bide diff greeting\n${formatPatch(await bide.diff({ session: 'greeting' }), cli)}`)
    cli.note('\n$ bide merge greeting banner')
    for (const session of ['greeting', 'banner']) cli.note((await bide.merge({ session })).text)
  }
  for (const session of shown.keys()) await bide.stop({ session })
}
