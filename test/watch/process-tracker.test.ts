import { execFileSync } from 'node:child_process'
import { copyFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { systemClock } from '../../src/io/system-clock.js'
import { portableTable } from '../../src/watch/portable-table.js'
import { procTable } from '../../src/watch/proc-table.js'
import type { RunningCommand } from '../../src/watch/running-commands.js'
import { isAlive, PATIENTLY, realSessions } from './real-sessions.js'

const pidsOf = ({ processes }: RunningCommand): number[] => processes.map(({ pid }) => pid)
const onLinux = describe.runIf(process.platform === 'linux')
const READS_INPUT = 'process.stdin.resume()'

onLinux.each([
  ['/proc', procTable],
  ['the portable table', portableTable],
])('real processes through %s', (_, makeTable) => {
  const begin = (): ReturnType<typeof realSessions> => realSessions(makeTable(systemClock()))

  test('Stop ends one command, and nothing that only looks like it or stands beside it', async () => {
    const world = begin()
    const [session, other] = [await world.open(), await world.open()]
    const server = await session.start([process.execPath, '-e', READS_INPUT])
    const shell = await session.start(['bash'])
    const usersOwn = world.startOutside(['sleep', '101'])
    const usersMarked = world.startOutside(['sleep', '101'], { BIDE_SESSION: session.id })
    await other.run('sleep 101 | cat')
    await session.run('sleep 101 | cat')
    await session.run('sleep 102')
    const [meant, sibling, others] = [
      await session.commandWith('bash', 'sleep', 'cat'),
      await session.commandWith('sleep'),
      await other.commandWith('bash', 'sleep', 'cat'),
    ]
    expect(
      world.tracker
        .commands(session.id)
        .map(({ typed }) => typed)
        .toSorted(),
    ).toEqual(['sleep 101 | cat', 'sleep 102'])

    expect(await world.tracker.stop(session.id, meant.id)).toEqual({ outcome: 'stopped', spared: [], survivorPids: [] })

    expect(pidsOf(meant).filter(isAlive)).toEqual([])
    const bystanders = [session.enginePid, server, shell, usersOwn, usersMarked, ...pidsOf(sibling), ...pidsOf(others)]
    expect(bystanders.filter((pid) => !isAlive(pid))).toEqual([])
    expect((await world.tracker.stop(session.id, meant.id)).outcome).toBe('gone')
  })

  test.each([
    'sleep 103 &',
    'nohup sleep 103 >/dev/null 2>&1 &',
    'setsid sleep 103 >/dev/null &',
    '( (sleep 103 &) & )',
  ])('what `%s` leaves behind is a leftover with its typed text, also after a restart', async (typed) => {
    const world = begin()
    const session = await world.open()
    const callId = await session.run(typed)
    const found = await session.commandWith('sleep')
    world.tracker.callEnded(session.id, world.tracker.now(), callId)
    world.restart()
    expect(await session.commandWith('sleep')).toMatchObject({
      id: found.id,
      typed,
      toolCallId: callId,
      leftover: true,
      orphaned: true,
    })
  })

  test('a leftover that is seen before its call is reported does not keep the text of the call before', async () => {
    const world = begin()
    const session = await world.open()
    await session.run('true')
    await session.start(['bash', '-c', 'sleep 109 &'], { detached: true, stdio: 'ignore' })
    const { startedAt } = await session.commandWith('sleep')
    world.tracker.callStarted(session.id, { id: 'late', title: 'Shell', command: 'sleep 109 &', from: startedAt })
    expect(await session.commandWith('sleep')).toMatchObject({ typed: 'sleep 109 &', toolCallId: 'late' })
  })

  test('a command that ignores SIGTERM and forks while it is being stopped is gone afterwards', async () => {
    const world = begin()
    const session = await world.open()
    await session.run(
      `trap '(setsid sh -c "echo \\$\\$ > late; exec sleep 104" &)' TERM; while :; do sleep 104 & wait; done`,
    )
    const command = await session.commandWith('bash', 'sleep')
    world.hurry()

    expect((await world.tracker.stop(session.id, command.id)).outcome).toBe('stopped')

    const late = Number(readFileSync(join(world.folder, 'late'), 'utf8'))
    expect([...pidsOf(command), late].filter(isAlive)).toEqual([])
    expect(world.tracker.commands(session.id)).toEqual([])
  })

  test('an application that a command opened is spared, and so are the agents of a nested Bide', async () => {
    const world = begin()
    const session = await world.open()
    copyFileSync('/bin/sleep', join(world.folder, 'firefox'))
    await session.run(
      './firefox 105 & BIDE_SESSION=nested sh -c "echo \\$\\$ > nested; exec sleep 105" & tail -f /dev/null; true',
    )
    const command = await session.commandWith('bash', 'firefox', 'tail')
    const nested = await vi.waitUntil(
      () => existsSync(join(world.folder, 'nested')) && Number(readFileSync(join(world.folder, 'nested'), 'utf8')),
      PATIENTLY,
    )
    const browser = command.processes.find(({ name }) => name === 'firefox')!.pid
    onTestFinished(() => [browser, nested].forEach((pid) => process.kill(pid, 'SIGKILL')))

    expect(await world.tracker.stop(session.id, command.id)).toEqual({
      outcome: 'partial',
      spared: ['firefox'],
      survivorPids: [],
    })
    expect(await world.tracker.nature(command)).toBe('application')
    await world.tracker.stopAll(session.id)

    expect([...pidsOf(command), nested, session.enginePid].filter(isAlive)).toEqual([browser, nested])
  })

  test('a detached child is found with no tool call at all, and its end is noticed', async () => {
    const world = begin()
    const session = await world.open()
    const pid = await session.start(['sleep', '106'], { detached: true, stdio: 'ignore' })
    const command = await session.commandWith('sleep')
    expect(command).toMatchObject({ typed: null, text: 'sleep 106', leftover: true })
    expect(await world.tracker.nature(command)).toBe('job')
    expect(await world.tracker.anyEnded([command])).toBe(false)
    process.kill(pid)
    await vi.waitUntil(() => world.tracker.anyEnded([command]), PATIENTLY)
  })

  test('odd names and zombies are ordinary', async () => {
    const world = begin()
    const session = await world.open()
    const name = 'a) Z 1 (b\nc'
    copyFileSync('/bin/sleep', join(world.folder, name))
    // The shell's child ends at once, and the program that replaces the shell never waits for it.
    const pid = await session.start(['bash', '-c', 'true & exec "./$0" 107', name], { detached: true, stdio: 'ignore' })
    await vi.waitFor(async () => {
      await world.tracker.refresh()
      expect(world.tracker.commands(session.id)).toMatchObject([
        { processes: [{ pid, name: expect.stringContaining('a) Z 1 (b') }] },
      ])
    }, PATIENTLY)
  })

  test('an id that another process has by now is never signalled', async () => {
    const table = makeTable(systemClock())
    const pid = realSessions(table).startOutside(['sleep', '108'])
    await table.signal([{ pid, start: 'an earlier start' }], 'SIGKILL')
    await table.killTree?.({ pid, start: 'an earlier start' })
    const { processes } = await table.list([pid])
    expect(processes).toHaveLength(1)
    await table.signal(processes, 'SIGKILL')
    await vi.waitUntil(() => !isAlive(pid), PATIENTLY)
  })
})

onLinux('what only /proc can tell', () => {
  const begin = (): ReturnType<typeof realSessions> => realSessions(procTable(systemClock()))

  test('a tool server that starts late, detached or through a shell, is told from a job by waiting on its input', async () => {
    const world = begin()
    const session = await world.open()
    world.tracker.callStarted(session.id, { id: 'call', title: 'Look it up', command: null, from: world.tracker.now() })
    await session.start([process.execPath, '-e', READS_INPUT], { detached: true })
    await session.start(['sh', '-c', 'cat; true'])
    world.tracker.callEnded(session.id, world.tracker.now())
    await vi.waitFor(async () => {
      await world.tracker.refresh()
      expect(world.tracker.commands(session.id)).toEqual([])
    }, PATIENTLY)
    await session.start(['sh', '-c', 'sleep 109 | cat'])
    await session.commandWith('sh', 'sleep', 'cat')
  })

  test('a helper that starts with the first call does not hide the command that names that call', async () => {
    const world = begin()
    const session = await world.open({ namesCommands: true })
    const call = { id: 'first', title: 'sleep 131', command: 'sleep 131', from: world.tracker.now() }
    world.tracker.callStarted(session.id, call)
    await session.start([process.execPath, '-e', READS_INPUT], { detached: true })
    const env = { PATH: process.env.PATH, BIDE_SESSION: session.id, CODEX_TOOL_CALL_ID: call.id }
    const pid = await session.start(['sleep', '131'], { detached: true, env, stdio: ['ignore', 'pipe', 'pipe'] })
    await vi.waitFor(async () => {
      await world.tracker.refresh()
      expect(world.tracker.commands(session.id)).toMatchObject([{ typed: 'sleep 131', processes: [{ pid }] }])
    }, PATIENTLY)
  })

  test('what starts beside a running command is not stopped with it', async () => {
    const world = begin()
    const session = await world.open()
    await session.run('sleep 112')
    const meant = await session.commandWith('sleep')
    const beside = await session.start(['tail', '-f', '/dev/null'], { detached: true })
    await world.tracker.stop(session.id, meant.id)
    expect([...pidsOf(meant), beside].filter(isAlive)).toEqual([beside])
  })

  test('a process that is seen before its call is reported still gets the typed text', async () => {
    const world = begin()
    const session = await world.open()
    const from = world.tracker.now()
    await session.start(['sh', '-c', 'sleep 113 &'], { detached: true, stdio: 'ignore' })
    expect((await session.commandWith('sleep')).typed).toBeNull()
    world.tracker.callStarted(session.id, { id: 'call', title: '', command: 'sleep 113 &', from })
    expect((await session.commandWith('sleep')).typed).toBe('sleep 113 &')
  })

  test('a process that is seen before it has become its program is known as the typed one afterwards', async () => {
    const world = begin()
    const session = await world.open()
    execFileSync('mkfifo', ['gate'], { cwd: world.folder })
    writeFileSync(join(world.folder, 'fork.sh'), 'read line < gate; exec tail -f /dev/null')
    const call = { id: 'call', title: '', command: 'tail -f /dev/null', from: world.tracker.now() }
    world.tracker.callStarted(session.id, call)
    await session.start(['sh', 'fork.sh'], { detached: true, stdio: 'ignore' })
    const early = await session.commandWith('sh')
    expect([early.toolCallId, world.tracker.runsOnlyTyped(early)]).toEqual(['call', false])
    writeFileSync(join(world.folder, 'gate'), '\n')
    expect(world.tracker.runsOnlyTyped(await session.commandWith('tail'))).toBe(true)
  })

  test('a process that listens on a port is a service', async () => {
    const world = begin()
    const session = await world.open()
    await session.run(`"${process.execPath}" -e "process.title = 'web'; net.createServer().listen(0, '127.0.0.1')"`)
    const command = await session.commandWith('web')
    await vi.waitUntil(async () => (await world.tracker.nature(command)) === 'service', PATIENTLY)
  })

  test('a search is not taken for its typed text while it runs some other program', async () => {
    const world = begin()
    const session = await world.open()
    await session.run('tail -f /dev/null | grep -c x')
    expect(world.tracker.runsOnlyTyped(await session.commandWith('bash', 'tail', 'grep'))).toBe(true)
    world.tracker.callStarted(session.id, { id: 'call', title: 'ls', command: 'ls', from: world.tracker.now() })
    await session.start(['bash', '-c', 'sleep 110; ls'], { detached: true, stdio: 'ignore' })
    expect(world.tracker.runsOnlyTyped(await session.commandWith('bash', 'sleep'))).toBe(false)
  })

  test("the end of an engine can begin with Bide's own tool server, and no other", async () => {
    const world = begin()
    const toolServer = [process.execPath, '-e', READS_INPUT, 'of-bide']
    const session = await world.open({ toolServer })
    const [ours, usersOwn] = [await session.start(toolServer), await session.start(toolServer.slice(0, -1))]
    let alive: boolean[] = []
    await world.tracker.endEngine(session.id, [session.enginePid], async (endToolServer) => {
      await endToolServer?.()
      await vi.waitFor(() => expect(isAlive(ours)).toBe(false), PATIENTLY)
      alive = [usersOwn, session.enginePid].map(isAlive)
    })
    expect(alive).toEqual([true, true])
    expect([usersOwn, session.enginePid].some(isAlive)).toBe(false)
  })

  test('an attached session owns only what carries its conversation, and is never ended as a whole', async () => {
    const world = begin()
    const session = await world.open({ attachedTo: 'mine', namesCommands: true })
    const start = (thread: string): Promise<number> =>
      session.start(['sleep', '111'], {
        detached: true,
        stdio: 'ignore',
        env: { PATH: process.env.PATH, CODEX_THREAD_ID: thread },
      })
    world.tracker.callStarted(session.id, { id: 'call', title: '', command: 'sleep 111', from: world.tracker.now() })
    const [mine, theirs] = [await start('mine'), await start('theirs')]
    onTestFinished(() => void process.kill(theirs))
    expect(pidsOf(await session.commandWith('sleep'))).toEqual([mine])
    await world.tracker.stopAll(session.id)
    expect([mine, theirs, session.enginePid].every(isAlive)).toBe(true)
  })

  test('an engine id that is not provably the session’s claims nothing', async () => {
    const { tracker } = begin()
    await tracker.engineStarted({
      sessionId: 's',
      pid: process.ppid,
      attachedTo: null,
      namesCommands: false,
      toolServer: [],
    })
    expect(tracker.sessionIds()).toEqual([])
  })
})

test.runIf(process.platform === 'linux')(
  'a command that becomes its program during a reading, and waits for input, is no tool server',
  async () => {
    const table = procTable(systemClock())
    let becomeProgram: (() => Promise<unknown>) | undefined
    const world = realSessions({
      ...table,
      async having(trait, pids) {
        if (trait === 'awaitsInput') await becomeProgram?.()
        return table.having(trait, pids)
      },
    })
    const session = await world.open()
    execFileSync('mkfifo', ['gate'], { cwd: world.folder })
    writeFileSync(join(world.folder, 'fork.sh'), 'read line < gate; exec head -3')
    world.tracker.callStarted(session.id, { id: 'call', title: '', command: 'head -3', from: world.tracker.now() })
    const pid = await session.start(['sh', 'fork.sh'], { detached: true, stdio: 'pipe' })
    becomeProgram = () => {
      becomeProgram = undefined
      writeFileSync(join(world.folder, 'gate'), '\n')
      const isReading = async () =>
        readFileSync(`/proc/${pid}/comm`, 'utf8') === 'head\n' && (await table.having('awaitsInput', [pid])).length > 0
      return vi.waitUntil(isReading, PATIENTLY)
    }
    await world.tracker.refresh()
    await world.tracker.refresh()
    expect(world.tracker.commands(session.id)).toMatchObject([{ typed: 'head -3', processes: [{ name: 'head' }] }])
  },
)
