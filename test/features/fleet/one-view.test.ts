import { expect, test } from 'vitest'
import type { BideEvent, Row, SessionView } from '../../../src/actors/contract/views.js'
import { eventually } from '../../support/eventually.js'
import { describeWithNats, startNats } from '../../support/nats-server.js'
import { acquainted, fleetHost } from './fleet-host.js'

async function twoHosts(config?: string) {
  const nats = await startNats(config)
  const [a, b] = await Promise.all([fleetHost(nats, 'a'), fleetHost(nats, 'b')])
  await acquainted(a, b)
  return { nats, a, b }
}

const rowsIn = (events: BideEvent[]): Row[] => [
  ...new Map(
    events.flatMap((event) => (event.type === 'session' ? event.rows : [])).map((row) => [row.seq, row]),
  ).values(),
]
const lastSeq = (events: BideEvent[]): number => Math.max(...events.map((event) => ('seq' in event ? event.seq : 0)))

describeWithNats('a fleet as one supervisor', () => {
  test("another host's question is in the inbox, and an answer reaches its agent and shows at once", async () => {
    const { a, b } = await twoHosts()
    const { id, agent } = await b.start('build')
    await agent.reply('Which branch should I use?')
    await a.sees('build', { host: 'b', inbox: { reason: 'question' } })
    expect(await a.names({ inbox: true })).toEqual(['build@b'])
    expect(await a.bide.status()).toMatchObject({ inbox: 1, sessions: { surfaced: 1 } })

    const receipt = await a.bide.send({ session: id.slice(0, 6), text: 'Use main.', clientId: 'once' })
    expect(receipt.session).toMatchObject({ id, host: 'b' })
    expect(await a.names({ inbox: true })).toEqual([])
    expect((await a.bide.send({ session: id, text: 'Use main.', clientId: 'once' })).delivery).toBe('repeat')
    await eventually(() => expect(agent.received.map(({ text }) => text)).toEqual(['Go.', 'Use main.']))

    await expect(a.bide.keepWaiting({ session: id })).rejects.toMatchObject({ code: 'refused' })
    await expect(a.bide.takeover({ session: id })).rejects.toThrow('in a terminal there')
    const [decision] = (await a.bide.audit({ session: id })).items
    await expect(a.bide.markAudit({ id: decision!.id, verdict: 'bad' })).rejects.toThrow("another host's audit log")
    await a.bide.stop({ session: id })
    await a.bide.remove({ session: id })
    expect(await a.names()).toEqual([])
  })

  test('pages of any size give every session once, newest first', async () => {
    const { a, b } = await twoHosts()
    for (const on of 'abbaaabab') await a.bide.create({ on, cwd: a.cwd })
    const all = (await a.bide.list()).items
    expect(all).toHaveLength(9)
    expect(all.map(({ createdAt }) => createdAt)).toEqual(all.map(({ createdAt }) => createdAt).sort((x, y) => y - x))
    for (const limit of [1, 2, 4, 9]) {
      const paged: SessionView[] = []
      for (let cursor: string | null | undefined; cursor !== null;) {
        const page = await a.bide.list({ limit, cursor })
        paged.push(...page.items)
        cursor = page.next
      }
      expect(paged.map(({ id }) => id)).toEqual(all.map(({ id }) => id))
    }
    await expect(b.bide.list({ cursor: '7' })).rejects.toMatchObject({ code: 'invalid_argument' })
  })

  test('a name that two hosts have is never guessed', async () => {
    const { a, b } = await twoHosts()
    const [here, there] = [await a.start('build'), await b.start('build')]
    await a.sees(there.id)
    await expect(a.bide.stop({ session: 'build' })).rejects.toMatchObject({ code: 'ambiguous_session' })
    expect((await a.bide.get({ session: 'build@b' })).id).toBe(there.id)
    expect((await a.bide.stop({ session: 'build@a' })).id).toBe(here.id)
    expect((await a.bide.get({ session: 'build' })).id).toBe(there.id)
  })

  test("a subscriber gets another host's rows, also those written again and those that it was away for", async () => {
    const { a, b } = await twoHosts()
    const [first, staying] = [a.listen(), a.listen()]
    const { id, agent } = await b.start('build')
    await agent.emit({ type: 'tool.started', id: 't', name: 'Bash', summary: 'make', command: 'make' })
    await eventually(() => expect(rowsIn(first.events).map(({ kind }) => kind)).toContain('tool'))
    first.stop()
    await agent.emit({ type: 'tool.ended', id: 't', failed: false, output: 'built' })
    await agent.reply('The build passes.')
    await a.sees(id, { status: 'surfaced' })

    const second = a.listen(lastSeq(first.events))
    const { rows } = await a.bide.transcript({ session: id })
    await eventually(() => expect(rowsIn([...first.events, ...second.events])).toEqual(rows))
    expect(JSON.stringify(rows)).toContain('built')
    expect([...first.events, ...second.events]).toEqual(staying.events)
  })

  test('a subscriber whose rows went by unseen gets a snapshot', async () => {
    const { a, b } = await twoHosts()
    const { id, agent } = await b.start('build')
    const before = a.listen()
    await a.sees(id)
    before.stop()
    await agent.reply('The build passes.')
    await a.sees(id, { status: 'surfaced' })
    const snapshot = { type: 'snapshot', sessions: { items: [{ id, status: 'surfaced' }] } }
    const unwatched = a.listen(lastSeq(before.events))
    await eventually(() => expect(unwatched.events[0]).toMatchObject(snapshot))

    await a.reopen()
    const restarted = a.listen(lastSeq(unwatched.events))
    await eventually(() => expect(restarted.events[0]).toMatchObject(snapshot))
  })

  test("messages, rows and requests past the server's payload limit arrive whole", async () => {
    const { a, b } = await twoHosts('max_payload: 65536')
    const text = 'größer ✓ '.repeat(40_000)
    const { events } = a.listen()
    const { id } = await a.bide.create({ on: 'b', cwd: b.cwd, prompt: text })
    await eventually(() => expect(b.agent(id).received[0]?.text).toBe(text))
    const request = { id: 'r', kind: 'permission', tool: 'Write', text: 'Write a file', input: { text } } as const
    await b.agent(id).emit({ type: 'request.opened', request })
    await a.sees(id, { inbox: { reason: 'permission' }, requests: [{ input: { text } }] })
    expect((await a.bide.transcript({ session: id })).rows[0]).toMatchObject({ text })
    await eventually(() => expect(rowsIn(events)[0]).toMatchObject({ text }))
    await expect(a.bide.create({ on: 'any', cwd: b.cwd, prompt: text })).rejects.toMatchObject({ code: 'too_large' })
  })

  test('no environment and no webhook is sent to NATS', async () => {
    const { a, b } = await twoHosts()
    const wanted = { cwd: a.cwd, prompt: 'A prompt to find.', env: { KEY: 'caller-secret' } }
    const here = await a.bide.create({ ...wanted, settings: { notifyUrl: `http://${a.cable.address}/hook-secret` } })
    await a.bide.create({ ...wanted, on: 'b' })
    await a.bide.create({ ...wanted, on: 'any' })
    await b.sees(here.id)
    await eventually(() => expect([...a.launches, ...b.launches]).toHaveLength(3))
    const keys = [...a.launches, ...b.launches].map(({ sessionId, env }) => [sessionId === here.id, env['KEY']])
    expect(keys.filter(([, key]) => key !== undefined)).toEqual([[true, 'caller-secret']])
    const sent = a.cable.heard() + b.cable.heard()
    expect(sent).toContain('A prompt to find.')
    expect(sent).not.toMatch(/caller-secret|hook-secret/)
    expect(sent).not.toContain(process.env['PATH'])
  })

  test('a crew reports across hosts, and cannot be made a circle', async () => {
    const { a, b } = await twoHosts()
    const lead = await a.start('lead')
    await lead.agent.reply('The plan is written.')
    const { id } = await a.bide.create({ on: 'b', cwd: b.cwd, name: 'member', prompt: 'Go.', reportsTo: 'lead' })
    await eventually(() => expect(b.agent(id).received).toHaveLength(1))
    await b.agent(id).reply('All 12 tests pass.')
    await eventually(() => expect(lead.agent.received[1]?.text).toMatch(/member@b[^]*All 12 tests pass/))
    expect((await b.bide.get({ session: id })).inbox).toBeNull()
    await expect(b.bide.setLead({ session: 'lead', lead: 'member' })).rejects.toThrow('cannot be its lead')
  })
})
