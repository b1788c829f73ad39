import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, test } from 'vitest'
import type { EngineEvent } from '../../../../src/actors/contract/engine.js'
import type { DrivenEngine } from '../../../support/drive-engine.js'
import { inOrder, type Reply, type Script } from '../../../support/model-mock.js'
import { recording, replay, type Moment } from './recording.js'

// These tests replay recordings. Their stories, and the pauses in them, run only under BIDE_RECORD=1.

const outline = (events: EngineEvent[]) =>
  events.map(({ type }) => type).filter((type) => /^(turn|job|failed|unknown)/.test(type))
const turns = (count: number) => async (claude: DrivenEngine) => {
  for (let turn = 0; turn < count; turn++) await claude.next('turn.ended')
}
const slowly = (reply: Reply) => () => sleep(2000, reply)
const isResult = (moment: Moment) => 'read' in moment && moment.read.type === 'result'

describe('jobs', () => {
  test('a job outlives its turn, and its end begins the next', async () => {
    const build = { shell: 'sleep 2; exit 3', background: true }
    const script = inOrder([{ say: 'Starting.' }, build], { say: 'Waiting.' }, { say: 'It failed.' })
    const { events, all } = replay(
      await recording('job', { script, args: ['--allowedTools', 'Bash'], drive: turns(2) }),
    )
    expect(outline(events).join(' ')).toBe(
      'turn.started job.started job.started turn.ended job.ended turn.started turn.ended',
    )
    const toolCallId = all('tool.started')[0]?.id
    expect(all('job.started')[1]?.job).toMatchObject({ kind: 'command', command: build.shell, toolCallId })
    expect(all('job.ended')[0]?.how).toBe('exited with code 3')
    expect(all('text').map(({ text }) => text)).toEqual(['Starting.', 'Waiting.', 'It failed.'])
    expect(all('usage').map(({ tokens }) => tokens)).toEqual([2200, 1100])
  })

  const lateJobs = () => {
    const jobs = ['sleep 0.5', 'sleep 0.7'].map((shell) => ({ shell, background: true }))
    const script = inOrder(jobs, slowly({ say: 'Waiting.' }), { say: 'Done.' })
    return recording('jobs-end-during-answer', { script, drive: turns(2) })
  }

  test('jobs that end during the last answer are live at its end, and wake the agent for one turn', async () => {
    const { events, all } = replay(await lateJobs())
    expect(outline(events).slice(5).join(' ')).toBe('turn.ended job.ended job.ended turn.started turn.ended')
    expect(all('turn.ended').map(({ text }) => text)).toEqual(['Waiting.', 'Done.'])
  })

  test('if the CLI then does not wake, their ends are reported all the same', async () => {
    const moments = await lateJobs()
    const cut = moments.slice(0, moments.findIndex(isResult) + 1)
    expect(replay(cut).all('job.ended')).toHaveLength(0)
    expect(replay(cut, { thenWaitMs: 5000 }).all('job.ended')).toHaveLength(2)
  })

  test('a turn that the CLI begins and leaves empty still ends', async () => {
    const moments = await lateJobs()
    const cut = moments.slice(0, moments.indexOf(moments.filter(isResult)[1]!) + 1)
    expect(replay(cut).all('turn.ended')).toHaveLength(1)
    expect(replay(cut, { thenWaitMs: 5000 }).all('turn.ended')[1]).toEqual({ type: 'turn.ended', text: '' })
  })

  test('a slow command in the foreground is no job, and a job that ends meanwhile ends at once', async () => {
    const script = inOrder({ shell: 'sleep 0.5', background: true }, { shell: 'sleep 4' }, { say: 'Done.' })
    const { events } = replay(await recording('job-ends-in-turn', { script }))
    expect(outline(events).join(' ')).toBe('turn.started job.started job.started job.ended turn.ended')
  })

  test('a sub-agent is a job, and what it does after the turn begins no turn', async () => {
    const main = inOrder(
      { tool: 'Agent', input: { description: 'Look', prompt: 'SUBTASK', subagent_type: 'general-purpose' } },
      { say: 'Delegated.' },
      { say: 'It is back.' },
    )
    const sub = inOrder({ shell: 'sleep 2' }, { say: 'Found it.' })
    const script: Script = (call) => (call.tools.includes('AskUserQuestion') ? main(call) : sub(call))
    const { events, all } = replay(await recording('sub-agent', { script, drive: turns(2) }))
    expect(outline(events).slice(3).join(' ')).toBe('turn.ended job.ended turn.started turn.ended')
    expect(all('job.started')[1]?.job).toMatchObject({ kind: 'agent', description: 'Look', service: false })
    expect(all('tool.started')[1]).toMatchObject({ command: 'sleep 2', subAgent: true })
    expect(all('tool.ended').map(({ failed }) => failed)).toEqual([undefined, undefined])
    expect(all('text')).toContainEqual({ type: 'text', text: 'Found it.', subAgent: true })
  })

  test('a monitor is a job although it runs a watcher', async () => {
    const input = { command: 'tail -f /dev/null', description: 'Errors', timeout_ms: 60_000 }
    const script = inOrder({ tool: 'Monitor', input }, { say: 'Watching.' })
    const { all } = replay(await recording('monitor', { script, args: ['--allowedTools', 'Monitor,Bash'] }))
    expect(all('job.started').at(-1)?.job).toMatchObject({ kind: 'monitor', service: false })
  })

  test('a task of a new kind is a job until the list drops it', () => {
    const list = (tasks: object[]) => ({ now: 0, read: { type: 'system', subtype: 'background_tasks_changed', tasks } })
    expect(replay([list([{ task_id: 'x', task_type: 'quantum', description: 'Anneal' }]), list([])]).events).toEqual([
      { type: 'job.started', job: { id: 'x', kind: 'quantum', description: 'Anneal', service: false } },
      { type: 'job.ended', id: 'x', how: 'ended' },
    ])
  })
})

