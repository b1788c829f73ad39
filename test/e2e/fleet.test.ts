import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { baselineAcpCommand } from '../support/baseline-acp-command.js'
import { AGENT, cheapBide } from '../support/cheap-bide.js'
import { eventually } from '../support/eventually.js'
import { describeWithNats, startNats, type NatsServer } from '../support/nats-server.js'
import { startDaemon } from '../support/start-daemon.js'

const PASSWORD = 'hunter2-of-the-fleet'

async function daemonOn(nats: NatsServer, host: string, room: number, password = PASSWORD) {
  const bide = cheapBide()
  const { address } = await nats.cable()
  const flags = ['--nats', `nats://me:${password}@${address}`, '--host', host, '--room', `${room}`]
  const serve = async () => {
    const daemon = await startDaemon(bide, [...flags, '--set', 'timeScale=4'])
    return { daemon, client: await daemon.connect() }
  }
  return { ...bide, ...(await serve()), serve }
}

describeWithNats('daemons in a fleet', () => {
  const startServer = () => startNats(`authorization { user: me, password: "${PASSWORD}", timeout: 30 }`)

  test('nothing is lost or started twice when a daemon and the server are killed in mid-flight', async () => {
    const nats = await startServer()
    const [a, b, c] = await Promise.all([daemonOn(nats, 'a', 0), daemonOn(nats, 'b', 2), daemonOn(nats, 'c', 2)])
    await eventually(async () => expect((await a.client.status()).hosts).toHaveLength(3))
    const [gate, starts] = [join(a.cwd, 'gate'), join(a.cwd, 'starts')]
    const started = (): string[] => (existsSync(starts) ? readFileSync(starts, 'utf8').split('\n').slice(0, -1) : [])
    const names = ['j1', 'j2', 'j3', 'j4', 'j5', 'j6']
    const queue = (name: string) =>
      a.client.create({
        on: 'any',
        name,
        clientId: name,
        cwd: a.cwd,
        engine: 'acp',
        command: baselineAcpCommand('--load'),
        prompt: `run echo ${name} >> starts\nuntil ${gate}\nsay Shall I merge ${name}?`,
      })
    for (const name of names) await queue(name)
    await eventually(() => expect(started()).toHaveLength(4))
    const owners = new Map((await a.client.list({ status: 'running' })).items.map(({ id, host }) => [id, host]))

    b.daemon.child.kill('SIGKILL')
    await eventually(async () => expect((await a.client.list({ inbox: true })).items).toHaveLength(2))
    expect((await a.run('inbox')).stdout).toMatch(/j\d@b .*\n.*The host b has fallen silent/)
    expect((await a.run('daemon', 'status')).stdout).toMatch(/Host a: this one\nHost b: lost.*\nHost c: in the fleet/)

    await nats.kill()
    writeFileSync(gate, '')
    await eventually(async () => {
      const { items } = await c.client.list({ inbox: true })
      expect(items.filter(({ host, inbox }) => host === 'c' && inbox?.reason === 'question')).toHaveLength(2)
    })
    await expect(queue('j7')).rejects.toMatchObject({ code: 'unreachable' })

    const [back] = await Promise.all([b.serve(), nats.start()])
    for (const { client } of [a, back, c]) {
      await eventually(async () => {
        const { items } = await client.list()
        expect(items.map(({ inbox }) => inbox?.text).sort()).toEqual(names.map((name) => `Shall I merge ${name}?`))
        expect(items.filter(({ id, host }) => owners.get(id) === host)).toHaveLength(4)
      })
    }
    await Promise.all(names.map(queue))
    expect(started().sort()).toEqual(names)
    expect((await a.client.list()).items).toHaveLength(names.length)
  })

  test('the commands and send_message reach another host, also after a restart, and no secret is shown', async () => {
    const nats = await startServer()
    const [a, b] = await Promise.all([daemonOn(nats, 'a', 1), daemonOn(nats, 'b', 1)])
    const restart = await b.run('daemon', 'restart')
    await eventually(async () => expect((await a.client.status()).hosts).toHaveLength(2))
    await a.json('new', '--on', 'b', '--name', 'far', ...AGENT, 'say Ready when you are.')
    const log = a.start('log', '-f', 'far')
    await log.printed(/Ready when you are/)

    await a.json('new', '--name', 'near', ...AGENT, 'call send_message {"session":"far","text":"The API is frozen."}')
    await log.printed(/Heard: .*near@a/)
    expect((await b.ls()).map(({ name, host }) => `${name}@${host}`)).toEqual(['near@a', 'far@b'])

    log.child.kill()
    const logs = [a, b].map(({ data }) => readFileSync(join(data, 'daemon.log'), 'utf8'))
    expect(logs[1]?.match(/Joined the fleet/g)).toHaveLength(2)
    const shown = JSON.stringify([logs, restart, await b.daemon.done, await b.json('daemon', 'status')])
    expect(shown).not.toContain(PASSWORD)
    expect(nats.stored()).toContain('"name":"far"')
    expect(nats.stored()).not.toContain(a.home)
  })

  test('a wrong password or flag is a clear error, and local sessions go on', async () => {
    const a = await daemonOn(await startServer(), 'a', 1, 'mistyped-secret')
    expect(await a.daemon.printed(/refused this host's credentials/)).not.toContain('mistyped-secret')
    expect((await a.run('run', ...AGENT, 'say The work is done.')).stdout).toContain('The work is done.')
    const [url, host] = await Promise.all([a.run('serve', '--nats', 'me:secret@here'), a.run('serve', '--host', 'a')])
    expect(url).toMatchObject({ code: 2, stderr: expect.stringMatching(/^(?!.*secret).*URL cannot be read/) })
    expect(host).toMatchObject({ code: 2, stderr: expect.stringContaining('add --nats URL') })
  })
})
