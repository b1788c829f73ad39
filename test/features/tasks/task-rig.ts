import { expect, onTestFinished } from 'vitest'
import { tasks } from '../../../src/features/tasks/tasks.js'
import type { SessionView } from '../../../src/index.js'
import { engineSandbox } from '../../support/engine-sandbox.js'
import { eventually } from '../../support/eventually.js'
import { checkout, gitProject } from '../../support/git-project.js'
import { scriptedRig } from '../../support/scripted-rig.js'

/** The real supervisor with tasks, a real repository and a scripted engine, whose files the test writes. */
export async function taskRig(options: Parameters<typeof scriptedRig>[0] = {}) {
  const sandbox = engineSandbox()
  const project = gitProject(sandbox)
  const { cwd, env } = sandbox
  const rig = await scriptedRig({ extensions: (core) => [tasks(core)], dataDir: sandbox.data, ...options })
  onTestFinished(async () => {
    for (const { id } of await rig.bide.commands({})) await rig.bide.stopCommand({ id }).catch(() => {})
  })

  async function create(name: string, given: Parameters<typeof rig.bide.create>[0] = {}) {
    const { id, task } = await rig.bide.create({ name, prompt: 'Build it.', cwd, env, ...given })
    const agent = rig.engine.agent(id)
    const view = async () => (await rig.bide.settled(), rig.bide.get({ session: id }))
    const until = (like: object): Promise<SessionView> =>
      eventually(async () => {
        const now = await rig.bide.get({ session: id })
        expect(now).toMatchObject(like)
        return now
      })
    const heard = (count: number) =>
      eventually(() => (expect(agent.received).toHaveLength(count), agent.received.at(-1)!.text))
    const folder = task?.worktree?.folder ?? cwd
    return { ...checkout(folder, env), id, folder, agent, view, until, heard }
  }

  return {
    rig,
    sandbox,
    project,
    create,
    /** A session that has written these files in its worktree, and has finished. */
    async finished(name: string, files: Parameters<typeof project.write>[0], given = {}) {
      const session = await create(name, { worktree: true, ...given })
      await session.heard(1)
      session.write(files)
      await session.agent.reply('It is done.')
      await session.until({ inbox: { reason: 'finished' } })
      return session
    },
  }
}
