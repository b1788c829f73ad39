import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { inOrder, type ModelMock, type Script } from '../support/model-mock.js'
import type { RealEngine } from '../support/real-engines.js'
import { serveEngine, type ServedSession } from '../support/serve-engine.js'

const SOON = { timeout: 60_000 }

/** A command that leaves its pid in NAME.pid, and runs until the file NAME appears. */
const blockedOn = (name: string): string =>
  `sh -c 'echo $$ > ${name}.tmp; mv ${name}.tmp ${name}.pid; until test -e ${name}; do sleep 0.1; done'`

const pidOf = (cwd: string, name: string): Promise<number> =>
  vi.waitFor(() => Number(readFileSync(join(cwd, `${name}.pid`), 'utf8')), SOON)

const surfaces = (agent: ServedSession, reason: string, text: string): ReturnType<ServedSession['until']> =>
  agent.until((view) => expect(view.inbox).toMatchObject({ reason, text: expect.stringContaining(text) }))

/** What the user was called for, and what was held, in order. */
const decisions = async (agent: ServedSession): Promise<unknown[]> =>
  (await agent.rows()).flatMap((row) => (row.kind === 'decision' ? (row.reason ?? row.hold ?? []) : []))

const timesTold = ({ calls }: ModelMock, text: string): number =>
  calls.at(-1)!.entries.filter((entry) => entry.text.includes(text)).length

/** Works until it has read this message, whether that comes within the turn or as the next one. */
const heeds = (message: string, reply: string): Script => {
  return ({ news }) => ({ say: news.includes(message) ? reply : 'That step is over.' })
}

function isRunning(pid: number): boolean {
  try {
    // In a container with no init, an orphan that has ended stays a zombie.
    const stat = `/proc/${pid}/stat`
    return process.kill(pid, 0) && !(existsSync(stat) && readFileSync(stat, 'utf8').includes(') Z '))
  } catch {
    return false
  }
}

