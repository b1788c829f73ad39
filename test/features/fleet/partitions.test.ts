import { expect, test, vi } from 'vitest'
import { eventually } from '../../support/eventually.js'
import { describeWithNats, startNats } from '../../support/nats-server.js'
import { acquainted, fleetHost, QUICK_BEAT } from './fleet-host.js'

describeWithNats('a fleet that comes apart', () => {
  test("a lost host's waits surface with the cause, and go back when it returns", async () => {
    const nats = await startNats()
    const [a, b] = await Promise.all([fleetHost(nats, 'a', QUICK_BEAT), fleetHost(nats, 'b', QUICK_BEAT)])
    const [held, running, asking] = [await b.start('held'), await b.start('running'), await b.start('asking')]
    await held.agent.emit({ type: 'job.started', job: { id: 'j', description: 'make', kind: 'shell' } })
    await held.agent.reply("Waiting on the build; I'll continue once it completes.")
    await asking.agent.reply('Which branch should I use?')
    await a.sees('held', { status: 'held' })
    await a.sees('asking', { status: 'surfaced' })
    const member = await a.start('member', running.id)

    b.cable.cut()
    await member.agent.reply('All 12 tests pass.')
    const lost = { reason: 'error', detail: 'host_lost', text: expect.stringContaining('The host b has fallen silent') }
    await a.sees('held', { status: 'surfaced', inbox: lost })
    await a.sees('running', { inbox: lost })
    await a.sees('asking', { inbox: { reason: 'question' } })
    await a.sees('member', { inbox: { text: 'All 12 tests pass.' }, decision: { rule: 'lead-gone' } })
    await b.sees('member', { inbox: { text: expect.stringContaining('this host is cut off from NATS') } })
    expect((await a.bide.status()).hosts).toMatchObject([{ lost: false }, { name: 'b', lost: true }])
    await expect(a.bide.send({ session: 'asking', text: 'Use main.' })).rejects.toThrow(
      /b is not connected.*nothing was/,
    )
    const aboutB = a.notified.findLast(({ sessionName }) => sessionName === 'host b')
    expect(aboutB).toMatchObject({ origin: 'remote', text: expect.stringMatching(/fallen silent.* 2 of its sessions/) })
    await a.bide.dismiss({ session: 'running' })
    await a.reopen()
    expect(await a.names({ inbox: true })).toEqual(['asking@b', 'held@b', 'member@a'])

    await running.agent.reply('May I delete the old tags?')
    b.cable.mend()
    await a.sees('held', { status: 'held', inbox: null })
    await a.sees('running', { inbox: { text: 'May I delete the old tags?' } })
    expect(a.launches).toHaveLength(1)
  })

  test("another host's question that a full disk refused shows once there is room", async () => {
    const nats = await startNats()
    const [a, b] = await Promise.all([fleetHost(nats, 'a'), fleetHost(nats, 'b')])
    const asking = await b.start('asking')
    await a.sees('asking', { status: 'running' })
    const { commit } = a.core.store
    const refused: string[] = []
    const fullDisk = vi.spyOn(a.core.store, 'commit').mockImplementation((writes) => {
      const text = JSON.stringify(writes)
      if (!text.includes('Which branch')) return commit(writes)
      refused.push(text)
      return Promise.reject(new Error('No space left on device'))
    })
    await asking.agent.reply('Which branch should I use?')
    await eventually(() => expect(refused.join()).toContain('surfaced'))
    fullDisk.mockRestore()
    await a.sees('asking', { inbox: { reason: 'question' } })
  })

  test("a report waits out a restart of its lead's host, and arrives once", async () => {
    const nats = await startNats()
    const [a, b] = await Promise.all([fleetHost(nats, 'a'), fleetHost(nats, 'b')])
    const lead = await a.start('lead')
    await lead.agent.reply('The plan is written.')
    await b.sees('lead')
    const member = await b.start('member', 'lead')
    await a.close()
    await member.agent.reply('All 12 tests pass.')
    await eventually(() => expect(b.cable.heard()).toContain('"deliver"'))
    await b.reopen()
    await a.reopen()
    await eventually(() => expect(lead.agent.received).toHaveLength(2))
    await eventually(() => expect(b.core.store.count(['outbox'])).toBe(0))
    expect((await b.bide.get({ session: 'member' })).inbox).toBeNull()
  })

  test('what a host did outside the fleet, and what a server lost, is published again', async () => {
    const nats = await startNats()
    const [a, b] = await Promise.all([fleetHost(nats, 'a'), fleetHost(nats, 'b')])
    await Promise.all([b.start('kept'), b.start('deleted')])
    await a.sees('deleted')
    await b.close()
    const { supervisor } = await b.alone()
    await supervisor.create({ name: 'made-alone', cwd: b.cwd })
    await supervisor.stop({ session: 'deleted' })
    await supervisor.remove({ session: 'deleted' })
    await supervisor.close()
    await b.reopen()
    await eventually(async () => expect(await a.names()).toEqual(['kept@b', 'made-alone@b']))

    await nats.kill()
    nats.loseDisk()
    await nats.start()
    const c = await fleetHost(nats, 'c')
    await eventually(async () => expect(await c.names()).toEqual(['kept@b', 'made-alone@b']))
    await eventually(() => expect(b.core.store.count(['fleet', 'outbox'])).toBe(0))
  })

  test('a second host with a name in use stays out until the first is lost', async () => {
    const nats = await startNats()
    const [a, first] = await Promise.all([fleetHost(nats, 'a', QUICK_BEAT), fleetHost(nats, 'b', QUICK_BEAT)])
    await first.start('of-first')
    const second = await fleetHost(nats, 'b', QUICK_BEAT)
    await second.start('of-second')
    expect((await second.bide.status()).problems).toEqual([
      expect.stringContaining('Another daemon is in the fleet as b'),
    ])
    await eventually(async () => expect(await a.names()).toEqual(['of-first@b']))

    await first.close()
    await eventually(async () => expect(await a.names()).toEqual(['of-second@b']))
    await first.reopen({ host: 'c' })
    await eventually(async () => expect(await a.names()).toEqual(['of-first@c', 'of-second@b']))
  })

  test('a host that is renamed, or stopped with no session, leaves nothing to miss', async () => {
    const nats = await startNats()
    const [a, b, c] = await Promise.all([
      fleetHost(nats, 'a', QUICK_BEAT),
      fleetHost(nats, 'b', QUICK_BEAT),
      fleetHost(nats, 'c', QUICK_BEAT),
    ])
    await acquainted(a, b, c)
    await b.start('build')
    await a.sees('build')
    await Promise.all([b.reopen({ host: 'd' }), c.close()])
    await a.sees('build', { host: 'd' })
    await eventually(async () => expect((await a.bide.status()).hosts?.map(({ name }) => name)).toEqual(['a', 'd']))
  })
})