describe('wake-ups', () => {
  const wakes = () => {
    const script = inOrder(
      { tool: 'ScheduleWakeup', input: { delaySeconds: 3600, reason: 'CI', prompt: 'Look', noop: false } },
      { tool: 'CronCreate', input: { cron: '*/5 * * * *', prompt: 'Look' } },
      { tool: 'ScheduleWakeup', input: { stop: true } },
      { say: 'Later.' },
      ({ entries }) => ({
        tool: 'CronDelete',
        input: {
          id: /job (\w+)/.exec(
            entries
              .map(({ text }) => text)
              .filter((text) => text.startsWith('Scheduled'))
              .join(),
          )?.[1],
        },
      }),
      { say: 'Never.' },
    )
    const drive = async (claude: DrivenEngine) => {
      await claude.next('turn.ended')
      await claude.process.send({ id: 'm2', text: 'Stop that' })
      await claude.next('turn.ended')
    }
    return recording('wake-ups', { script, drive })
  }

  test('the earliest wake-up is reported, and null once the last is cancelled', async () => {
    const moments = await wakes()
    const minutes = replay(moments)
      .all('wake.scheduled')
      .map(({ at }) => at && (at - moments[0]!.now) / 60_000)
    expect(minutes[0]).toBeGreaterThan(58)
    expect(minutes[1]).toBeLessThan(10)
    expect(minutes.slice(2)).toEqual([minutes[1], null])
  })

  test('a recurring one that has fired moves on by its period at the end of its turn', async () => {
    const moments = await wakes()
    const index = moments.findIndex(isResult)
    const firstAt = replay(moments).all('wake.scheduled')[1]!.at!
    const { all } = replay([...moments.slice(0, index), { ...moments[index]!, now: firstAt + 20_000 }])
    expect(all('wake.scheduled').at(-1)?.at).toBe(firstAt + 5 * 60_000)
  })
})

