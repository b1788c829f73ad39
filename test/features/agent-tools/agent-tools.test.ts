import { spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { type AddressInfo, createServer } from 'node:net'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js'
import { describe, expect, onTestFinished, test } from 'vitest'
import type { EngineCapabilities } from '../../../src/actors/contract/engine.js'
import { agentTools } from '../../../src/features/agent-tools/agent-tools.js'
import { listTools } from '../../../src/features/agent-tools/tool-definitions.js'
import { createToolServer } from '../../../src/features/agent-tools/tool-server.js'
import { askLocalSocket } from '../../../src/io/local-socket/ask-local-socket.js'
import { ManualClock } from '../../../src/testing/index.js'
import { puppetSupervisor } from '../../support/puppet-supervisor.js'

const MINUTE = 60_000
const reason = 'the build'

function eventually<Value>(read: () => Value) {
  return expect.poll(read, { timeout: 60_000, interval: 10 })
}

/** A session in mid-turn, with an MCP client on its tools. The MCP server runs in this process, on its own clock. */
async function setUp(capabilities?: Partial<EngineCapabilities>, beforeRead?: (text: string) => unknown) {
  const rig = await puppetSupervisor({ extensions: (core) => [agentTools(core)], capabilities, beforeRead })
  const agent = await rig.start('lead')
  const { dataDir } = rig
  const credential = agent.launch.toolServer!.env.BIDE_MCP_CALLER!
  const shimClock = new ManualClock()
  const client = new Client({ name: 'test', version: '1' })
  const [near, far] = InMemoryTransport.createLinkedPair()
  const send = (message) => void far.send(message).catch(() => {})
  far.onmessage = createToolServer({ dataDir, credential, withInstructions: false, clock: shimClock, listTools, send })
  await client.connect(near)
  onTestFinished(() => client.close())

  async function call(name: string, args: Record<string, unknown>, options?: Parameters<Client['callTool']>[2]) {
    const { content, isError } = await client.callTool({ name, arguments: args }, undefined, options)
    return `${isError ? 'Error: ' : ''}${(content as { text: string }[])[0]?.text}`
  }
  return {
    rig,
    agent,
    client,
    shimClock,
    call,
    ask: (request: object) => askLocalSocket({ dataDir, name: 'tools' }, { credential, ...request }),
    /** Resolves once the call blocks. */
    async block(name: string, args: Record<string, unknown>, options?: Parameters<typeof call>[2]) {
      let done = false
      const result = call(name, { reason, ...args }, options).catch(String)
      void result.then(() => (done = true))
      await eventually(async () => (await agent.view())[name === 'wait' ? 'waitCall' : 'countdown']).not.toBeNull()
      await rig.bide.settled()
      /** Lets the MCP server reconnect until the call returns. */
      const afterReconnect = async () => {
        await eventually(async () => (await shimClock.advance(250), done)).toBe(true)
        return result
      }
      return { result, afterReconnect }
    },
  }
}

test("the real program serves the tools and the instructions, with the engine's environment", async () => {
  const { agent } = await setUp()
  const { command, args, env, tools } = agent.launch.toolServer!
  const client = new Client({ name: 'test', version: '1' })
  await client.connect(new StdioClientTransport({ command, args, env: { ...env, BIDE_MCP_INSTRUCTIONS: '1' } }))
  onTestFinished(() => client.close())
  expect(client.getInstructions()).toBe(agent.launch.instructions)
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(tools)
})

test('the real program exits when its input closes, and leaves the wait standing', async () => {
  const { agent } = await setUp()
  const { command, args, env } = agent.launch.toolServer!
  const shim = spawn(command, args, { env })
  onTestFinished(() => void shim.kill())
  const params = { name: 'wait', arguments: { reason, hours: 1 } }
  shim.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params })}\n`)
  await eventually(async () => (await agent.view()).waitCall).not.toBeNull()
  shim.stdin.end()
  expect(await once(shim, 'exit')).toEqual([0, null])
  expect((await agent.view()).waitCall).toMatchObject({ reason })
})

describe('wait', () => {
  test('blocks for its duration, sends progress, and refuses a second', async () => {
    const { rig, agent, block, call, shimClock } = await setUp()
    const progress: number[] = []
    const { result } = await block('wait', { hours: 30 }, { onprogress: (it) => progress.push(it.progress) })
    expect(await call('wait', { reason, seconds: 1 })).toMatch(/^Error: /)
    await shimClock.advance(20_000)
    await eventually(() => progress).toEqual([1, 2])
    await rig.pass(30 * 60 * MINUTE)
    expect(await result).toBe('Wait ended: elapsed. Waited 108000 s. The time is up.')
    expect(await agent.view()).toMatchObject({ status: 'running', waitCall: null })
  })

  test('is not described as work', async () => {
    const { rig, agent, block } = await setUp()
    await block('wait', { minutes: 5 })
    expect(await agent.view()).toMatchObject({
      status: 'running',
      description: expect.stringMatching(/^The agent waits/),
    })
    await rig.pass(5 * MINUTE)
    expect((await agent.view()).description).toBe('The agent is at work.')
  })

  test('is ended by a message, which even a slow engine has before the result', async () => {
    const { rig, agent, block } = await setUp({}, (text) => text !== 'Go.' && delay(500))
    const { result } = await block('wait', { minutes: 5 })
    await rig.pass(2000)
    await rig.bide.send({ session: 'lead', text: 'Change of plan.' })
    expect(await result).toContain('Wait ended: message. Waited 2 s.')
    expect(agent.heard()).toEqual(['Go.', 'Change of plan.'])
  })

  test.each(['interrupt', 'stop'] as const)('is ended by %s', async (action) => {
    const { rig, block } = await setUp()
    const { result } = await block('wait', { minutes: 5 })
    await rig.bide[action]({ session: 'lead' })
    expect(await result).toContain('Wait ended: stopped.')
  })

  test('is ended by a cancel of its call', async () => {
    const { agent, block } = await setUp()
    const cancel = new AbortController()
    await block('wait', { minutes: 5 }, { signal: cancel.signal })
    cancel.abort()
    await eventually(async () => (await agent.view()).waitCall).toBeNull()
  })

  test.each([
    ['goes on after', 2 * MINUTE],
    ['ends during', 5 * MINUTE],
  ])('that %s a restart returns to the same call', async (_, downMs) => {
    const { rig, agent, block } = await setUp()
    const { afterReconnect } = await block('wait', { minutes: 5 })
    await rig.restart(() => rig.clock.advance(downMs))
    await rig.pass(5 * MINUTE - downMs)
    expect(await afterReconnect()).toContain('Wait ended: elapsed. Waited 300 s.')
    expect(agent.heard()).toEqual(['Go.'])
  })

  test("returns before the engine's limit, and its condition then wakes the session", async () => {
    const { rig, agent, block } = await setUp({ maxToolCallMs: MINUTE })
    const { result } = await block('wait', { hours: 1, until: { file: 'built' } })
    await rig.pass(MINUTE)
    expect(await result).toContain('End your turn now')
    await agent.report({ type: 'turn.ended', text: 'Pausing here.' })
    expect(await agent.view()).toMatchObject({ status: 'held', hold: { kind: 'scheduled' } })
    writeFileSync(join(rig.cwd, 'built'), '')
    await rig.pass(1000)
    expect(agent.heard()).toHaveLength(2)
  })

  test('until a file, says so if it never came', async () => {
    const { rig, block } = await setUp()
    const { result } = await block('wait', { seconds: 3, until: { file: 'built' } })
    await rig.pass(3000)
    expect(await result).toBe('Wait ended: elapsed. Waited 3 s. The time is up, and the file built is still not there.')
  })

  test('until a port, ends when it opens', async () => {
    const { rig, agent, block } = await setUp()
    const server = createServer((socket) => socket.destroy())
    await once(server.listen(0, '127.0.0.1'), 'listening')
    const { port } = server.address() as AddressInfo
    await once(server.close(), 'close')
    const { result } = await block('wait', { minutes: 5, until: { port } })
    expect((await agent.view()).waitCall).not.toBeNull()
    await once(server.listen(port, '127.0.0.1'), 'listening')
    onTestFinished(() => void server.close())
    await rig.pass(1000)
    expect(await result).toMatch(/^Wait ended: condition\..* is open/)
  })

  test('until a process exits, is still watched after a restart, and ends at once if it is gone', async () => {
    const { rig, agent, block, call } = await setUp()
    const job = spawn('cat')
    onTestFinished(() => void job.kill())
    const args = { reason, minutes: 5, until: { pid: job.pid } }
    const { afterReconnect } = await block('wait', args)
    await rig.restart()
    await rig.pass(1000)
    expect((await agent.view()).waitCall).not.toBeNull()
    job.stdin.end()
    await once(job, 'exit')
    await rig.pass(1000)
    expect(await afterReconnect()).toContain('Wait ended: condition.')
    expect(await call('wait', args)).toContain('Wait ended: condition. Waited 0 s.')
  })
})

describe('countdown_start', () => {
  const command = 'echo ran | tee -a log'

  test('runs its command once, after the permission, the turn and the delay', async () => {
    const { rig, agent, block } = await setUp()
    const { afterReconnect } = await block('countdown_start', { command })
    await rig.restart()
    expect((await agent.view()).requests).toMatchObject([{ text: expect.stringContaining(command) }])
    await rig.bide.approve({ session: 'lead' })
    expect(await afterReconnect()).toMatch(/^Allowed/)
    await rig.pass(MINUTE)
    await agent.report({ type: 'turn.ended', text: 'Restarting now.' })
    await rig.pass(9999)
    expect(existsSync(join(rig.cwd, 'log'))).toBe(false)
    await rig.pass(1)
    await eventually(async () => JSON.stringify(await rig.bide.transcript({ session: 'lead' }))).toContain(
      'The command exited with code 0.\\nran',
    )
    await rig.restart()
    await rig.pass(MINUTE)
    expect(readFileSync(join(rig.cwd, 'log'), 'utf8')).toBe('ran\n')
  })

  test('that is denied runs nothing, and tells the agent why', async () => {
    const { rig, agent, block } = await setUp()
    const { result } = await block('countdown_start', { command })
    await rig.bide.deny({ session: 'lead', text: 'Not during the demo.' })
    expect(await result).toMatch(/^Error: The countdown was not allowed.*Not during the demo/)
    await agent.report({ type: 'turn.ended', text: 'Left it alone.' })
    await rig.pass(MINUTE)
    expect(existsSync(join(rig.cwd, 'log'))).toBe(false)
  })

  test('takes its request back when the engine gives up the call', async () => {
    const { agent, block } = await setUp()
    const cancel = new AbortController()
    await block('countdown_start', { command }, { signal: cancel.signal })
    cancel.abort()
    await eventually(() => agent.view()).toMatchObject({ countdown: null, requests: [] })
  })
})

describe('send_message', () => {
  test('delivers once under one call id', async () => {
    const { rig, ask } = await setUp()
    const member = await rig.start('member', { reportsTo: 'lead' })
    await member.report({ type: 'turn.ended', text: 'The tests pass.' })
    const args = { session: 'member', text: 'Thanks, that is all.', release: true }
    const request = { type: 'call', callId: randomUUID(), tool: 'send_message', args }
    expect(await ask(request)).toContain('Sent to member')
    await rig.bide.settled()
    await rig.restart()
    expect(await ask(request)).toContain('Sent to member')
    await member.report({ type: 'turn.ended', text: 'Understood.' })
    await rig.bide.settled()
    expect(member.heard()).toEqual(['Go.', expect.stringMatching(/lead[^]*Thanks, that is all/)])
  })

  test('refuses an unknown session, itself, and the release of a stranger', async () => {
    const { rig, call } = await setUp()
    await rig.start('other')
    const send = (session: string, release = false) => call('send_message', { session, text: 'Hi.', release })
    expect(await send('no body')).toBe('Error: There is no session "no body". The other sessions are "other".')
    expect(await send('lead')).toContain('your own session')
    expect(await send('other', true)).toContain('does not report to lead')
  })
})

test("schedule_wake sets the session's schedule, keeps it on a repeat, and removes it", async () => {
  const { rig, agent, call } = await setUp()
  const args = { everyMinutes: 20, prompt: 'Look at CI.' }
  const nextAt = rig.clock.now() + 20 * MINUTE
  expect(await call('schedule_wake', args)).toContain(new Date(nextAt).toISOString())
  await rig.pass(MINUTE)
  await call('schedule_wake', args)
  expect(await call('schedule_wake', { cron: 'at noon', prompt: 'Look.' })).toMatch(/^Error: .*at noon/)
  expect((await agent.view()).schedule).toMatchObject({ nextAt, prompt: 'Look at CI.' })
  await call('schedule_wake', { cancel: true })
  expect((await agent.view()).schedule).toBeNull()
})

describe('request_setting_change', () => {
  test('changes nothing until the user approves', async () => {
    const { rig, agent, call } = await setUp()
    const period = async () => (await rig.bide.settings({ session: 'lead' })).values.waitingPeriodMinutes
    await call('request_setting_change', { name: 'waitingPeriodMinutes', value: '90', reason })
    expect((await agent.view()).cards).toMatchObject([{ text: expect.stringContaining('waitingPeriodMinutes to 90') }])
    expect(await period()).toBe(30)
    await rig.bide.approve({ session: 'lead' })
    expect(await period()).toBe(90)
  })

  test('spells out characters that would hide a part of the change', async () => {
    const { agent, call } = await setUp()
    await call('request_setting_change', { name: 'fullCheckCommand', value: 'a\u202eb\nc\u3164\u00a0#', reason })
    expect((await agent.view()).cards[0]?.text).toContain('"a\\u{202e}b\\nc\\u{3164}\\u{a0}#"')
  })

  test('refuses what the user could not approve', async () => {
    const { rig, agent, call } = await setUp()
    const request = (name: string, value: unknown) => call('request_setting_change', { name, value, reason })
    expect(await request('waitingPeriodMinutes', 2)).toContain('it must be from 5 to 240')
    expect(await request('timeScale', 2)).toContain('read at start only')
    expect(await request('defaultEngine', 'cluade')).toContain('no engine')
    await expect(rig.bide.configure({ set: { defaultEngine: 'cluade' } })).rejects.toThrow('no engine')
    expect(await request('patience', 2)).toContain('The settings are waitingDetectorEnabled,')
    await rig.bide.configure({ set: { mutedCards: ['approval'] } })
    expect(await request('waitingPeriodMinutes', 20)).toContain('muted')
    expect((await agent.view()).cards).toEqual([])
  })
})

test('a credential acts for its own session alone, and approves nothing', async () => {
  const { rig, agent, block, ask } = await setUp()
  const credential = (await rig.start('other')).launch.toolServer!.env.BIDE_MCP_CALLER
  await block('wait', { minutes: 5 })
  const callId = (await agent.view()).waitCall?.callId
  await ask({ type: 'cancel', callId, credential, sessionId: agent.id })
  await expect(ask({ type: 'cancel', callId, credential: agent.id })).rejects.toThrow('no session with this credential')
  await expect(ask({ type: 'approve', session: 'lead' })).rejects.toThrow('no request of')
  expect((await agent.view()).waitCall).not.toBeNull()
})
