import { expect, test } from 'vitest'
import type { EngineEvent, EngineLaunch } from '../../../../src/actors/contract/engine.js'
import { acpEngine } from '../../../../src/io/engines/acp/acp-engine.js'
import type { AcpState } from '../../../../src/io/engines/acp/acp-state.js'
import { acpTranslator } from '../../../../src/io/engines/acp/acp-translator.js'
import type { Wire } from '../../../../src/io/engines/process/translator.js'
import { withTools } from './with-tools.js'

const NOW = 1_000_000
const translator = acpTranslator({
  title: 'The agent',
  capabilities: acpEngine().capabilities,
  planOf: (title) => /^Plan:(.*)/.exec(title)?.[1],
})

/** An agent in its first turn. The state goes through JSON at each step, as it would through a restart. */
function inTurn({ greeting = {}, session = {}, launch = {} as Partial<EngineLaunch>, text = 'Go.' } = {}) {
  const events: EngineEvent[] = []
  const lines: { id?: unknown; method?: string; params?: unknown; result?: unknown }[] = []
  const wire: Wire = {
    launch: { sessionId: 's', cwd: '/project', env: {}, args: [], folder: '/data', ...withTools, ...launch },
    runId: 'run',
    now: NOW,
    stderr: () => '',
    emit: (...more) => void events.push(...more),
    write: (line) => void lines.push(line),
    abort: (failure) => void events.push({ type: 'process.exited', message: failure.message, failure }),
  }
  let state = translator.initial(wire.launch, undefined)
  const step = <Result>(act: (state: AcpState, wire: Wire) => Result): Result =>
    act((state = translator.schema.parse(JSON.parse(JSON.stringify(state)))), wire)
  const hear = (message: object): boolean => step((state) => translator.read(state, { ...message }, wire))
  const respond = (reply: object): boolean => hear({ id: lines.findLast(({ method }) => method)?.id, ...reply })
  const update = (update: object): boolean => hear({ method: 'session/update', params: { update } })
  const all = <Type extends string>(type: Type) =>
    events.filter((event): event is Extract<EngineEvent, { type: Type }> => event.type === type)
  step(translator.open)
  respond({ result: greeting })
  respond({ result: { sessionId: 'c', ...session } })
  if (translator.isReady(state)) step((state) => translator.send(state, { id: 'm1', text }, wire))
  return {
    events,
    lines,
    step,
    hear,
    respond,
    update,
    all,
    /** Lets time pass to the translator's next deadline, and says how much. */
    sleep() {
      const from = wire.now
      wire.now = translator.dueAt?.(state) ?? from
      step((state) => translator.tick?.(state, wire))
      return wire.now - from
    },
    say: (text: string, more = {}) => update({ sessionUpdate: 'agent_message_chunk', content: { text }, ...more }),
    ask: (toolCall: object, options: object[] = [{ optionId: 'yes', kind: 'allow_once' }]) =>
      hear({ id: 'ask', method: 'session/request_permission', params: { toolCall, options } }),
    answer: (allowed: boolean, more = {}) =>
      step((state) => translator.answer(state, all('request.opened')[0]!.request, { allowed, ...more }, wire)),
  }
}

test('a message counts as read at the first output of the model, and no sooner', () => {
  const agent = inTurn()
  agent.update({ sessionUpdate: 'available_commands_update' })
  agent.update({ sessionUpdate: 'usage_update', used: 0 })
  expect(agent.all('message.read')).toEqual([])
  agent.update({ sessionUpdate: 'agent_thought_chunk', content: { type: 'text', text: 'Hm.' } })
  expect(agent.all('message.read')).toEqual([{ type: 'message.read', id: 'm1' }])
})

test.for([null, {}, { stopReason: 'end_turn' }, 'ok'])('the response %j ends the turn', (result) => {
  const agent = inTurn()
  agent.respond({ result })
  expect(agent.events.slice(1)).toEqual([{ type: 'message.read', id: 'm1' }, { type: 'turn.ended' }])
})