describe('requests', () => {
  const requests = () => {
    const options = ['Red', 'Blue'].map((label) => ({ label, description: `Paint it ${label}` }))
    const script = inOrder(
      ({ news }) => ({
        tool: 'Write',
        input: { file_path: /\/\S+plans\/[\w-]+\.md/.exec(news)?.[0], content: '1. Paint' },
      }),
      { tool: 'ExitPlanMode' },
      {
        tool: 'AskUserQuestion',
        input: { questions: [{ question: 'Which colour?', header: 'Colour', multiSelect: false, options }] },
      },
      { tool: 'Write', input: { file_path: 'colour.txt', content: 'Blue' } },
      { shell: 'touch painted' },
    )
    const drive = async (claude: DrivenEngine) => {
      const answers = [
        { allowed: true },
        { allowed: true, answers: { 'Which colour?': 'Blue' } },
        { allowed: false, text: 'Not there.' },
      ]
      for (const answer of answers) await claude.process.answer((await claude.next('request.opened')).request, answer)
      await claude.next('request.opened')
      await claude.process.interrupt()
      await claude.next('turn.ended')
    }
    return recording('requests', { script, drive, args: ['--permission-mode', 'plan'] })
  }

  test('a plan, a question and a permission are told apart, each with what a person must read', async () => {
    expect(
      replay(await requests())
        .all('request.opened')
        .map(({ request }) => request),
    ).toMatchObject([
      { kind: 'plan', text: '1. Paint' },
      { kind: 'question', text: 'Which colour?', questions: [{ choices: [{ label: 'Red' }, { label: 'Blue' }] }] },
      {
        kind: 'permission',
        text: expect.stringMatching(/^Write \/sandbox\/project\/colour.txt\n--- \/dev\/null\n.*\n\+Blue\n/s),
      },
      { kind: 'permission', text: 'touch painted', tool: 'Bash' },
    ])
  })

  test('answers and denials reach the agent, and a repeat writes nothing', async () => {
    const moments = await requests()
    const { all, written } = replay(moments.flatMap((moment) => ('answer' in moment ? [moment, moment] : moment)))
    expect(written.filter(({ type }) => type === 'control_response')).toHaveLength(3)
    expect(all('tool.ended')[2]?.output).toContain('"Which colour?"="Blue"')
    expect(all('tool.ended')[3]).toMatchObject({ failed: true, output: expect.stringContaining('Not there.') })
  })

  test('a cancel closes the open request and ends the turn as interrupted', async () => {
    const { all, events } = replay(await requests())
    expect(all('request.closed')).toEqual([{ type: 'request.closed', id: all('request.opened')[3]?.request.id }])
    expect(events.at(-1)).toEqual({ type: 'turn.ended', interrupted: true })
  })

  test('a request of a new kind is refused, so that the turn goes on, and shown', () => {
    const { events, written } = replay([
      { now: 0, read: { type: 'control_request', request_id: 'r', request: { subtype: 'novel' } } },
    ])
    expect(written).toMatchObject([{ response: { subtype: 'error', request_id: 'r' } }])
    expect(events).toMatchObject([
      { type: 'notice', text: expect.stringContaining('novel'), card: true },
      { type: 'unknown' },
    ])
  })
})