/** Defines the tests that each real CLI must pass under a daemon. */
export function engineStories(engine: RealEngine): void {
  // A real CLI takes seconds to start, so each test plays several stories in one session.
  vi.setConfig({ testTimeout: 240_000 })

  test('an answer, a question, a permission, a message in mid-turn, and a resume after parking', async () => {
    let script = inOrder({ say: 'The answer is 42.' })
    const sandbox = await engine.askingSandbox((call) => script(call))
    const { cwd, model } = sandbox
    const { bide, create } = await serveEngine(engine.name, sandbox, { BIDE_TIME_SCALE: '60' })
    const settings = { waitingPeriodMinutes: 240, parkIdleEngineMinutes: 1440 }
    const agent = await create({ prompt: 'Remember the word heron.', settings })
    const { session } = agent

    const { enginePid, tokens } = await surfaces(agent, 'finished', 'The answer is 42.')
    expect(tokens).toBeGreaterThan(0)
    expect(JSON.stringify(model.calls[0]?.body)).toContain('[[BIDE_FINAL]]')

    script = inOrder({ say: 'Should I use tabs or spaces?' })
    await bide.send({ session, text: 'Format it.' })
    await surfaces(agent, 'question', 'tabs or spaces?')

    script = inOrder(engine.guarded('touch denied'), heeds('Not that one.', 'I left it alone.'))
    await bide.send({ session, text: 'Tabs.' })
    await surfaces(agent, 'permission', 'touch denied')
    await bide.deny({ session, text: 'Not that one.' })
    await surfaces(agent, 'finished', 'I left it alone.')
    expect(existsSync(join(cwd, 'denied'))).toBe(false)

    script = inOrder(engine.guarded(`${blockedOn('build')} && touch built`), async (call) => {
      // A message makes Codex go on at once, with the command as a job. A model would wait for it.
      await agent.until(({ jobs }) => expect([existsSync(join(cwd, 'built')), jobs]).toEqual([true, []]))
      return heeds('Lint too.', 'Built and linted.')(call)
    })
    await bide.send({ session, text: 'Build it.' })
    await surfaces(agent, 'permission', 'touch built')
    await bide.approve({ session })
    await pidOf(cwd, 'build')
    await bide.configure({ session, set: { parkIdleEngineMinutes: 1 } })
    const { delivery } = await bide.send({ session, text: 'Lint too.' })
    expect(delivery).toBe(['gemini', 'qwen', 'copilot'].includes(engine.name) ? 'next_turn' : 'next_step')
    writeFileSync(join(cwd, 'build'), '')
    await surfaces(agent, 'finished', 'Built and linted.')
    expect(timesTold(model, 'Lint too.')).toBe(1)

    await agent.until((view) => expect(view).toMatchObject({ enginePid: null, status: 'surfaced' }))
    await vi.waitFor(() => expect(isRunning(enginePid!)).toBe(false), SOON)
    script = inOrder({ say: 'The word was heron.' })
    await bide.send({ session, text: 'Which word?' })
    await surfaces(agent, 'finished', 'The word was heron.')
    expect(timesTold(model, 'Remember the word heron.')).toBe(1)

    const calledFor = ['finished', 'question', 'permission', 'finished', 'permission', 'finished', 'finished']
    expect(await decisions(agent)).toEqual(calledFor)
  })

  test('job, hold and wake, a wait ended by a message, daemon restarts, and Stop', async () => {
    let script = inOrder({ shell: blockedOn('job'), background: true }, { say: 'The build has been started.' })
    const sandbox = await engine.sandbox((call) => script(call))
    const { cwd, model } = sandbox
    const served = await serveEngine(engine.name, sandbox)
    const agent = await served.create({ prompt: 'Build it.', permissions: 'allow' })
    const { session } = agent

    const held = await agent.until((view) => expect(view).toMatchObject({ hold: { kind: 'background' }, inbox: null }))
    const job = await pidOf(cwd, 'job')
    await served.restart()
    expect(await served.bide.get({ session })).toMatchObject({ hold: held.hold, enginePid: held.enginePid })
    expect(isRunning(job)).toBe(true)
    script = inOrder({ say: 'The build passed.' })
    writeFileSync(join(cwd, 'job'), '')
    await surfaces(agent, 'finished', 'The build passed.')

    script = inOrder({ mcp: 'wait', input: { reason: 'the deploy', hours: 2 } }, heeds('It is live.', 'Good news.'))
    await served.bide.send({ session, text: 'Wait for the deploy.' })
    await agent.until((view) => expect(view).toMatchObject({ waitCall: { reason: 'the deploy' }, inbox: null }))
    await served.restart()
    await served.bide.send({ session, text: 'It is live.' })
    await surfaces(agent, 'finished', 'Good news.')
    const results = model.calls.at(-1)?.entries.filter(({ role }) => role === 'result')
    expect(results?.at(-1)?.text).toContain('message')

    // The turn goes on, and asks its question, while no daemon runs.
    script = inOrder({ shell: blockedOn('tests') }, { say: 'One test fails. Shall I skip it?' })
    await served.bide.send({ session, text: 'Test it.' })
    await pidOf(cwd, 'tests')
    await served.restart(async () => {
      const calls = model.calls.length
      writeFileSync(join(cwd, 'tests'), '')
      await vi.waitFor(() => expect(model.calls.length).toBeGreaterThan(calls), SOON)
    })
    expect(await surfaces(agent, 'question', 'Shall I skip it?')).toMatchObject({ enginePid: held.enginePid })
    expect(timesTold(model, 'Test it.')).toBe(1)
    expect(await decisions(agent)).toEqual(['background', 'finished', 'finished', 'question'])

    script = inOrder({ shell: blockedOn('behind'), background: true }, { shell: blockedOn('ahead') }, { say: 'Cut.' })
    await served.bide.send({ session, text: 'Run two things.' })
    const pids = [held.enginePid!, await pidOf(cwd, 'behind'), await pidOf(cwd, 'ahead')]
    expect(await served.bide.stop({ session })).toMatchObject({ status: 'stopped', inbox: null, jobs: [] })
    expect(pids.filter(isRunning)).toEqual([])
  })
}