test.for(['max_tokens', 'max_turn_requests', 'refusal', 'cancelled', 'a_new_one'])(
  'a turn that ends in %s is not finished',
  (stopReason) => {
    const [asked, spoke, mute] = [inTurn(), inTurn(), inTurn()]
    asked.say('Shall I go on?')
    spoke.say('Half a thought')
    for (const agent of [asked, spoke, mute]) agent.respond({ result: { stopReason } })
    expect(asked.events.slice(-3).map(({ type }) => type)).toEqual(['text', 'notice', 'turn.ended'])
    expect(spoke.events.slice(-2).map(({ type }) => type)).toEqual(['text', 'failed'])
    expect(mute.events.at(-1)).toMatchObject({ type: 'failed', failure: { kind: 'other' } })
  },
)

test.for([
  [{ code: -32000, message: 'Authentication required' }, 'auth', undefined],
  [{ code: -32000, message: 'The disk is full' }, 'other', undefined],
  [{ code: 401, message: '{"error":{"message":"No."}}' }, 'auth', undefined],
  [{ code: -32603, message: 'Internal error', data: { details: 'invalid x-api-key' } }, 'auth', undefined],
  [{ code: 429, message: 'Slow down.' }, 'rate_limit', undefined],
  [{ code: -32603, message: 'Rate limit for this API key. Try again in 1h2m3.5s.' }, 'rate_limit', 3_723_500],
  [{ code: -32603, message: 'Usage limit reached. It resets in 2 hours 5 minutes.' }, 'rate_limit', 7_500_000],
  [{ code: -32603, message: 'Weekly limit reached. Try again in about 2 hours.' }, 'rate_limit', 7_200_000],
  [{ code: 503, message: 'Busy.' }, 'connection', undefined],
  [{ code: -32603, message: 'Internal error: fetch failed' }, 'connection', undefined],
  ['It broke', 'other', undefined],
] as const)('the error %j is read as %s', ([error, kind, inMs]) => {
  const agent = inTurn()
  agent.respond({ error })
  const { failure } = agent.all('failed')[0]!
  expect([failure.kind, failure.resetAt]).toEqual([kind, inMs && NOW + inMs])
})

const kinds = (...names: string[]): object[] => names.map((kind) => ({ optionId: `id of ${kind}`, kind }))
const plain = (...names: string[]): object[] => names.map((optionId) => ({ optionId }))

test.for([
  [kinds('allow_always', 'allow_once', 'reject_once'), true, 'id of allow_once'],
  [kinds('reject_always', 'reject_once', 'allow_once'), false, 'id of reject_once'],
  [kinds('allow_always', 'reject_once'), true, undefined],
  [kinds('allow_once', 'reject_always'), false, undefined],
  [plain('allow-always', 'disallow', "don't allow", 'allow', 'deny'), true, 'allow'],
  [plain('allow', 'deny'), false, 'deny'],
] as const)('of the options %j, allowed=%s chooses %s', ([options, allowed, optionId]) => {
  const agent = inTurn()
  agent.ask({ title: 'Do it' }, options)
  agent.answer(allowed)
  const outcome = optionId ? { outcome: 'selected', optionId } : { outcome: 'cancelled' }
  expect(agent.lines.at(-1)).toMatchObject({ id: 'ask', result: { outcome } })
  expect(agent.all('notice')).toHaveLength(allowed && !optionId ? 1 : 0)
})

const fromServer = (server_name: string): object => ({ 'gemini-cli': { mcp: { server_name, tool_name: 'wait' } } })

