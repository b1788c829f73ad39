import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { Client as McpClient } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import { expect, onTestFinished, test, vi } from 'vitest'
import type { Client } from '../../src/ui-bridge/client/index.js'
import { claudeSandbox } from '../support/claude-sandbox.js'
import { engineSandbox } from '../support/engine-sandbox.js'
import { BUILD, gatedJob } from '../support/gated-job.js'
import { gate, inOrder, type Script } from '../support/model-mock.js'
import { buildRelease, hasCommit } from '../support/released-bide.js'
import { startDaemon } from '../support/start-daemon.js'

const RELEASE = '3d0d70b'
const PATIENT = { timeout: 90_000, interval: 100 }
/** A command is watched from the first sweep on, which this brings from two minutes to six seconds. */
const QUICK_SWEEP = { BIDE_TIME_SCALE: '20', BIDE_WAITING_PERIOD_MINUTES: '240' }
const NAMES = ['thinking', 'asking', 'waiting', 'held', 'watched'] as const
type Name = (typeof NAMES)[number]

/** What an upgrade must keep of a session. A later build may add fields to any of it. */
async function keptOf(bide: Client, session: string) {
  const { id, status, enginePid, inbox, requests, hold, waitCall, jobs, next } = await bide.get({ session })
  const deadlines = next.map(({ kind, dueAt }) => ({ kind, dueAt }))
  return { id, status, enginePid, inbox, requests, hold, waitCall, jobs, deadlines }
}

async function stepsOf(bide: Client, owner: string) {
  return (await bide.history({ owner, limit: 200 })).map(({ seq, at, event }) => ({ seq, at, type: event.type }))
}

test.skipIf(!process.env.CI && !hasCommit(RELEASE))(
  `today's build takes over the agents of release ${RELEASE}, which needs the git history`,
  { timeout: 300_000 },
  async () => {
    const released = buildRelease(RELEASE)
    const thought = gate()
    const done = (name: Name) => ({ say: `The ${name} task is complete.` })
    const scripts: Record<Name, Script> = {
      thinking: inOrder(thought.hold(done('thinking'))),
      asking: inOrder({ shell: 'touch allowed' }, done('asking')),
      waiting: inOrder({ mcp: 'wait', input: { reason: 'a file', hours: 20, until: { file: 'go' } } }, done('waiting')),
      held: inOrder({ shell: BUILD, background: true }, { say: 'I have started the build.' }, done('held')),
      watched: inOrder({ shell: BUILD }, done('watched')),
    }
    const sandbox = await claudeSandbox((call) => {
      const name = NAMES.find((it) => call.entries.some(({ text }) => text.includes(`Do the ${it} task.`)))!
      return scripts[name](call)
    })
    const { env, model } = sandbox
    Object.assign(env, QUICK_SWEEP)
    const cwd = (name: Name) => join(sandbox.cwd, name)
    for (const name of NAMES) mkdirSync(cwd(name))
    const [job, command] = [gatedJob({ cwd: cwd('held') }), gatedJob({ cwd: cwd('watched') })]

    const oldPlace = { ...sandbox, program: [process.execPath, join(released, 'cli/main.js')] }
    const oldDaemon = await startDaemon(oldPlace, ['--port', '0'])
    const { connect } = await import(pathToFileURL(join(released, 'ui-bridge/client/index.js')).href)
    const old: Client = await connect({ url: oldDaemon.url, token: oldDaemon.token })
    onTestFinished(() => old.close())
    for (const name of NAMES) {
      const permissions = name === 'asking' ? 'ask' : 'allow'
      await old.create({ name, engine: 'claude', prompt: `Do the ${name} task.`, cwd: cwd(name), env, permissions })
    }
    const reaches = (bide: Client, session: Name, view: object) =>
      expect.poll(() => bide.get({ session }), PATIENT).toMatchObject(view)
    await model.called(({ news }) => news.includes('Do the thinking task.'))
    await reaches(old, 'asking', { inbox: { reason: 'permission' } })
    await reaches(old, 'waiting', { waitCall: { reason: 'a file' } })
    await reaches(old, 'held', { status: 'held' })
    const [jobPid, commandPid] = [await job.pid(), await command.pid()]
    const watched = await vi.waitFor(async () => {
      const found = (await old.commands({ session: 'watched' })).find(({ pids }) => pids.includes(commandPid))!
      expect(await stepsOf(old, found.id)).not.toEqual([])
      return found
    }, PATIENT)

    const before = await Promise.all(NAMES.map((name) => keptOf(old, name)))
    const owners = [...before.map(({ id }) => id), watched.id]
    const oldSteps = await Promise.all(owners.map((owner) => stepsOf(old, owner)))
    expect(before.map(({ enginePid }) => enginePid)).toEqual(NAMES.map(() => expect.any(Number)))
    expect(before[NAMES.indexOf('held')]!.deadlines).not.toEqual([])
    expect(oldSteps).not.toContainEqual([])
    const modelCalls = model.calls.length
    await old.close()
    oldDaemon.child.kill('SIGKILL')
    await oldDaemon.done

    const bide = await (await startDaemon(sandbox, ['--port', '0'])).connect()
    expect(await Promise.all(NAMES.map((name) => keptOf(bide, name)))).toMatchObject(before)
    for (const [index, owner] of owners.entries()) {
      expect(await stepsOf(bide, owner)).toEqual(expect.arrayContaining(oldSteps[index]!))
    }
    await expect
      .poll(() => bide.commands({ session: 'watched' }), PATIENT)
      .toContainEqual(expect.objectContaining({ id: watched.id, pids: expect.arrayContaining([commandPid]) }))
    for (const pid of [jobPid, ...before.map(({ enginePid }) => enginePid!)]) expect(process.kill(pid, 0)).toBe(true)
    expect(model.calls).toHaveLength(modelCalls)

    thought.release()
    await bide.approve({ session: 'asking' })
    writeFileSync(join(cwd('waiting'), 'go'), '')
    job.finish()
    command.finish()
    for (const [index, name] of NAMES.entries()) {
      const inbox = { reason: 'finished', text: done(name).say }
      await reaches(bide, name, { inbox, enginePid: before[index]!.enginePid })
    }
    expect(existsSync(join(cwd('asking'), 'allowed'))).toBe(true)
    expect(model.calls.map(({ news }) => news)).toContainEqual(expect.stringContaining('Wait ended: condition.'))
    expect((await bide.status()).problems).toEqual([])
  },
)

test(`an agent of release ${RELEASE} can start its MCP server again from the path that it was given`, async () => {
  const { data, env } = engineSandbox()
  const client = new McpClient({ name: 'agent', version: '1' })
  onTestFinished(() => client.close())
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [fileURLToPath(new URL('../../dist/io/mcp/shim.js', import.meta.url))],
      env: { ...env, BIDE_MCP_DATA: data, BIDE_MCP_CALLER: 'caller' },
    }),
  )
  expect((await client.listTools()).tools.map(({ name }) => name)).toContain('wait')
})
