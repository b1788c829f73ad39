import { describe, expect, test } from 'vitest'
import { MINUTE, watchStage } from './watch-stage.js'

const BUSY = { cpuShare: 0.9 }

describe('the card', () => {
  test('a runaway shape gets one card at ten minutes, which lives through a restart and clears when it ends', async () => {
    const stage = await watchStage()
    const session = await stage.session('hunt')
    const find = await session.run('find / -name secret', BUSY)
    await stage.pass(9 * MINUTE)
    expect((await session.view()).cards).toEqual([])
    await stage.pass(MINUTE)
    const { cards } = await session.view()
    expect(cards).toMatchObject([{ kind: 'runaway', command: 'find / -name secret' }])
    expect(cards[0]!.text).toMatch(/^A command in session hunt has run for 10 min\..* 90 % of a core/)
    expect(cards[0]!.text).not.toContain('slow')

    await stage.restart()
    await stage.pass(30 * MINUTE)
    expect((await session.view()).cards).toEqual(cards)
    expect(await stage.bide.actors({ owner: cards[0]!.id })).toMatchObject([
      { parent: 'root', value: { running: 'carded' } },
    ])

    stage.table.end(find.pid)
    await stage.pass(2 * MINUTE)
    expect((await session.view()).cards).toEqual([])
    expect(stage.record().map(({ verdict }) => verdict)).toEqual(['carded', 'finished'])
  })

  test('a command that a sweep sees before its call is reported is still shown as it was typed', async () => {
    const stage = await watchStage()
    const session = await stage.session('early')
    const command = 'tail -f seen.log | grep error'
    await stage.pass(2 * MINUTE - 100)
    stage.table.add({ parentPid: session.engine.pid, argv: ['sh', '-c', command] })
    await stage.pass(200)
    await session.report({ type: 'tool.started', id: 'late', name: 'shell', summary: command, command })
    await stage.pass(12 * MINUTE)
    expect((await session.view()).cards).toMatchObject([{ kind: 'runaway', command }])
  })

  test('a search needs to be busy among slow sessions, and a busy build never gets one', async () => {
    const stage = await watchStage()
    const session = await stage.session('work')
    await session.run('rg cpu lib', BUSY)
    await session.run('rg disk lib', { fileOpsPerSecond: 300 })
    await session.run('rg idle lib')
    await session.run('make -j8', BUSY)
    Object.assign(session.engine, { cpuShare: 0.5, waitingShare: 0.5 })
    await stage.pass(12 * MINUTE)
    expect((await session.view()).cards).toEqual([])
    await stage.slowNeighbour()
    await stage.pass(4 * MINUTE)
    expect((await session.view()).cards).toMatchObject([
      { command: 'rg cpu lib', text: expect.stringContaining('Other sessions are slow.') },
      { command: 'rg disk lib', text: expect.stringContaining('300 file operations a second') },
    ])
  })

  test('4 GB earn a card only in a leftover, and a full check is recorded with its cost', async () => {
    const stage = await watchStage({ fullCheckCommand: 'make check' })
    const session = await stage.session('heavy')
    const check = await session.run('make check', { memoryMb: 5000 })
    const leftover = await session.run(`train ${'x'.repeat(700)} &`, { memoryMb: 5000 })
    await leftover.leave()
    await stage.pass(10 * MINUTE)
    const { cards } = await session.view()
    expect(cards).toMatchObject([{ text: expect.stringMatching(/^A leftover command .* 4\.9 GB/) }])
    expect(cards[0]!.command).toMatch(/^train x{593}…$/)
    expect(stage.record()).toContainEqual(
      expect.objectContaining({ verdict: 'carded', orphaned: true, anchorPid: leftover.pid }),
    )
    stage.table.end(check.pid)
    await stage.pass(2 * MINUTE)
    expect(await stage.bide.fullCheckCost()).toMatchObject({
      kind: 'long-runner',
      command: 'make check',
      peakMemMb: 5000,
    })
  })

  test('time that the machine slept is no part of a command’s age', async () => {
    const stage = await watchStage()
    const session = await stage.session('nap')
    await session.run('tail -f seen.log')
    await stage.pass(3 * MINUTE)
    await session.run('tail -f unseen.log')
    await stage.clock.sleep(60 * MINUTE)
    await stage.pass(6 * MINUTE)
    expect((await session.view()).cards).toEqual([])
    await stage.pass(4 * MINUTE)
    expect((await session.view()).cards).toHaveLength(2)
  })

  test.each(['failing', 'partial', 'unreadable'] as const)('a table that is %s clears no card', async (fault) => {
    const stage = await watchStage()
    const session = await stage.session('blind')
    const tail = await session.run('tail -f a.log')
    await stage.pass(10 * MINUTE)
    if (fault === 'unreadable') stage.table.unreadable.add(tail.pid)
    else stage.table.fault = fault
    await stage.pass(4 * MINUTE)
    expect((await session.view()).cards).toHaveLength(1)
    stage.table.fault = 'none'
    stage.table.unreadable.clear()
    stage.table.end(tail.pid)
    await stage.pass(2 * MINUTE)
    expect((await session.view()).cards).toEqual([])
    expect(stage.table.signalled).toEqual([])
  })

  test('there is no sweep while no session has a process, or while the watch is off', async () => {
    const stage = await watchStage({ runawayCommandWatchEnabled: false })
    const session = await stage.session('quiet')
    await session.run('find / -name x', BUSY)
    await stage.pass(30 * MINUTE)
    expect(stage.table.fullListings).toBe(0)
    await stage.bide.stop({ session: session.id })
    await stage.bide.configure({ set: { runawayCommandWatchEnabled: true } })
    await stage.pass(2 * MINUTE)
    stage.table.fullListings = 0
    await stage.pass(30 * MINUTE)
    expect(stage.table.fullListings).toBe(0)
  })
})

