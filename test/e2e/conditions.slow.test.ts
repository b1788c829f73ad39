import { symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { findProgram } from '../../src/io/files.js'
import { codexSandbox } from '../support/codex-sandbox.js'
import { engineSandbox } from '../support/engine-sandbox.js'
import { githubMock, type MockCheck } from '../support/github-mock.js'
import { inOrder, type Script } from '../support/model-mock.js'
import { needProgram } from '../support/need-program.js'
import { realEngines } from '../support/real-engines.js'
import { startBide } from '../support/run-bide.js'
import { scriptedSite } from '../support/scripted-site.js'
import { serveEngine } from '../support/serve-engine.js'
import { PATIENCE, useConsole, visit } from '../support/use-console.js'

const openConsole = useConsole()
const FAST = { BIDE_TIME_SCALE: '20' }
const PATIENT = { timeout: 90_000, interval: 50 }
const LONG_WINDOWS = { waitingPeriodMinutes: 240, parkIdleEngineMinutes: 1440 }

describe.for(realEngines.filter(({ name }) => /claude|codex/.test(name)))('$name', { timeout: 240_000 }, (engine) => {
  test('pushes and waits on checks through a killed daemon, wakes with the log, fixes it and finishes', async () => {
    const push = (word: string) => ({
      shell: `echo ${word} > sum; git add sum; git commit -qm ${word}; git push -q origin main`,
    })
    const checks: MockCheck[] = []
    const startCi: Script = () => {
      checks.push({ name: 'test' })
      github.commits.set(github.git('-C', '../pushed.git', 'rev-parse', 'main'), { checks: checks.slice(-1) })
      return { mcp: 'wait', input: { reason: 'CI', hours: 2, until: { checks: 'HEAD' } } }
    }
    const sandbox = await engine.sandbox(inOrder(push('three'), startCi, push('two'), startCi, { say: 'CI is green.' }))
    const { model } = sandbox
    const github = await githubMock(sandbox)
    const served = await serveEngine(engine.name, sandbox, FAST)
    const agent = await served.create({ prompt: 'Push it, and see CI through.', permissions: 'allow' })
    const seen = async () => (await served.bide.watches({ session: agent.session }))[0]?.seen

    await expect.poll(seen, PATIENT).toContain('Still to end: "test"')
    const log = '2030-01-01T00:00:00.0Z \u001b[31mexpected two, got three\u001b[0m\n'
    const why = await startBide(sandbox, ['why', agent.session]).done
    expect(why.stdout).toMatch(
      /Watching +until the checks of HEAD end\n +last seen at .*Still to end: "test"\.\n +next look/,
    )
    await served.restart(() => Object.assign(checks[0]!, { conclusion: 'failure', log }))
    await expect.poll(() => checks, PATIENT).toHaveLength(2)
    expect(model.calls[2]?.news).toContain('> expected two, got three')

    await expect.poll(seen, PATIENT).toContain(`of ${github.git('rev-parse', '--short=7', 'HEAD')} have ended`)
    checks[1]!.conclusion = 'success'
    await agent.until(({ inbox }) => expect(inbox).toMatchObject({ reason: 'finished', text: 'CI is green.' }))
    expect(model.calls[4]?.news).toContain('passed.')
    expect(model.calls).toHaveLength(5)
  })

  test('finishes beside a test watcher behind npm, is woken by an event, and is told of its loop', async () => {
    let script = inOrder({ shell: 'npm test', background: true }, { say: 'I added the test, and it passes.' })
    const sandbox = await engine.sandbox((call) => script(call))
    const { cwd, env, model } = sandbox
    symlinkSync(findProgram('npm', process.env as Record<string, string>)!, join(env.PATH!, 'npm'))
    env.npm_config_update_notifier = 'false'
    writeFileSync(join(cwd, 'package.json'), '{ "scripts": { "test": "node --test --watch a.test.js" } }')
    writeFileSync(join(cwd, 'a.test.js'), '// needle\n')
    const { bide, create } = await serveEngine(engine.name, sandbox)
    const agent = await create({ prompt: 'Add a test.', permissions: 'allow', settings: LONG_WINDOWS })
    const { jobs } = await agent.until(({ inbox }) =>
      expect(inbox).toMatchObject({ reason: 'finished', text: 'I added the test, and it passes.' }),
    )
    expect(jobs).toMatchObject([{ service: true }])

    let calls = 0
    script = ({ news }) =>
      news.includes('5 times over')
        ? { say: 'I give up.' }
        : { shell: `grep ${calls++ % 2 ? 'needle' : 'thread'} a.test.js` }
    await bide.event({ session: agent.session, text: 'The nightly build failed.' })
    const { cards } = await agent.until(({ inbox }) => expect(inbox?.text).toBe('I give up.'))
    expect(model.calls.some(({ news }) => news.includes('> The nightly build failed.'))).toBe(true)
    expect(cards).toMatchObject([{ kind: 'loop', text: expect.stringMatching(/grep thread.*grep needle/) }])
  })
})

test('Codex opens vi for a rebase: the user gets a card and its words, and Stop tells it why', async () => {
  const rebase = { cmd: 'GIT_EDITOR=vi TERM=xterm git rebase -i --root', tty: true, yield_time_ms: 1000 }
  const stuck = 'An editor opened, and I am stuck in it.'
  const sandbox = await codexSandbox(inOrder({ tool: 'exec_command', input: rebase }, { say: stuck }, { say: 'Fine.' }))
  symlinkSync(needProgram('vi'), join(sandbox.env.PATH!, 'vi'))
  ;(await githubMock(sandbox)).push()
  const { bide, create } = await serveEngine('codex', sandbox, FAST)
  const agent = await create({ prompt: 'Squash it.', permissions: 'allow', settings: LONG_WINDOWS })
  const { cards } = await agent.until((view) => expect(view).toMatchObject({ cards: [{}], inbox: { text: stuck } }))
  expect(cards).toMatchObject([{ kind: 'needs_input', text: expect.stringContaining('vi waits') }])
  expect(await bide.stopCommand({ id: cards[0]!.id })).toMatchObject({ outcome: 'stopped' })
  await sandbox.model.called(({ news }) => news.includes('asks for no input'))
})

test('the console shows what is watched, what was last seen and when the next look is', async () => {
  const sandbox = engineSandbox()
  const { checks } = (await githubMock(sandbox)).push([{ name: '<b>lint</b>' }, { name: 'test' }])
  const site = await scriptedSite()
  const { sessionId } = await site.start('ship', { cwd: sandbox.cwd, env: sandbox.env })
  const call = { callId: 'ci', reason: 'CI is running', durationMs: 7_200_000, until: { checks: 'HEAD' } }
  await site.dispatch(sessionId, { type: 'wait.called', ...call })
  await site.supervisor.wake({ session: sessionId, until: { command: 'cat build/done' } })
  const page = await openConsole(site.url)
  await visit(page, `session/${sessionId}`)
  const shown = () => page.getByRole('region', { name: 'Watching' }).allInnerTexts()
  await expect
    .poll(shown, PATIENCE)
    .toEqual([
      expect.stringMatching(/Until the checks of HEAD end[^]*next in[^]*Still to end: "<b>lint<\/b>", "test"/),
      expect.stringMatching(/Your watch[^]*cat build\/done[^]*exited with code 1/i),
    ])
  checks[0]!.conclusion = 'failure'
  await site.clock.advance(5000)
  await expect.poll(shown, PATIENCE).toContainEqual(expect.stringContaining('Not passed'))
  await site.supervisor.wake({ session: sessionId })
  await expect.poll(shown, PATIENCE).toHaveLength(1)
})
