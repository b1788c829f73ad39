import { expect, test } from 'vitest'
import { tasks } from '../../../src/features/tasks/tasks.js'
import { engineSandbox } from '../../support/engine-sandbox.js'
import { eventually } from '../../support/eventually.js'
import { checkout, gitProject } from '../../support/git-project.js'
import { startNats } from '../../support/nats-server.js'
import { fleetHost } from '../fleet/fleet-host.js'

test("a host queues behind another's session, and reads and merges its work", async () => {
  const nats = await startNats()
  const [here, there] = [
    await fleetHost(nats, 'here', { feature: tasks }),
    await fleetHost(nats, 'there', { feature: tasks }),
  ]
  const sandbox = engineSandbox()
  const { cwd, env } = sandbox
  const project = gitProject(sandbox)
  const check = 'while [ -e a.txt ] && [ ! -e "$HOME/gate" ]; do sleep 0.05; done'
  const first = await there.bide.create({ name: 'first', prompt: 'Go.', cwd, env, worktree: true, check })
  await here.sees('first')
  await here.bide.create({ name: 'second', prompt: 'Go.', cwd, env, after: ['first'] })
  await there.sees('second', { status: 'queued' })
  const { sessions } = await here.bide.batch({
    tasks: [{ name: 'third', prompt: 'Go.', cwd, on: 'there', after: ['first'] }],
  })
  expect(sessions).toMatchObject([{ host: 'there', status: 'queued' }])

  await eventually(() => expect(there.agent(first.id).received).toHaveLength(1))
  checkout(first.cwd, env).write({ 'c.txt': 'c\n' })
  await there.agent(first.id).reply('It is done.')
  await here.sees('first', { status: 'checking' })
  checkout(sandbox.home, env).write({ gate: '' })
  for (const name of ['second', 'third']) await here.sees(name, { status: 'running' })

  expect((await here.bide.diff({ session: 'first' })).patch).toContain('+c')
  expect(await here.bide.merge({ session: 'first' })).toMatchObject({ outcome: 'merged' })
  expect(project.read('c.txt')).toBe('c\n')
  await eventually(async () =>
    expect((await here.bide.report({})).rows.map(({ group }) => group)).toEqual(['merged', 'going', 'going']),
  )
})
