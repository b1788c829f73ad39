import { once } from 'node:events'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { createServer, type RequestListener } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { eventually } from '../../support/eventually.js'
import { HOUR, MINUTE } from '../../support/scripted-rig.js'
import { isAlive } from '../../watch/real-sessions.js'
import { watchRig } from './watch-rig.js'

const READY = { command: 'echo looked >> looks; cat ready', everySeconds: 600 }

async function serve(listener: RequestListener): Promise<string> {
  const server = createServer(listener)
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close())
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`
}

describe('a command', () => {
  test('is asked for once, runs only then, and ends the wait with its output', async () => {
    const { rig, start, sandbox } = await watchRig()
    const agent = await start()
    const call = await agent.wait(READY, 1)
    await rig.clock.advance(2 * HOUR)
    expect((await agent.view()).requests).toMatchObject([{ text: expect.stringContaining(READY.command) }])
    expect(existsSync(join(sandbox.cwd, 'looks'))).toBe(false)
    await rig.bide.approve({ session: agent.id })
    await rig.bide.settled()
    expect(await agent.look()).toContain('exited with code 1')
    writeFileSync(join(sandbox.cwd, 'ready'), 'version 2')
    await agent.look()
    expect(call.result).toMatch(/^Wait ended: condition[^]*\n> version 2$/)
    await rig.clock.advance(HOUR)
    expect(readFileSync(join(sandbox.cwd, 'looks'), 'utf8')).toBe('looked\n'.repeat(3))
  })

  test('that is denied, not found or never met ends the wait with the cause', async () => {
    const { rig, start, sandbox } = await watchRig()
    const denied = await (await start('denied', { permissions: 'deny' })).wait(READY)
    expect(denied.result).toMatch(/^Error: Wait ended: denied/)
    expect(existsSync(join(sandbox.cwd, 'looks'))).toBe(false)
    const agent = await start('allowed', { permissions: 'allow' })
    expect((await agent.wait({ command: 'no-such-program' })).result).toMatch(/failed[^]*code 127[^]*not found/)
    const call = await agent.wait(READY, 0.25)
    await rig.clock.advance(15 * MINUTE)
    await rig.bide.settled()
    expect(call.result).toMatch(/elapsed[^]*is not met[^]*No such file/)
  })

  test('that hangs is ended when its session is stopped', async () => {
    const { rig, start, sandbox } = await watchRig()
    const agent = await start()
    await rig.bide.wake({ session: agent.id, until: { command: 'echo $$ > pid; exec sleep 300' } })
    const pid = await eventually(() => Number(/(\d+)\n/.exec(readFileSync(join(sandbox.cwd, 'pid'), 'utf8'))![1]))
    await rig.bide.stop({ session: agent.id })
    await eventually(() => expect(isAlive(pid)).toBe(false))
  })
})

describe('an address', () => {
  test('is met by 2xx alone, with pauses that grow, no redirect followed and no body returned', async () => {
    const { rig, start } = await watchRig()
    let status = 302
    const asked: { path?: string; at: number }[] = []
    const url = await serve((request, response) => {
      asked.push({ path: request.url, at: rig.clock.now() })
      response
        .writeHead(status, { location: '/elsewhere', ...(status === 429 && { 'retry-after': 600 }) })
        .end('secret')
    })
    const agent = await start()
    const call = await agent.wait({ url: `${url}/health` })
    await agent.look()
    expect(await agent.look()).toContain('a redirect is not followed')
    status = 429
    await agent.look()
    status = 204
    await agent.look()
    expect(asked.slice(1).map(({ at }, index) => at - asked[index]!.at)).toEqual([1000, 1500, 2250, 600_000])
    expect(new Set(asked.map(({ path }) => path))).toEqual(new Set(['/health']))
    expect(call.result).toMatch(/It answered 204\.$/)
  })

  test.for(['https://ci.invalid/done', 'http://127.0.0.1.invalid/'])('beyond loopback asks first: %s', async (url) => {
    const { start } = await watchRig()
    const agent = await start()
    await agent.wait({ url })
    expect((await agent.view()).inbox).toMatchObject({ reason: 'permission', text: expect.stringContaining(url) })
    expect(await agent.watch()).toMatchObject({ actor: null, lookedAt: null })
  })
})

describe('a session', () => {
  test('is waited for through its question, and its end comes with its words', async () => {
    const { start } = await watchRig()
    const [agent, builder] = [await start(), await start('builder')]
    const call = await agent.wait({ session: 'builder' })
    await builder.reply('Which branch should I use?')
    await builder.send('main')
    expect(call.result).toBeUndefined()
    await builder.reply('It is built.')
    expect(call.result).toContain('"builder" has finished.\n> It is built.')
  })

  test('that is unknown, is the waiter itself or closes a cycle is refused', async () => {
    const { rig, start } = await watchRig()
    const [one, two, three] = [await start('one'), await start('two'), await start('three')]
    expect((await one.wait({ session: 'nobody' })).result).toMatch(/^Error[^]*nobody/)
    expect((await one.wait({ session: 'one' })).result).toContain('cycle')
    await one.wait({ session: 'two' })
    const call = await two.wait({ session: 'three' })
    expect((await three.wait({ session: 'one' })).result).toContain(
      '"three" waits for "one" waits for "two" waits for "three"',
    )
    await rig.bide.stop({ session: 'three' })
    await rig.bide.settled()
    expect(call.result).toContain('"three" was stopped')
  })
})

describe("the user's watch", () => {
  test('wakes a finished agent with the prompt, also if it was met while Bide was down', async () => {
    const { rig, start, sandbox } = await watchRig()
    const agent = await start()
    await agent.reply('It is deployed.')
    await rig.bide.wake({ session: agent.id, until: READY, prompt: 'Run the smoke test.' })
    await rig.bide.settled()
    await rig.restart(HOUR, () => writeFileSync(join(sandbox.cwd, 'ready'), ''))
    await rig.clock.advance(0)
    expect(await agent.view()).not.toHaveProperty('watches')
    expect(agent.heard().slice(1)).toEqual([expect.stringContaining('Run the smoke test.')])
  })

  test('is given up at its time, however far off the next look is, and the user is told', async () => {
    const { rig, start } = await watchRig()
    const agent = await start()
    await agent.reply('It is deployed.')
    await rig.bide.wake({ session: agent.id, until: READY, timeoutMs: MINUTE })
    await rig.bide.settled()
    await rig.clock.advance(MINUTE)
    expect((await agent.view()).cards).toMatchObject([{ text: expect.stringMatching(/given up[^]*code 1/) }])
    expect(agent.heard()).toHaveLength(1)
  })

  test('tells the user if the agent has archived its session meanwhile', async () => {
    const { rig, start, sandbox } = await watchRig()
    const agent = await start()
    await rig.bide.wake({ session: agent.id, until: READY, prompt: 'Run the smoke test.' })
    await agent.reply('It is deployed.\n[[BIDE_ARCHIVE]]')
    writeFileSync(join(sandbox.cwd, 'ready'), '')
    await agent.look()
    const card = { text: expect.stringContaining('Run the smoke test.') }
    expect(await agent.view()).toMatchObject({ status: 'archived', mailbox: [], cards: [card] })
  })

  test('on an attached session tells the user', async () => {
    const { rig, sandbox } = await watchRig()
    const session = await rig.core.createAttached({ engine: 'scripted', cwd: sandbox.cwd, conversationId: 'c' })
    await rig.bide.wake({ session, until: { url: await serve((_, response) => response.end()) } })
    await rig.bide.settled()
    expect(rig.notified).toMatchObject([{ about: 'session_update', text: expect.stringContaining('It answered 200.') }])
  })
})
