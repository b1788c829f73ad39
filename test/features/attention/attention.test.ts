import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import type { Settings } from '../../../src/actors/contract/settings.js'
import type { Extension } from '../../../src/actors/extension.js'
import { attention } from '../../../src/features/attention/attention.js'
import { openDataFolder } from '../../../src/io/store/open-data-folder.js'
import { puppetSupervisor } from '../../support/puppet-supervisor.js'
import { standInDesktop } from '../../support/stand-in-desktop.js'
import { webhookServer } from '../../support/webhook-server.js'

const MINUTE = 60_000
const PATIENT = { timeout: 60_000 }
const ASKS = 'Which database should I use?'
const REPORTS = 'I renamed the column, and the tests pass.'

interface Setup {
  display?: boolean
  desktopScript?: string
  answers?: Parameters<typeof webhookServer>
  settings?: Partial<Settings>
}

async function setUp({ display = true, desktopScript, answers = [], settings }: Setup = {}) {
  const { PATH, calls } = standInDesktop(desktopScript)
  const hook = await webhookServer(...answers)
  const bells: string[] = []
  const stderr = { isTTY: true, write: (text: string) => bells.push(text) }
  const env = display ? { PATH, DISPLAY: 'd' } : { PATH }
  const graceMs = answers.includes('hang') ? 0 : 10 * MINUTE
  const rig = await puppetSupervisor({
    settings: { notifyUrl: hook.url, ...settings },
    extensions: (core) => [attention(core, { platform: 'linux', env, stderr, graceMs })],
  })
  const signals: (string | null)[] = []
  const listen = () =>
    rig.bide.subscribe((event) => event.type === 'attention' && signals.push(event.signal?.sessionName ?? null))
  listen()
  return {
    rig,
    hook,
    bells,
    calls,
    signals,
    listen,
    shown: () => calls('notify-send').map((args) => args.at(-1)),
    posted: () => hook.posts.map(({ body }) => JSON.parse(body).text),
    problems: async () => (await rig.bide.status()).problems.join('\n'),
    async focus(focused: boolean, client = 'tab') {
      await rig.bide.focus({ client, focused })
      await rig.bide.settled()
    },
    async ends(name: string, text: string, origin?: 'remote') {
      const session = await rig.start(name, { origin })
      await session.report({ type: 'turn.ended', text })
      if (!answers.includes('hang')) await rig.bide.settled()
      return session
    },
  }
}

describe('the local signal', () => {
  test('news signals once, and never goes remote', async () => {
    const { ends, rig, shown, posted, bells, signals } = await setUp()
    await ends('a', REPORTS)
    await rig.pass(60 * MINUTE)
    expect([shown(), bells, signals, posted()]).toEqual([[REPORTS], ['\x07'], ['a'], []])
  })

  test("another session's news never weakens a demand, and each answer withdraws its own", async () => {
    const { ends, rig, signals, calls } = await setUp()
    await ends('a', ASKS)
    await ends('b', REPORTS)
    await ends('c', ASKS)
    await rig.bide.dismiss({ session: 'b' })
    await rig.bide.send({ session: 'c', text: 'Postgres.' })
    await rig.bide.send({ session: 'a', text: 'Postgres.' })
    await rig.bide.settled()
    expect(signals).toEqual(['a', 'c', 'a', null])
    await expect.poll(() => calls('gdbus').length, PATIENT).toBe(3)
  })

  test('a client that connects later is told of a standing demand', async () => {
    const { ends, signals, listen } = await setUp()
    await ends('a', ASKS)
    listen()
    await expect.poll(() => signals, PATIENT).toEqual(['a', 'a'])
  })

  test('focus withdraws a demand for good', async () => {
    const { ends, rig, focus, signals, posted } = await setUp()
    await ends('a', ASKS)
    await focus(true)
    await focus(false)
    await rig.pass(60 * MINUTE)
    expect([signals, posted()]).toEqual([['a', null], []])
  })

  test('under focus news is dropped, and an open demand signals when the last client looks away', async () => {
    const { ends, rig, focus, shown } = await setUp()
    await focus(true)
    await focus(true, 'phone')
    await ends('a', REPORTS)
    await ends('b', ASKS)
    await ends('c', 'Should I delete the branch?')
    await rig.bide.send({ session: 'c', text: 'No.' })
    await focus(true)
    await focus(false)
    expect(shown()).toEqual([])
    await focus(false, 'phone')
    expect(shown()).toEqual([ASKS])
  })

  test('focus lapses 3 minutes after its last report', async () => {
    const { ends, rig, focus, signals } = await setUp()
    await focus(true)
    await ends('a', ASKS)
    await rig.pass(3 * MINUTE - 1)
    expect(signals).toEqual([])
    await rig.pass(1)
    expect(signals).toEqual(['a'])
  })

  test('a permission stands until it is answered', async () => {
    const { rig, signals } = await setUp()
    const session = await rig.start('a')
    await session.report({ type: 'request.opened', request: { id: 'r', kind: 'permission', text: 'rm -r build' } })
    await session.report({ type: 'activity' })
    await rig.bide.settled()
    expect(signals).toEqual(['a'])
    await rig.bide.approve({ session: 'a' })
    expect(signals).toEqual(['a', null])
  })
})