describe('Stop', () => {
  test('the agent is told when, how long and why, but never the text', async () => {
    const stage = await watchStage()
    const session = await stage.session('hunt')
    await session.run('find / -name hunter2')
    await stage.pass(12 * MINUTE)
    const [card] = (await session.view()).cards
    expect(await stage.bide.stopCommand({ id: card!.id })).toMatchObject({ outcome: 'stopped' })
    await stage.pass(0)
    expect((await session.view()).cards).toEqual([])
    expect(session.told()).toEqual([
      expect.stringMatching(/started at 00:00:00 UTC, after 12 min, because the user.*timeout/),
    ])
    expect(session.told()[0]).not.toContain('hunter2')
  })

  test('a reused process id is never signalled, and the card clears', async () => {
    const stage = await watchStage()
    const session = await stage.session('hunt')
    const { pid, argv } = await session.run('find / -name x')
    await stage.pass(10 * MINUTE)
    const [card] = (await session.view()).cards
    stage.table.add({ pid, argv, parentPid: 1, marker: null })
    expect(await stage.bide.stopCommand({ id: card!.id })).toMatchObject({ outcome: 'gone' })
    expect(stage.table.signalled).toEqual([])
    expect((await session.view()).cards).toEqual([])
    expect(session.told()).toEqual([])
  })

  test('the eleventh in a minute is refused, as is an unknown id', async () => {
    const stage = await watchStage()
    const session = await stage.session('many')
    for (let count = 0; count < 11; count++) await session.run(`sleep 100${count}`)
    const [last, ...first] = await stage.bide.commands()
    for (const { id } of first) await stage.bide.stopCommand({ id })
    await expect(stage.bide.stopCommand({ id: last!.id })).rejects.toMatchObject({ code: 'limit_reached' })
    await stage.pass(MINUTE)
    await expect(stage.bide.stopCommand({ id: 'nonsense' })).rejects.toMatchObject({ code: 'not_found' })
    expect(await stage.bide.stopCommand({ id: last!.id })).toMatchObject({ outcome: 'stopped' })
  })
})

