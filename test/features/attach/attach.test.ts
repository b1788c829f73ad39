import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import type { Notification } from '../../../src/actors/contract/views.js'
import { claudeEngine, codexEngine, createSupervisor } from '../../../src/index.js'
import { askAppServer } from '../../../src/io/engines/codex/ask-app-server.js'
import { askLocalSocket } from '../../../src/io/local-socket/ask-local-socket.js'
import { ManualClock } from '../../../src/testing/index.js'
import { claudeSandbox } from '../../support/claude-sandbox.js'
import { askToRun, codexSandbox } from '../../support/codex-sandbox.js'
import { driveEngine } from '../../support/drive-engine.js'
import { engineSandbox, type EngineSandbox } from '../../support/engine-sandbox.js'
import { inOrder } from '../../support/model-mock.js'
import { jsonLines, runBide } from '../../support/run-bide.js'

const PATIENCE = { timeout: 60_000 }
const KEEP_ALIVE = "Waiting on a background process to finish — I'll continue once it completes."

async function watch({ data }: EngineSandbox, clock?: ManualClock) {
  const notified: Notification[] = []
  const bide = await createSupervisor({ dataDir: data, clock, notifier: { notify: (one) => void notified.push(one) } })
  onTestFinished(() => bide.close())
  const all = async () => (await bide.settled().then(() => bide.list())).items
  const shows = (view: object) => expect.poll(all, PATIENCE).toMatchObject([view])
  return { bide, notified, all, shows }
}

/** Runs the agent to its end, as from the user's own shell. */
async function runAgent({ cwd, env }: EngineSandbox, program: string, ...args: string[]): Promise<number | null> {
  const child = spawn(program, args, { cwd, env, stdio: 'ignore' })
  onTestFinished(() => void child.kill())
  await once(child, 'close')
  return child.exitCode
}

describe('Claude Code', () => {
  test('a session is instructed, asks, is held on its job and wakes, with Bide only watching', async () => {
    const command = 'until [ -e go ]; do sleep 0.05; done; touch built'
    const options = ['Red', 'Blue'].map((label) => ({ label, description: label }))
    const input = { questions: [{ question: 'Which colour?', header: 'Colour', multiSelect: false, options }] }
    const sandbox = await claudeSandbox(
      inOrder(
        { tool: 'AskUserQuestion', input },
        { shell: command, background: true },
        { say: 'Started it. Shall I deploy it too?' },
        { say: 'Built.' },
        { say: KEEP_ALIVE },
      ),
    )
    mkdirSync(join(sandbox.home, '.claude'))
    writeFileSync(join(sandbox.home, '.claude/settings.json'), '\ufeff{\r\n"permissions": {"defaultMode": "default"}}')
    await runBide(sandbox, ['hooks', 'install'])
    const { bide, shows, all, notified } = await watch(sandbox)
    // This stands for the person at the terminal: the CLI has no BIDE_SESSION, and Bide does not hear it.
    const terminal = await driveEngine(claudeEngine(), { ...sandbox, data: sandbox.home })
    await terminal.process.send({ id: 'm1', text: 'Build it.' })

    await shows({
      control: 'attached',
      engine: 'claude',
      inbox: { reason: 'question', text: expect.stringContaining('Which colour?\n- Red') },
    })
    expect(sandbox.model.calls[0]?.news + sandbox.model.calls[0]!.system).toContain('[[BIDE_FINAL]]')
    const { request: question } = await terminal.next('request.opened')
    await terminal.process.answer(question, { allowed: true, answers: { [question.questions![0]!.id]: 'Red' } })
    await shows({
      requests: [{ kind: 'permission', text: `Bash: ${command}` }],
      enginePid: terminal.all('process.started')[0]?.pid,
    })
    const session = (await all())[0]!.id
    await expect(bide.approve({ session })).rejects.toMatchObject({ code: 'unsupported' })
    await terminal.process.answer((await terminal.next('request.opened')).request, { allowed: true })
    await shows({ requests: [], inbox: { reason: 'question' }, jobs: [{ kind: 'command' }] })
    await expect.poll(async () => (await bide.commands()).map((one) => one.command), PATIENCE).toEqual([command])

    writeFileSync(join(sandbox.cwd, 'go'), '')
    await expect.poll(async () => JSON.stringify(await bide.transcript({ session })), PATIENCE).toContain('Built.')
    await shows({ jobs: [], inbox: { reason: 'question', text: expect.stringContaining('deploy') } })
    await terminal.process.send({ id: 'm2', text: 'Yes.' })
    await shows({ status: 'held', inbox: null, hold: { kind: 'keep_alive' } })
    expect(notified.map(({ about }) => about)).toEqual(['question', 'permission', 'question'])
    await expect(bide.send({ session, text: 'Hello.' })).rejects.toThrow(
      /cannot reach its agent; do that in the terminal/,
    )
    await bide.stop({ session })
    await terminal.process.send({ id: 'm3', text: 'Still there?' })
    await shows({ status: 'held' })
  })

  test('it works with Bide down, a resume is instructed late, and a failed turn surfaces', async () => {
    const sandbox = await claudeSandbox(inOrder({ say: 'Done.' }, { fail: 400, message: 'No such model' }))
    await runBide(sandbox, ['hooks', 'install'])
    expect(await runAgent(sandbox, 'claude', '-p', 'One.')).toBe(0)
    expect(JSON.stringify(sandbox.model.calls[0]?.body)).not.toContain('BIDE_FINAL')
    const { shows } = await watch(sandbox)
    await runAgent(sandbox, 'claude', '-p', '--continue', 'Two.')
    expect(JSON.stringify(sandbox.model.calls[1]?.body)).toContain('BIDE_FINAL')
    await shows({ inbox: { reason: 'error' }, enginePid: null })
  })
})

