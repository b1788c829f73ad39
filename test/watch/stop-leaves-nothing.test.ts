import { expect, onTestFinished, test } from 'vitest'
import type { Engine } from '../../src/actors/contract/engine.js'
import { createSupervisor } from '../../src/index.js'
import { identify } from '../../src/io/engines/process/process-identity.js'
import { openDataFolder } from '../../src/io/store/open-data-folder.js'
import { toyEngine } from '../io/engines/process/toy-engine.js'
import { engineSandbox } from '../support/engine-sandbox.js'
import { eventually } from '../support/eventually.js'
import { watchStage } from './watch-stage.js'

test('Stop ends an engine that was spawned just before a crash, and never reached a checkpoint', async () => {
  const { data: dataDir, cwd, env } = engineSandbox()
  const toy = toyEngine()
  const pids: number[] = []
  const cutOff: Engine = {
    ...toy,
    async start(launch) {
      // It gets no marker, so that nothing but its files can tell whose it is.
      const process = await toy.start({ ...launch, env }, async (events) => {
        pids.push(...events.flatMap((event) => (event.type === 'process.started' ? [event.pid] : [])))
      })
      process.detach()
      return new Promise(() => {})
    },
  }
  const first = await createSupervisor({ dataDir, engines: [cutOff] })
  const { id: session } = await first.create({ prompt: 'Go', engine: 'toy', cwd, env })
  await eventually(() => expect(pids).toHaveLength(1))
  first.stop({ session }).catch(() => {})
  await eventually(async () => expect((await first.get({ session })).state).toBe('stopping'))
  await first.close()
  expect(identify(pids[0]!)).toBeDefined()

  const second = await createSupervisor({ dataDir, engines: [toy] })
  onTestFinished(() => second.close())
  await eventually(async () => expect((await second.get({ session })).status).toBe('stopped'))
  expect(identify(pids[0]!)).toBeUndefined()
})

test('Stop ends the marked orphans of a session whose record a crash has lost, and nothing else', async () => {
  const stage = await watchStage()
  const session = await stage.session('lost')
  const [job, editor] = [await session.run('sleep 3000'), await session.run('code .')]
  const bystanders = [
    editor,
    stage.table.add({ parentPid: 1, argv: ['sleep', '3000'] }),
    stage.table.add({ parentPid: 1, argv: ['sleep', '3000'], marker: 'another-session' }),
  ]
  const shell = stage.table.add({ parentPid: 1, argv: ['bash'] })
  bystanders.push(shell, stage.table.add({ parentPid: shell.pid, argv: ['sleep', '3000'], marker: session.id }))
  await stage.restart(async (dataDir) => {
    stage.table.end(session.engine.pid)
    const store = openDataFolder(dataDir)
    await store.commit([{ key: ['processes', session.id], value: null }])
    await store.close()
  })
  await stage.bide.stop({ session: session.id })
  expect(job.isAlive()).toBe(false)
  expect(bystanders.filter(({ pid }) => !stage.table.processes.has(pid))).toEqual([])
})

test('Stop ends a job that was born as its engine ended, and that the next reading missed', async () => {
  const stage = await watchStage()
  const { table } = stage
  const session = await stage.session('late')
  const { list } = table
  const jobs: number[] = []
  table.list = async (pids) => {
    const listing = await list(pids)
    if (!pids && jobs.length === 0 && !table.processes.has(session.engine.pid))
      jobs.push(table.add({ parentPid: 1, argv: ['sleep', '3000'], marker: session.id }).pid)
    return listing
  }
  await stage.bide.stop({ session: session.id })
  expect(jobs.map((pid) => table.processes.has(pid))).toEqual([false])
})

test('Stop stores a job that dropped its marker before it ends the engine', async () => {
  const stage = await watchStage()
  const { table } = stage
  const session = await stage.session('unmarked')
  await session.report({ type: 'turn.ended' })
  const job = table.add({ parentPid: session.engine.pid, argv: ['sleep', '3000'], marker: null })
  const end = table.end.bind(table)
  let storedAtFirstEnd: number[] | undefined
  table.end = (pid) => {
    storedAtFirstEnd ??= stage.storedPids(session.id)
    end(pid)
  }
  await stage.bide.stop({ session: session.id })
  expect(storedAtFirstEnd).toContain(job.pid)
  expect(table.processes.has(job.pid)).toBe(false)
})
