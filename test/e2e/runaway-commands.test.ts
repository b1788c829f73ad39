import { execFileSync, spawnSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { describe, expect, test, vi } from 'vitest'
import type { CommandView } from '../../src/actors/contract/views.js'
import { baselineAcpCommand } from '../support/baseline-acp-command.js'
import { claudeSandbox } from '../support/claude-sandbox.js'
import type { Action } from '../support/model-mock.js'
import { jsonLines, runBide } from '../support/run-bide.js'
import { startDaemon } from '../support/start-daemon.js'
import { isAlive, PATIENTLY } from '../watch/real-sessions.js'

/** Ten minutes pass in a second, and no turn counts as stalled for 24. */
const FAST = { BIDE_TIME_SCALE: '600', BIDE_WAITING_PERIOD_MINUTES: '240' }
/** As busy as `find /`, but the same on every machine, and over by itself should the test die. */
const SEARCH = 'timeout 120 grep -c no-such-needle /dev/urandom'
const GOES_ON = 'I will go on without it.'

/** A daemon on which each engine runs the one command that its prompt names, and goes on once Bide has spoken. */
async function begin(engine: 'claude' | 'acp') {
  const sandbox = await claudeSandbox(({ news, afterTool }): Action => {
    const command = /^run (.*)$/m.exec(news)?.[1]
    if (command && !afterTool) return { shell: command }
    // Outside a fence, Bide's orders to the agent would read as the agent's requests to the user.
    return { say: news.includes('Bide stopped') ? `Heard:\n~~~\n${news}\n~~~\n${GOES_ON}` : 'It failed.' }
  })
  const env = { ...sandbox.env, ...FAST, PATH: `${sandbox.env.PATH}:${sandbox.root}/more` }
  execFileSync('sh', ['-c', 'mkdir more && ln -s "$(command -v timeout)" more'], { cwd: sandbox.root })
  const bide = await (await startDaemon({ ...sandbox, env }, ['--port', '0'])).connect()
  const start = async (name: string, typed: string, on = engine): Promise<CommandView> => {
    const agent = on === 'acp' ? { command: baselineAcpCommand('--fence') } : {}
    await bide.create({
      name,
      engine: on,
      ...agent,
      cwd: sandbox.cwd,
      env,
      permissions: 'allow',
      prompt: `run ${typed}`,
    })
    const program = typed.startsWith('timeout') ? 'grep' : 'tail'
    const hasStarted = ({ pids }: CommandView): boolean => pids.some((pid) => nameOf(pid).includes(program))
    return vi.waitUntil(async () => (await bide.commands({ session: name })).find(hasStarted), PATIENTLY)
  }
  const heardWhy = (session: string, why: string): Promise<void> =>
    vi.waitFor(async () => {
      const { inbox } = await bide.get({ session })
      expect(inbox).toMatchObject({
        reason: 'finished',
        text: expect.stringMatching(new RegExp(`^Heard:.*Bide stopped.*${why}`, 's')),
      })
    }, PATIENTLY)
  return { place: { ...sandbox, env }, bide, start, heardWhy }
}

/** A shell's start-up runs short programs, which can end between the listing and this read. */
function nameOf(pid: number): string {
  try {
    return readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0')[0]!
  } catch {
    return ''
  }
}

/** Real contention on a machine of any size, which leaves its other cores alone. */
function crowdOntoOneCore(commands: CommandView[]): void {
  const core = /Cpus_allowed_list:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))![1]!
  for (const pid of commands.flatMap(({ pids }) => pids)) {
    // On a machine that is crowded already, Bide may have stopped the search by now.
    const { status } = spawnSync('taskset', ['-apc', core, String(pid)])
    if (isAlive(pid)) expect(status).toBe(0)
  }
}

describe.runIf(process.platform === 'linux').each(['claude', 'acp'] as const)('on %s', (engine) => {
  test('a runaway gets its card, Stop ends it alone, and the agent is told why and goes on', async () => {
    const { place, bide, start, heardWhy } = await begin(engine)
    const typed = `tail -f /dev/null | grep -v 'a "quoted" word'`
    const [runaway, twin] = await Promise.all([start('lost', typed), start('twin', typed, 'acp')])
    const { enginePid } = await vi.waitFor(async () => {
      const session = await bide.get({ session: 'lost' })
      expect(session.cards).toMatchObject([{ id: runaway.id, kind: 'runaway', command: typed }])
      return session
    }, PATIENTLY)
    const listed = jsonLines<CommandView>((await runBide(place, ['ps', '--json'])).stdout)
    expect(listed).toHaveLength(2)
    expect((await runBide(place, ['inbox'])).stdout).toContain(`$ ${typed}`)
    const { pids } = listed.find(({ id }) => id === runaway.id)!
    expect(listed).toContainEqual(
      expect.objectContaining({ session: runaway.session, command: typed, leftover: false }),
    )

    expect(await runBide(place, ['kill', runaway.id])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('ended'),
    })

    expect(pids.filter(isAlive)).toEqual([])
    expect([enginePid!, ...twin.pids].every(isAlive)).toBe(true)
    await heardWhy('lost', 'the user asked')
    expect((await bide.get({ session: 'lost' })).cards).toEqual([])
  })

  test('under real contention a read-only search is stopped, and the same search writing to a file is not', async () => {
    const { bide, start, heardWhy } = await begin(engine)
    // The writer is the older, so it has passed every test of age and load that the reader fails.
    const writer = await start('writer', `${SEARCH} > count.txt`)
    crowdOntoOneCore([writer])
    const reader = await start('reader', SEARCH)
    crowdOntoOneCore([reader])

    await heardWhy('reader', 'read-only search')

    expect(reader.pids.filter(isAlive)).toEqual([])
    expect(writer.pids.every(isAlive)).toBe(true)
    expect((await bide.get({ session: 'writer' })).cards).toMatchObject([
      { text: expect.stringContaining('Other sessions are slow') },
    ])
  })
})