describe('Codex', () => {
  test('its hooks run once the user trusts them, and a question that it does not wait for stays until they type', async () => {
    const ask = { tool: 'request_user_input_async', input: { questions: [{ title: 'Database', options: ['SQLite'] }] } }
    const sandbox = await codexSandbox(
      inOrder(
        askToRun('touch made'),
        ask,
        { say: KEEP_ALIVE },
        [{ say: 'Shall I drop the old one?' }, { shell: 'ls' }],
        { say: '' },
        { say: 'All done.' },
      ),
      '',
    )
    const { env, configFile, cwd } = sandbox
    const status = async () =>
      jsonLines((await runBide(sandbox, ['hooks', 'status', '--engine', 'codex', '--json'])).stdout)
    const config = readFileSync(configFile, 'utf8')
    await runBide(sandbox, ['hooks', 'install'])
    expect(await status()).toMatchObject([{ state: 'installed', trusted: false }])
    expect(readFileSync(configFile, 'utf8')).toBe(config)
    // What Codex's own review screen writes.
    const listed = await askAppServer('codex', env, { method: 'hooks/list', params: { cwds: [cwd] } })
    for (const { key, currentHash } of (listed as { data: [{ hooks: Record<string, string>[] }] }).data[0].hooks) {
      appendFileSync(configFile, `[hooks.state."${key}"]\ntrusted_hash = "${currentHash}"\n`)
    }
    expect(await status()).toMatchObject([{ trusted: true }])

    const { bide, shows, all } = await watch(sandbox)
    const terminal = await driveEngine(codexEngine(), { ...sandbox, data: sandbox.home })
    await terminal.process.send({ id: 'm1', text: 'Make it.' })
    await shows({ engine: 'codex', inbox: { reason: 'permission', text: expect.stringContaining('touch made') } })
    expect(sandbox.model.calls[0]?.system).toContain('[[BIDE_FINAL]]')
    await terminal.process.answer((await terminal.next('request.opened')).request, { allowed: true })
    await terminal.next('turn.ended')
    await shows({ inbox: { reason: 'question', text: 'Database\n- SQLite' }, lastReplySeq: expect.any(Number) })
    expect(existsSync(join(cwd, 'made'))).toBe(true)
    await terminal.process.send({ id: 'm2', text: 'SQLite.' })
    // Its Stop has no text, so the question comes from its transcript.
    await shows({ inbox: { reason: 'question', text: 'Shall I drop the old one?' } })
    await terminal.next('turn.ended')
    await terminal.process.send({ id: 'm3', text: 'Yes.' })
    await shows({ inbox: { reason: 'finished', text: 'All done.' } })

    const own = await bide.create({ engine: 'codex', prompt: 'Hello.', cwd, env })
    await expect.poll(() => bide.get({ session: own.id }), PATIENCE).toMatchObject({ status: 'surfaced' })
    expect((await all()).map(({ control }) => control)).toEqual(['bide', 'attached'])
    await bide.stop({ session: own.id })
  })
})