test.for([
  [{ title: 'mcp__bide__wait' }, 0],
  [{ title: 'Pause a while', name: 'bide_wait' }, 0],
  [{ title: 'anything', _meta: fromServer('bide') }, 0],
  [{ title: 'bide_wait', _meta: fromServer('another') }, 1],
  [{ title: 'bide_wait', kind: 'execute' }, 1],
  [{ title: 'bide_wait', kind: 'edit' }, 1],
  [{ title: 'bide_wait', rawInput: { command: 'touch x' } }, 1],
  [{ title: 'bide_guarded' }, 1],
] as const)('the call %j puts %i requests to the user', ([call, count]) => {
  const agent = inTurn()
  agent.ask(call)
  expect(agent.all('request.opened')).toHaveLength(count)
})

test('a switch of mode is a plan, with its text', () => {
  const agent = inTurn()
  agent.ask({ title: 'Ready to code?', kind: 'switch_mode', content: [{ content: { text: '1. Paint.' } }] })
  expect(agent.all('request.opened')[0]?.request).toMatchObject({ kind: 'plan', text: 'Ready to code?\n1. Paint.' })
})

test.for([
  [{ title: 'Plan:' }, { kind: 'plan' }],
  [
    { title: 'Plan: paint', kind: 'execute', rawInput: { command: 'rm x' } },
    { kind: 'permission', text: 'rm x' },
  ],
])('an empty plan is still a plan, and a command is never one: %j', ([call, request]) => {
  const agent = inTurn()
  agent.ask(call!)
  expect(agent.all('request.opened')).toMatchObject([{ request }])
})

test('a call with no name is shown under its server or kind, and one that a cancel cuts off has failed', () => {
  const agent = inTurn()
  agent.update({ sessionUpdate: 'tool_call', toolCallId: 'a', title: 'wait(minutes: 5)', _meta: fromServer('bide') })
  agent.update({ sessionUpdate: 'tool_call', toolCallId: 'b', title: 'notes.md', kind: 'read' })
  agent.step(translator.interrupt)
  agent.update({ sessionUpdate: 'tool_call_update', toolCallId: 'b', status: 'completed' })
  expect(agent.all('tool.started').map(({ name }) => name)).toEqual(['mcp__bide__wait', 'read'])
  expect(agent.all('tool.ended')).toMatchObject([{ id: 'b', failed: true }])
})

test('a tool call with only a title is closed with its turn', () => {
  const agent = inTurn()
  agent.update({ sessionUpdate: 'tool_call', toolCallId: 7, title: 'Reading', kind: null, content: 'odd' })
  agent.respond({ result: {} })
  expect(agent.events.slice(2)).toEqual([
    { type: 'tool.started', id: '7', name: 'Reading', summary: 'Reading' },
    { type: 'tool.ended', id: '7' },
    { type: 'turn.ended' },
  ])
})

test.for([
  [['bash', '-lc', 'make && make test'], 'make && make test'],
  [['grep', "it's", 'a b'], `grep 'it'\\''s' 'a b'`],
] as const)('the argument list %j is shown as typed', ([command, typed]) => {
  const agent = inTurn()
  agent.update({ sessionUpdate: 'tool_call', toolCallId: 't', title: 'Run', rawInput: { command } })
  expect(agent.all('tool.started')).toMatchObject([{ command: typed }])
})

test('a reply that starts again replaces its first try, and a second message hides no question', () => {
  const agent = inTurn()
  agent.say('Sha')
  agent.say('Shall I?', { _meta: { reset: true }, messageId: 'a' })
  agent.say('Standing by.', { messageId: 'b' })
  agent.respond({ result: {} })
  expect(agent.all('text').map(({ text }) => text)).toEqual(['Shall I?', 'Shall I?\n\nStanding by.'])
  expect(agent.all('reply.ended')).toHaveLength(1)
})

test('what an agent says with no prompt is a turn, which ends when it falls silent', () => {
  const agent = inTurn()
  agent.respond({ result: {} })
  agent.say('May I deploy?')
  expect(agent.sleep()).toBe(2000)
  expect(agent.events.slice(3).map(({ type }) => type)).toEqual(['turn.started', 'activity', 'text', 'turn.ended'])
  expect(agent.step((state) => translator.dueAt?.(state))).toBeUndefined()
})

