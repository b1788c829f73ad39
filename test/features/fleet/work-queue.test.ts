import { rmSync } from 'node:fs'
import { expect, test } from 'vitest'
import { eventually } from '../../support/eventually.js'
import { describeWithNats, startNats } from '../../support/nats-server.js'
import { acquainted, fleetHost, QUICK_BEAT } from './fleet-host.js'

describeWithNats('the work queue', () => {
  test('work goes to the host with that engine, and is refused if none could ever run it', async () => {
    const nats = await startNats()
    const [a, b] = await Promise.all([fleetHost(nats, 'a'), fleetHost(nats, 'b', { engineName: 'rare' })])
    await acquainted(a, b)
    const wanted = { on: 'any', cwd: a.cwd, prompt: 'Go.' }
    const [first, again] = await Promise.all(
      [a, b].map(({ bide }) => bide.create({ ...wanted, engine: 'rare', clientId: 'same' })),
    )
    await a.sees(first!.id, { host: 'b', engine: 'rare' })
    await a.sees(again!.id, { id: (await a.bide.get({ session: first!.id })).id })
    await eventually(async () => expect(await a.names()).toEqual(['go@b']))

    await expect(a.bide.create({ ...wanted, engine: 'none' })).rejects.toThrow('a has no none, b has no none')
    await expect(a.bide.create({ ...wanted, engine: 'rare', name: 'go' })).rejects.toMatchObject({ code: 'name_taken' })
    await expect(a.bide.create({ ...wanted, on: 'c' })).rejects.toThrow('choose from any, a, b')
    rmSync(b.cwd, { recursive: true })
    await expect(a.bide.create({ ...wanted, cwd: b.cwd })).rejects.toThrow(`b has no folder ${b.cwd}`)
    expect([a.launches.length, b.launches.length]).toEqual([0, 1])
  })

  test('with no room a job waits in sight, can be withdrawn, and starts when there is room', async () => {
    const nats = await startNats()
    const [a, b] = await Promise.all([fleetHost(nats, 'a', { room: 0 }), fleetHost(nats, 'b', { room: 1 })])
    await acquainted(a, b)
    const busy = await b.start('busy')
    const queue = (name: string) => a.bide.create({ on: 'any', cwd: a.cwd, prompt: 'Go.', name })
    const [unwanted, clashing, wanted] = [await queue('unwanted'), await queue('busy'), await queue('wanted')]
    expect(wanted).toMatchObject({ host: 'any', state: 'queued' })
    await b.sees(unwanted.id, { state: 'queued' })
    await expect(b.bide.send({ session: unwanted.id, text: 'Hello.' })).rejects.toThrow('has not started')
    await b.bide.stop({ session: 'unwanted' })

    await busy.agent.reply('The work is done.')
    await a.sees(wanted.id, { name: 'wanted', host: 'b', state: expect.not.stringMatching('claimed') })
    await a.sees(clashing.id, { inbox: { detail: 'not_started', text: expect.stringContaining('"busy" exists') } })
    await a.bide.dismiss({ session: clashing.id })
    await eventually(async () => expect(await a.names()).toEqual(['busy@b', 'wanted@b']))
  })

  test('a job whose host is cut off after starting it is started nowhere else', async () => {
    const nats = await startNats()
    const options = { room: 1, ...QUICK_BEAT }
    const [a, b] = await Promise.all([fleetHost(nats, 'a', options), fleetHost(nats, 'b', options)])
    await acquainted(a, b)
    const [busyA, busyB] = [await a.start('busy-a'), await b.start('busy-b')]
    const job = await a.bide.create({ on: 'any', cwd: a.cwd, prompt: 'Go.', name: 'job' })
    b.cable.cutAt('"state":"started"')
    await busyB.agent.reply('The work is done.')
    await eventually(() => expect(b.cable.isCut()).toBe(true))
    await busyA.agent.reply('The work is done.')
    await a.sees(job.id, { host: 'b', inbox: { detail: 'host_lost' } })
    await expect(a.bide.stop({ session: job.id })).rejects.toThrow('A host has claimed')
    // The queue offers it again only later, so a is made to look at it now.
    const read = (): number => a.cable.heard().split(`bide_tickets.${job.id}"`).length
    const readBefore = read()
    await nats.publish('bide.work', /\{"view":.*"params":.*\}/.exec(a.cable.heard())![0])
    await eventually(() => expect(read()).toBeGreaterThan(readBefore + 1))

    b.cable.mend()
    await b.reopen()
    await eventually(async () => expect(await a.names()).toEqual(['busy-a@a', 'busy-b@b', 'job@b']))
    expect([a.launches.length, b.launches.length]).toEqual([1, 2])
  })
})