describe('with hooks sent by hand', () => {
  const send = ({ data, cwd }: EngineSandbox, pid: number, hook: object, engine = 'claude') =>
    askLocalSocket({ dataDir: data, name: 'hooks' }, { engine, pid, hook: { session_id: 'c1', cwd, ...hook } })

  test('a session is the same one after a restart, is instructed once, and surfaces when its agent is killed in mid-turn', async () => {
    const sandbox = engineSandbox()
    const agent = spawn('sleep', ['600'])
    onTestFinished(() => void agent.kill())
    const clock = new ManualClock()
    const first = await watch(sandbox, clock)
    const prompt = { hook_event_name: 'UserPromptSubmit', prompt: 'Go.' }
    expect(await send(sandbox, agent.pid!, prompt)).toContain('[[BIDE_FINAL]]')
    await first.bide.close()

    const { shows } = await watch(sandbox, clock)
    expect(await send(sandbox, agent.pid!, prompt)).toBeUndefined()
    await shows({ status: 'running', enginePid: agent.pid })
    agent.kill('SIGKILL')
    await once(agent, 'close')
    await clock.advance(30_000)
    await shows({ inbox: { reason: 'error', text: expect.stringContaining('middle of a turn') }, enginePid: null })
  })

  test('the user is called when the job of a held Codex ends, since nothing else would wake it', async () => {
    const sandbox = engineSandbox()
    const { shows, notified } = await watch(sandbox)
    const agent = spawn('sh', [
      '-c',
      'read go; CODEX_THREAD_ID=c1 CODEX_TOOL_CALL_ID=t1 sleep 600 & echo $!; read go; kill $!; wait; read go',
    ])
    onTestFinished(() => void agent.stdin.end())
    const tell = (hook: object) => send(sandbox, agent.pid!, hook, 'codex')
    await tell({ hook_event_name: 'UserPromptSubmit', prompt: 'Build.' })
    await tell({
      hook_event_name: 'PreToolUse',
      tool_name: 'Bash',
      tool_use_id: 't1',
      tool_input: { command: 'sleep 600' },
    })
    await shows({ rowCount: 2 })
    agent.stdin.write('\n')
    const [pid] = await once(agent.stdout, 'data')
    await expect
      .poll(() => execFileSync('ps', ['-o', 'args=', '-p', String(Number(pid))]).toString(), PATIENCE)
      .toMatch(/^sleep/)
    await tell({ hook_event_name: 'Stop', last_assistant_message: 'Started it.' })
    await shows({ hold: { kind: 'background' }, cards: [] })
    agent.stdin.write('\n')
    await shows({ jobs: [], cards: [{ text: expect.stringContaining('Tell it to go on') }] })
    await expect.poll(() => notified, PATIENCE).toMatchObject([{ about: 'session_update' }])
    await tell({ hook_event_name: 'UserPromptSubmit', prompt: 'Go on.' })
    await shows({ cards: [] })
  })

  test("a permission's hook that comes after its call has ended raises nothing, but the same command can ask again", async () => {
    const sandbox = engineSandbox()
    const { shows } = await watch(sandbox)
    const tell = (hook_event_name: string, tool_use_id?: string) =>
      send(sandbox, process.pid, { hook_event_name, tool_use_id, tool_name: 'Bash', tool_input: { command: 'make' } })
    await tell('PreToolUse', 't1')
    await tell('PostToolUse', 't1')
    await tell('PermissionRequest')
    await shows({ status: 'running', requests: [] })
    await tell('PreToolUse', 't2')
    await tell('PermissionRequest')
    await shows({ requests: [{ text: 'Bash: make' }] })
  })

  /** A Claude Code in mid-turn, with its own files as its terminal UI writes them. */
  async function inTerminal(engine = 'claude') {
    const sandbox = engineSandbox()
    const clock = new ManualClock()
    const watched = await watch(sandbox, clock)
    for (const folder of ['sessions', 'projects/p']) mkdirSync(join(sandbox.home, folder), { recursive: true })
    const transcript_path = join(sandbox.home, 'projects/p/c1.jsonl')
    const tell = async (hook_event_name: string, more = {}) => {
      await send(sandbox, process.pid, { hook_event_name, transcript_path, ...more }, engine)
      await watched.all()
    }
    const note = (entry: object) =>
      appendFileSync(transcript_path, `${JSON.stringify({ timestamp: new Date(clock.now()), ...entry })}\n`)
    const save = (role: string, text: string) => {
      const message = { role, content: [{ type: 'text', text }] }
      note(engine === 'claude' ? { message } : { type: 'response_item', payload: message })
    }
    /** Changes the screen, and leaves it so for as long as any hook is given to come. */
    const screen = async (status: string, waitingFor?: string) => {
      const own = { sessionId: 'c1', kind: 'interactive', entrypoint: 'cli', statusUpdatedAt: clock.now() + 1 }
      writeFileSync(join(sandbox.home, `sessions/${process.pid}.json`), JSON.stringify({ ...own, status, waitingFor }))
      for (let look = 0; look < 4; look++) await clock.advance(2000).then(watched.all)
    }
    save('assistant', 'An answer of an earlier turn?')
    await clock.advance(1)
    await tell('UserPromptSubmit', { prompt: 'Go.' })
    return { ...watched, sandbox, tell, note, save, screen }
  }

  const make = { tool_name: 'Bash', tool_use_id: 't1', tool_input: { command: 'make' } }

  test('a permission leaves the inbox once it is answered in the terminal, and Esc ends the turn', async () => {
    const { shows, tell, save, screen } = await inTerminal()
    await screen('busy')
    await tell('PreToolUse', make)
    await tell('PermissionRequest', make)
    await screen('waiting', 'permission prompt')
    await screen('waiting', 'dialog open')
    await shows({ requests: [{ text: 'Bash: make' }] })
    await screen('busy')
    await shows({ status: 'running', inbox: null })
    save('assistant', 'Let me build it.')
    save('user', '[Request interrupted by user for tool use]')
    await screen('idle')
    await shows({ status: 'resting', inbox: null })
  })

  test('a request or a reply whose hook never came is read from the screen, and a menu is no request', async () => {
    const { shows, tell, save, screen } = await inTerminal()
    await screen('waiting', 'dialog open')
    await shows({ status: 'running', requests: [] })
    await screen('waiting', 'sandbox request')
    await shows({ inbox: { reason: 'question', text: expect.stringContaining('sandbox request') } })
    await tell('PermissionRequest', make)
    await shows({ requests: [{ text: 'Bash: make' }] })
    save('assistant', 'Which branch should I use?')
    await screen('shell')
    await shows({ requests: [], inbox: { reason: 'question', text: 'Which branch should I use?' } })
  })

  test('a Stop with no text is judged by the last words of its own turn', async () => {
    const { shows, tell, save } = await inTerminal()
    await tell('Stop')
    await shows({ inbox: { reason: 'finished' } })
    await tell('UserPromptSubmit', { prompt: 'Clean up.' })
    save('assistant', 'Should I drop the table?')
    save('assistant', '')
    await tell('Stop')
    await shows({ inbox: { reason: 'question', text: 'Should I drop the table?' } })
  })

  test.each([
    ['Should I drop the table?', { inbox: { reason: 'question', text: 'Should I drop the table?' } }],
    [KEEP_ALIVE, { hold: { kind: 'keep_alive' }, inbox: null }],
  ])('a Stop hook that sends the agent back to work does not hide "%s"', async (reply, view) => {
    const { shows, tell } = await inTerminal()
    await tell('Stop', { last_assistant_message: reply })
    await tell('PreToolUse', make)
    await tell('PostToolUse', make)
    await tell('Stop', { last_assistant_message: 'Committed.', stop_hook_active: true })
    await shows(view)
  })

  test.each([
    { isSidechain: false, attachment: { type: 'hook_stopped_continuation', message: 'It is frozen.' } },
    { promptSubmitEnding: { ending: { kind: 'blocked_by_hook', reason: 'It is frozen.' } } },
  ])('a turn that a hook has stopped is an error with its reason (%#)', async (entry) => {
    const { shows, note, save, screen } = await inTerminal()
    if (entry.attachment) save('assistant', 'I will run the migration now.')
    note(entry)
    await screen('idle')
    await shows({ inbox: { reason: 'error', text: expect.stringContaining('It is frozen') } })
  })

  test("Codex's plan is a question also when its Stop leaves it out", async () => {
    const { shows, tell, save } = await inTerminal('codex')
    save('assistant', 'Here it is.\n<proposed_plan>\nSplit the table.\n</proposed_plan>')
    await tell('Stop', { last_assistant_message: 'Here it is.' })
    await shows({ inbox: { reason: 'question', detail: 'plan' } })
  })

  test.each(['the agent', 'the user'])("Codex's goal holds its session, until %s ends that", async (who) => {
    const { shows, tell, sandbox } = await inTerminal('codex')
    const { data, cwd } = sandbox
    const use = (tool_name: string, status: string) => {
      const tool_response = { goal: { objective: 'Fix all tests', status } }
      const hook = { hook_event_name: 'PostToolUse', session_id: 'c1', cwd, tool_name, tool_response }
      return runBide(sandbox, ['hook', 'codex', '--data', data], JSON.stringify(hook))
    }
    await use('create_goal', 'active')
    await tell('Stop', { last_assistant_message: 'Fixed 3 of the 10 failing tests.' })
    await shows({ status: 'held', inbox: null })
    if (who === 'the user') await tell('UserPromptSubmit', { prompt: 'Enough.' })
    else await tell('PreToolUse', { tool_name: 'update_goal' }).then(() => use('update_goal', 'complete'))
    await tell('Stop', { last_assistant_message: 'That is all.' })
    await shows({ inbox: { reason: 'finished' }, cards: [] })
  })

  test('a wait that times out can be kept, and is offered no check-in', async () => {
    const sandbox = engineSandbox()
    const clock = new ManualClock()
    const { bide, shows, all } = await watch(sandbox, clock)
    await send(sandbox, process.pid, { hook_event_name: 'Stop', last_assistant_message: KEEP_ALIVE })
    await shows({ status: 'held' })
    await clock.sleep(31 * 60_000)
    await shows({ inbox: { reason: 'wait_timeout' } })
    const { id, choices = [] } = (await all())[0]!
    expect(choices.map(({ action }) => action).filter((action) => /keepWaiting|checkIn/.test(action))).toEqual([
      'keepWaiting',
    ])
    expect(await bide.keepWaiting({ session: id })).toMatchObject({ status: 'held', hold: { kind: 'extended' } })
  })

  test('an agent that is killed while it is held surfaces', async () => {
    const sandbox = engineSandbox()
    const agent = spawn('sleep', ['600'])
    onTestFinished(() => void agent.kill())
    const clock = new ManualClock()
    const { shows } = await watch(sandbox, clock)
    await send(sandbox, agent.pid!, { hook_event_name: 'Stop', last_assistant_message: KEEP_ALIVE })
    await shows({ status: 'held' })
    agent.kill('SIGKILL')
    await once(agent, 'close')
    await clock.advance(30_000)
    await shows({ inbox: { reason: 'error', text: expect.stringContaining('middle of a wait') } })
  })

  test("the agent's own wake-up is no typing, and a hook of the wrong shape makes no session", async () => {
    const sandbox = engineSandbox()
    const { shows, all } = await watch(sandbox)
    await expect(send(sandbox, process.pid, { session_id: 7 })).rejects.toMatchObject({ code: 'refused' })
    expect(await all()).toEqual([])
    const crons = [{ id: 'k', schedule: '*/5 * * * *', prompt: 'Check CI.' }]
    await send(sandbox, process.pid, {
      hook_event_name: 'Stop',
      last_assistant_message: 'Which branch?',
      session_crons: crons,
    })
    await send(sandbox, process.pid, { hook_event_name: 'UserPromptSubmit', prompt: 'Check CI.' })
    await send(sandbox, process.pid, {
      hook_event_name: 'UserPromptSubmit',
      prompt: '<channel source="ci">Red.</channel>',
    })
    await shows({ status: 'running', inbox: { reason: 'question' } })
    await send(sandbox, process.pid, { hook_event_name: 'UserPromptSubmit', prompt: 'main' })
    await shows({ inbox: null })
  })
})
