import { expect, test } from 'vitest'
import { MINUTE, watchStage } from './watch-stage.js'

const KEEP_ALIVE = "Waiting on a background process to finish — I'll continue once it completes."

test('what a call leaves running holds the session, and its end wakes the agent, also across a restart', async () => {
  const stage = await watchStage()
  const session = await stage.session('build')
  const make = await session.run('make all &')
  await make.leave()
  await session.report({ type: 'turn.ended', text: 'I have started the build.' })
  expect(await session.view()).toMatchObject({
    status: 'held',
    hold: { kind: 'background' },
    jobs: [{ description: 'make all &' }],
  })
  await stage.restart()
  await stage.pass(MINUTE)
  expect(session.told()).toEqual([])
  stage.table.end(make.pid)
  await stage.pass(6000)
  expect(session.told()).toEqual([expect.stringContaining('make all &')])
})

test('a job that hands over to its own child has not ended', async () => {
  const stage = await watchStage()
  const session = await stage.session('relay')
  const starter = await session.run('start-build &')
  await starter.leave()
  await session.report({ type: 'turn.ended', text: KEEP_ALIVE })
  await stage.pass(MINUTE / 2)
  stage.table.add({ parentPid: starter.pid, argv: ['worker'] })
  stage.table.end(starter.pid)
  await stage.pass(MINUTE)
  expect(await session.view()).toMatchObject({ status: 'held', jobs: [{ description: 'start-build &' }] })
  expect(session.told()).toEqual([])
})

test('a job that ends before the keep-alive still wakes the agent', async () => {
  const stage = await watchStage()
  const session = await stage.session('quick')
  const make = await session.run('make all &')
  await make.leave()
  stage.table.end(make.pid)
  await session.report({ type: 'turn.ended', text: KEEP_ALIVE })
  await stage.pass(5000)
  expect(session.told()).toEqual([expect.stringContaining('make all &')])
})

test('a dev server is no reason to hold, and the session’s Stop ends it with all else of that session', async () => {
  const stage = await watchStage()
  const [session, other] = [await stage.session('web'), await stage.session('other')]
  const [server, others] = [await session.run('npm run dev &'), await other.run('npm run dev &')]
  await server.leave()
  await others.leave()
  await session.report({ type: 'turn.ended', text: 'The page is up.' })
  expect(await session.view()).toMatchObject({ status: 'surfaced', jobs: [{ service: true }] })
  const unseen = stage.table.add({ parentPid: session.engine.pid, argv: ['helper'], marker: null })
  expect(await stage.bide.stop({ session: session.id })).toMatchObject({ status: 'stopped', jobs: [] })
  expect([server, unseen, others, other.engine].map(({ pid }) => stage.table.processes.has(pid))).toEqual([
    false,
    false,
    true,
    true,
  ])
})