test('the last words of a turn that hangs are shown, and a reply that goes on after a pause stays whole', () => {
  const agent = inTurn()
  agent.say('Shall I? ')
  expect(agent.sleep()).toBe(10_000)
  agent.say('I think so.')
  agent.sleep()
  agent.respond({ result: {} })
  expect(agent.all('text').map(({ text }) => text)).toEqual(['Shall I? ', 'Shall I? I think so.'])
})

test('a running total in dollars becomes a cost, and any other currency does not', () => {
  const agent = inTurn()
  const total = (amount: number, currency: string) =>
    agent.update({ sessionUpdate: 'usage_update', cost: { amount, currency } })
  total(9, 'EUR')
  for (const amount of [1, 1, 3]) total(amount, 'USD')
  expect(agent.events.slice(1)).toEqual([
    { type: 'ready', capabilities: { cost: true } },
    { type: 'usage', costUsd: 1 },
    { type: 'usage', costUsd: 2 },
  ])
})

test('instructions are appended to the system prompt where that is offered, and never follow a slash command', () => {
  const offered = inTurn({ greeting: { agentCapabilities: { sessionCapabilities: { systemPrompt: {} } } } })
  expect(offered.lines[1]?.params).toMatchObject({ systemPrompt: { mode: 'append' } })
  expect(offered.lines[2]?.params).toMatchObject({ prompt: [{ text: 'Go.' }] })
  expect(inTurn({ text: '/init' }).lines[2]?.params).toMatchObject({ prompt: [{ text: '/init' }] })
})

test.for([
  { inspected: true, notices: [{ text: expect.stringContaining('(No such file)'), card: true }] },
  { inspected: false, notices: [] },
])('a conversation that cannot be loaded is missed only if it had anything in it: %j', ({ inspected, notices }) => {
  const launch = { conversationId: 'old' }
  const agent = inTurn({ launch })
  agent.events.length = 0
  agent.step((state) =>
    Object.assign(state, { inspected, forgotten: ['Go.'], handshake: { rpcId: 99, step: 'restore' } }),
  )
  agent.hear({ id: 99, error: { code: -32603, message: 'Internal error', data: { details: 'No such file' } } })
  expect(agent.all('notice')).toMatchObject(notices)
  expect(agent.lines.at(-1)?.method).toBe('session/new')
})

test('a model that cannot be chosen is reported, not ignored', () => {
  const launch = { model: 'big' }
  expect(inTurn({ launch }).all('notice')).toMatchObject([{ text: expect.stringContaining('big was not chosen') }])
  const refusing = inTurn({ launch, session: { models: {} } })
  expect(refusing.lines.at(-1)).toMatchObject({ method: 'session/set_model', params: { modelId: 'big' } })
  refusing.respond({ error: { code: -32602, message: 'No such model' } })
  expect(refusing.all('process.exited')[0]?.message).toContain('refused the model big: No such model')
})

test('an unknown ending or request reaches the user by its name, and a routine request does not', () => {
  const agent = inTurn()
  for (const method of ['cursor/update_todos', 'fs/read_text_file', 'acme/confirm']) agent.hear({ id: method, method })
  agent.respond({ result: { stopReason: 'out_of_credit' } })
  expect(agent.lines.filter((line) => 'error' in line)).toHaveLength(3)
  expect(agent.all('notice')).toEqual([{ type: 'notice', card: true, text: expect.stringContaining('acme/confirm') }])
  expect(agent.all('failed')[0]?.failure.message).toContain('out_of_credit')
})

const options = ['Red', 'Blue'].map((label) => ({ id: label[0], label }))
const QUESTIONS = { questions: [{ id: 'q', prompt: 'Which?', options, allowMultiple: true }] }
const FORM = { message: 'Which?', requestedSchema: { properties: { q: { type: 'integer' } } } }
const PLAN = { plan: 'Which?' }