describe('automatic stops', () => {
  test('read-only searches are stopped after twenty minutes, two a sweep, and nothing else is', async () => {
    const stage = await watchStage()
    await stage.slowNeighbour()
    const session = await stage.session('hunt')
    const searches = [
      await session.run('rg a lib', BUSY),
      await session.run('rg b lib', BUSY),
      await session.run('rg c lib', BUSY),
    ]
    const others = [
      await session.run('rg d lib > found.txt', BUSY),
      await session.run('rg idle lib'),
      await session.run('make test', BUSY),
      await session.run('rg e lib', { ...BUSY, argv: ['cc', 'main.c'] }),
    ]
    await stage.pass(MINUTE)
    const untyped = stage.table.add({ parentPid: 1, marker: session.id, argv: ['ag', 'f', 'lib'], ...BUSY })
    const alive = (): boolean[] => searches.map((search) => search.isAlive())
    await stage.pass(18 * MINUTE)
    expect(alive()).toEqual([true, true, true])
    await stage.pass(MINUTE)
    expect(alive()).toEqual([false, false, true])
    await stage.pass(20 * MINUTE)
    expect(stage.table.signalled.map(({ pid }) => pid)).toEqual(searches.map(({ pid }) => pid))
    expect([...others, untyped].every(({ pid }) => stage.table.processes.has(pid))).toBe(true)
    expect(session.told()).toEqual(Array(3).fill(expect.stringContaining('because it was a read-only search')))
    expect(stage.record().filter(({ verdict }) => verdict === 'auto-stopped')).toHaveLength(3)
  })

  test.each(['the setting is off', 'contention cannot be measured', 'the other session is idle'])(
    'there is none when %s',
    async (why) => {
      const stage = await watchStage({ runawayCommandAutoStopEnabled: why !== 'the setting is off' })
      stage.table.measures = why !== 'contention cannot be measured'
      const neighbour = await stage.slowNeighbour()
      if (why === 'the other session is idle') await neighbour.report({ type: 'turn.ended', text: 'Done.' })
      const session = await stage.session('hunt')
      await session.run('find / -name x', BUSY)
      await stage.pass(30 * MINUTE)
      expect(stage.table.signalled).toEqual([])
      expect((await session.view()).cards).toHaveLength(1)
    },
  )

  test('one that fails leaves the user a card that says so, and is not tried again', async () => {
    const stage = await watchStage()
    await stage.slowNeighbour()
    const session = await stage.session('hunt')
    const { pid } = await session.run('rg a lib', { ...BUSY, immortal: true })
    await stage.pass(20 * MINUTE)
    expect((await session.view()).cards).toMatchObject([{ text: expect.stringContaining(`Process ${pid} survived`) }])
    expect(stage.table.signalled.at(-1)).toEqual({ pid, signal: 'SIGCONT' })
    stage.table.signalled.length = 0
    await stage.pass(10 * MINUTE)
    expect(stage.table.signalled).toEqual([])
  })
})

describe('a second copy', () => {
  test('the agent is told once, at its turn’s end, after two sweeps have seen both', async () => {
    const stage = await watchStage()
    const [session, other] = [await stage.session('twice'), await stage.session('other')]
    const first = await session.run('crunch --key hunter2')
    await session.run('tail -n1 -f a.log')
    await stage.pass(11 * MINUTE)
    const second = await session.run('crunch --key hunter2')
    await session.run('crunch --key other')
    await session.run('tail -n1 -f a.log')
    await other.run('crunch --key hunter2')
    const copies = () => stage.record().filter(({ verdict }) => verdict === 'told-duplicate')
    await stage.pass(2 * MINUTE)
    expect(copies()).toEqual([])
    await stage.pass(2 * MINUTE)
    await stage.restart()
    await stage.pass(6 * MINUTE)
    expect(copies()).toMatchObject([{ session: session.id, copyPid: second.pid }])
    expect(session.told()).toEqual([])
    await session.report({ type: 'turn.ended', text: 'Started it again.' })
    expect(session.told()).toEqual([
      expect.stringMatching(new RegExp(`crunch.*${first.pid}.*had not died.*kill ${second.pid}`)),
    ])
    expect(session.told()[0]).not.toContain('hunter2')
    expect(stage.table.signalled).toEqual([])
  })
})

test('an agent that ends its turn while its command is being stopped is told why before it counts as finished', async () => {
  const stage = await watchStage()
  const session = await stage.session('quick')
  await session.run('find / -name secret', BUSY)
  const [command] = await stage.bide.commands({})
  const statuses: string[] = []
  stage.bide.subscribe((change) => change.type === 'session' && void statuses.push(change.session.status))
  const { signal } = stage.table
  stage.table.signal = async (...args) => {
    stage.table.signal = signal
    void session.report({ type: 'tool.ended', id: 'call-1' }, { type: 'turn.ended', text: 'It failed.' })
    await expect
      .poll(async () => JSON.stringify(await stage.bide.transcript({ session: session.id })))
      .toContain('"done"')
    await signal(...args)
  }
  await stage.bide.stopCommand({ id: command!.id })
  await stage.bide.settled()
  expect(session.told()).toEqual([expect.stringContaining('Bide stopped the command')])
  expect(statuses).toContain('running')
  expect(statuses.filter((status) => status !== 'running')).toEqual([])
})