describe('failures', () => {
  const failed = (claude: DrivenEngine) => claude.next('failed')
  const exited = (claude: DrivenEngine) => claude.next('process.exited')

  test('a rejected key ends the process at the second retry, not the tenth', async () => {
    const moments = await recording('rejected-key', { script: inOrder({ fail: 401 }), drive: exited })
    expect(moments.filter((moment) => 'read' in moment && moment.read.subtype === 'api_retry')).toHaveLength(2)
    expect(replay(moments).events.at(-1)).toMatchObject({
      failure: { kind: 'auth', message: expect.stringContaining('claude auth login') },
    })
  })

  test('no login is a failure, not a reply', async () => {
    const story = { script: inOrder({ say: 'Never.' }), env: { ANTHROPIC_API_KEY: '' }, drive: exited }
    const { all } = replay(await recording('no-login', story))
    expect(all('process.exited')[0]?.failure?.kind).toBe('auth')
    expect(all('text')).toEqual([])
  })

  test("a plan's limit has its reset", async () => {
    const resetAt = Date.UTC(2100, 0, 1)
    const headers = {
      'anthropic-ratelimit-unified-status': 'rejected',
      'anthropic-ratelimit-unified-reset': String(resetAt / 1000),
      'anthropic-ratelimit-unified-representative-claim': 'five_hour',
    }
    const env = { ANTHROPIC_API_KEY: '', CLAUDE_CODE_OAUTH_TOKEN: 'dummy' }
    const { all } = replay(
      await recording('rate-limit', { script: inOrder({ fail: 429, headers }), env, drive: failed }),
    )
    expect(all('failed')).toMatchObject([{ failure: { kind: 'rate_limit', resetAt } }])
  })

  test.each([
    ['lost-connection', { drop: true }, 'connection', 'ECONNRESET'],
    ['overloaded', { fail: 529 }, 'connection', '529'],
    ['bad-request', { fail: 400, message: 'Your credit is spent' }, 'other', 'Your credit is spent'],
  ] as const)('%s is told from the others, with its cause', async (name, reply, kind, cause) => {
    const story = { script: inOrder(reply), env: { CLAUDE_CODE_MAX_RETRIES: '1' }, drive: failed }
    const { events, all } = replay(await recording(name, story))
    expect(outline(events)).toEqual(['turn.started', 'failed'])
    expect(all('failed')[0]?.failure).toEqual({ kind, message: expect.stringContaining(cause) })
  })
})

test('a message gets its receipt once the CLI has saved it, even while the model is silent', async () => {
  const moments = await recording('answer', { script: inOrder({ say: 'Hello.' }) })
  const cut = moments.slice(0, moments.findIndex((moment) => 'read' in moment && moment.read.subtype === 'init') + 1)
  expect(replay(cut).all('message.read')).toEqual([])
  expect(replay(cut, { thenWaitMs: 1000 }).events.slice(-2)).toEqual([
    { type: 'ready', conversationId: expect.any(String) },
    { type: 'message.read', id: 'm1' },
  ])
})

test("with only a running total, a turn's cost is the difference, or the total if that has started again", () => {
  const handshake = { type: 'control_response', response: { subtype: 'success', request_id: 'bide-initialize' } }
  const results = [1, 3, 0.5].map((total_cost_usd) => ({ type: 'result', total_cost_usd }))
  const { all } = replay([handshake, ...results].map((read) => ({ now: 0, read })))
  expect(all('usage').map(({ costUsd }) => costUsd)).toEqual([1, 2, 0.5])
})

test.each([
  [{ terminal_reason: 'a_new_one' }, { message: expect.stringContaining('"a_new_one"') }],
  [{ subtype: 'a_new_kind' }, { message: expect.stringContaining('"a_new_kind"') }],
  [{ terminal_reason: 'max_turns' }, { message: expect.stringContaining('limit of steps') }],
  [{ stop_reason: 'max_tokens' }, { message: expect.stringContaining('"max_tokens"') }],
  [{ is_error: true, api_error_status: 429, result: 'It resets at 12pm (UTC).' }, { resetAt: 12 * 3_600_000 }],
])('a turn whose result has %j is not finished', (result, failure) => {
  const handshake = { type: 'control_response', response: { subtype: 'success', request_id: 'bide-initialize' } }
  const lines = [handshake, { type: 'system', subtype: 'init', session_id: 'c' }, { type: 'result', ...result }]
  expect(replay(lines.map((read) => ({ now: 0, read }))).events.at(-1)).toMatchObject({ type: 'failed', failure })
})

test("a hook's reason for asking shows with the command", () => {
  const why = { decision_reason_type: 'hook', decision_reason: 'This is production.' }
  const request = { subtype: 'can_use_tool', tool_name: 'Bash', input: { command: 'make' }, ...why }
  const { events } = replay([{ now: 0, read: { type: 'control_request', request_id: 'r', request } }])
  expect(events).toMatchObject([{ request: { kind: 'permission', text: 'make\n\nReason: This is production.' } }])
})