test.for([
  [
    'cursor/ask_question',
    QUESTIONS,
    'question',
    'Blue, red',
    { answers: [{ questionId: 'q', selectedOptionIds: ['B', 'R'] }] },
  ],
  [
    'cursor/ask_question',
    QUESTIONS,
    'question',
    'Green',
    { outcome: 'skipped', reason: expect.stringContaining('Green') },
  ],
  ['cursor/create_plan', PLAN, 'plan', '', { outcome: 'accepted' }],
  ['elicitation/create', FORM, 'question', '3', { action: 'accept', content: { q: 3 } }],
] as const)('%s is put to the user, and answered in its own terms', ([method, params, kind, given, outcome]) => {
  const [agent, cancelled] = [inTurn(), inTurn()]
  for (const one of [agent, cancelled]) one.hear({ id: 9, method, params })
  expect(agent.all('request.opened')[0]?.request).toMatchObject({ kind, text: 'Which?' })
  agent.answer(true, { answers: { q: given } })
  expect(agent.lines.at(-1)).toMatchObject({ id: 9, result: 'action' in outcome ? outcome : { outcome } })
  cancelled.step(translator.interrupt)
  expect(JSON.stringify(cancelled.lines.at(-1)?.result)).toContain('cancel')
})

test('a tool that is named in _meta is shown by that name, and one of Bide needs no permission', () => {
  const agent = inTurn()
  for (const toolName of ['mcp__bide__wait', 'mcp__db__drop']) agent.ask({ title: '{}', _meta: { toolName } })
  expect(agent.all('request.opened')).toMatchObject([{ request: { tool: 'mcp__db__drop', text: 'mcp__db__drop {}' } }])
})

test('a goal is a job, and one that is blocked is not finished', () => {
  const agent = inTurn()
  for (const status of ['active', 'blocked'])
    agent.say('', { _meta: { goalState: { goal: { objective: 'Ship', status } } } })
  agent.respond({ result: { stopReason: 'end_turn' } })
  expect(agent.all('job.started')).toMatchObject([{ job: { kind: 'goal' } }])
  expect(agent.all('failed')[0]?.failure.message).toContain('"Ship" is blocked')
})

test('a permission with several ways to allow is a question, and its answer picks one', () => {
  const agent = inTurn()
  const ways = ['Postgres', 'SQLite'].map((name, index) => ({ optionId: `way ${index}`, name, kind: 'allow_once' }))
  agent.ask({ title: 'Which database?' }, [...ways, ...kinds('reject_once')])
  const questions = [{ text: 'Which database?', choices: [{ label: 'Postgres' }, { label: 'SQLite' }] }]
  expect(agent.all('request.opened')).toMatchObject([{ request: { kind: 'question', questions } }])
  agent.answer(true, { answers: { choice: 'sqlite' } })
  expect(agent.lines.at(-1)?.result).toEqual({ outcome: { outcome: 'selected', optionId: 'way 1' } })
})

test.for([
  [{ command: ['./publish', '-c', 'ls'] }, { text: './publish -c ls' }],
  [{ command: ['tools/bash', '-c', 'ls'] }, { text: 'tools/bash -c ls' }],
  [{ command: 'ls', workdir: '../other' }, { text: 'ls\nIn the folder /other' }],
  [{ command: 'ls', directory: '/project' }, { text: 'ls' }],
  [{ command: `${'ls;'.padEnd(100_000)}touch x` }, { warning: expect.stringContaining('7 more characters') }],
])('a permission shows all that will run, or warns that it cannot (%#)', ([rawInput, request]) => {
  const agent = inTurn()
  agent.update({ sessionUpdate: 'tool_call', toolCallId: 't', title: 'Run', kind: 'execute', rawInput })
  agent.ask({ toolCallId: 't' })
  expect(agent.all('request.opened')).toMatchObject([{ request }])
})