describe('a demand always reaches someone', () => {
  test.each([1, 100])(
    'unseen for 5 minutes it goes remote once, across a restart (timeScale %i)',
    async (timeScale) => {
      const { ends, rig, posted, shown } = await setUp({ settings: { timeScale } })
      await ends('a', ASKS)
      await rig.pass((2 * MINUTE) / timeScale)
      await rig.restart()
      await rig.pass((3 * MINUTE) / timeScale - 1)
      expect(posted()).toEqual([])
      await rig.pass(1)
      expect(posted()).toEqual([ASKS])
      await rig.restart()
      await rig.pass(60 * MINUTE)
      expect([posted(), shown()]).toEqual([[ASKS], [ASKS]])
    },
  )

  test('with no desktop it goes remote at once, and no desktop program is started', async () => {
    const { ends, posted, shown } = await setUp({ display: false })
    await ends('a', ASKS)
    await ends('b', REPORTS)
    expect([posted(), shown()]).toEqual([[ASKS], []])
  })

  test('if the desktop fails it goes remote at once, and the failure is reported', async () => {
    const { ends, posted, problems } = await setUp({ desktopScript: 'echo no bus >&2; exit 1' })
    await ends('a', ASKS)
    expect(posted()).toEqual([ASKS])
    expect(await problems()).toContain('notify-send failed: no bus')
  })

  test('a remote turn goes to the remote notifier alone', async () => {
    const { ends, posted, shown, signals } = await setUp()
    await ends('a', ASKS, 'remote')
    await ends('b', REPORTS, 'remote')
    expect([posted(), shown(), signals]).toEqual([[ASKS, REPORTS], [], []])
  })

  test.each([
    ['is not set', { settings: { notifyUrl: null } }],
    ['refuses it', { answers: [404, 404] }],
  ])("a remote turn's demand signals here if the remote notifier %s", async (_, setup) => {
    const { ends, shown } = await setUp(setup)
    await ends('a', ASKS, 'remote')
    await ends('b', REPORTS, 'remote')
    expect(shown()).toEqual([ASKS])
  })
})

describe('remote delivery', () => {
  test('is tried four times under one id, across a restart, and then reported', async () => {
    const { ends, rig, hook, problems } = await setUp({ answers: [500, 'drop', 429, 503, 503] })
    await ends('a', REPORTS, 'remote')
    await rig.restart()
    for (const pauseMs of [5000, 30_000, 120_000, 60 * MINUTE]) await rig.pass(pauseMs)
    expect(hook.posts).toHaveLength(4)
    expect(new Set(hook.posts.map(({ body }) => JSON.parse(body).id)).size).toBe(1)
    expect(await problems()).toMatch(/from a was not delivered: .* answered 503. Check notifyUrl/)
  })

  test('of a demand is not retried once it is answered', async () => {
    const { ends, rig, hook } = await setUp({ answers: [500] })
    await ends('a', ASKS, 'remote')
    await rig.bide.send({ session: 'a', text: 'Postgres.' })
    await rig.pass(MINUTE)
    expect(hook.posts).toHaveLength(1)
  })

  test('to an endpoint that hangs holds up neither a close nor the next attempt', async () => {
    const { ends, rig, hook } = await setUp({ answers: ['hang', 'hang'] })
    await ends('a', REPORTS, 'remote')
    await hook.post(1)
    await rig.restart()
    await hook.post(2)
    await rig.clock.advance(10_000)
    await rig.pass(5000)
    expect(hook.posts).toHaveLength(3)
  })

  test('that is in flight is finished by a close, and not repeated by the next start', async () => {
    const { rig } = await setUp({ settings: { notifyUrl: null } })
    const [started, gate] = [join(rig.cwd, 'started'), join(rig.cwd, 'gate')]
    const notifyCommand = `echo once >> ${started}; until [ -e ${gate} ]; do sleep 0.02; done`
    await rig.bide.configure({ set: { notifyCommand } })
    const session = await rig.start('a', { origin: 'remote' })
    await session.report({ type: 'turn.ended', text: ASKS })
    await expect.poll(() => readFileSync(started, 'utf8'), PATIENT).toBe('once\n')
    const closed = rig.bide.close()
    writeFileSync(gate, '')
    await closed
    const store = openDataFolder(rig.dataDir)
    onTestFinished(() => store.close())
    expect(store.count(['attention', 'remote'])).toBe(0)
  })

  test("carries news of a session that is not this host's", async () => {
    const hook = await webhookServer()
    const made: Extension[] = []
    const rig = await puppetSupervisor({
      settings: { notifyUrl: hook.url },
      extensions: (core) => [(made[0] = attention(core, { platform: 'linux', env: {}, stderr: process.stderr }))],
    })
    const lost = { id: 'lost', sessionId: 'elsewhere', sessionName: 'host b', text: 'It fell silent.' }
    await made[0]?.notify?.({ ...lost, level: 'news', about: 'error', origin: 'remote' })
    await rig.bide.settled()
    expect(hook.posts.map(({ body }) => JSON.parse(body))).toMatchObject([lost])
  })

  test('that is stored damaged is reported by one start alone', async () => {
    const { rig, problems } = await setUp()
    await rig.store.commit([{ key: ['attention', 'remote', 'x'], value: '{' }])
    await rig.restart()
    expect(await problems()).toContain('cannot be read')
    await rig.restart()
    expect(await problems()).toBe('')
  })

  test('to the command is not repeated because the webhook failed', async () => {
    const { ends, rig, hook } = await setUp({ answers: [500] })
    const file = join(rig.cwd, 'got')
    await rig.bide.configure({ set: { notifyCommand: `cat >> ${file}` } })
    await ends('a', REPORTS, 'remote')
    await rig.pass(5000)
    expect(hook.posts).toHaveLength(2)
    expect(readFileSync(file, 'utf8')).toBe(`${hook.posts[0]?.body}\n`)
  })
})
