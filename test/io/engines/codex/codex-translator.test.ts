import { expect, test } from 'vitest'
import type { EngineEvent, EngineLaunch } from '../../../../src/actors/contract/engine.js'
import { appServerArgs } from '../../../../src/io/engines/codex/codex-engine.js'
import { initialState } from '../../../../src/io/engines/codex/codex-state.js'
import { codexTranslator } from '../../../../src/io/engines/codex/codex-translator.js'

const launch: EngineLaunch = { sessionId: 's1', cwd: '/', env: {}, args: [], instructions: '', folder: '/' }

/** For lines that the real CLI cannot be made to write. */
function read(message: Record<string, unknown>) {
  const events: EngineEvent[] = []
  const written: object[] = []
  const wire = {
    launch,
    runId: 'r',
    now: 0,
    emit: events.push.bind(events),
    write: written.push.bind(written),
    abort() {},
  }
  const known = codexTranslator.read({ ...initialState(), threadId: 't' }, message, wire)
  return { known, events, written }
}

test.each(['item/new/requestApproval', 'item/tool/requestUserInput', 'constructor'])(
  'a request %s that cannot be read is refused and shown, so that nothing waits on it',
  (method) => {
    expect(read({ id: 7, method, params: {} })).toMatchObject({
      known: false,
      written: [{ id: 7, error: {} }],
      events: [{ type: 'notice', card: true }],
    })
  },
)

test('an unknown notification is left to be kept', () => {
  expect(read({ method: 'brand/new' })).toEqual({ known: false, events: [], written: [] })
})

test('a message that Codex refuses fails the turn with its words', () => {
  const { events } = read({ id: 'turn/start#4', error: { message: 'Input is too long.' } })
  expect(events).toEqual([
    { type: 'failed', failure: { kind: 'other', message: 'Codex refused the message: Input is too long.' } },
  ])
})

test("the terminal UI's flags become settings, and the rest is passed on", () => {
  expect(appServerArgs(['-s', 'read-only', '--model=a=b', '-c', 'x=1', '-a'])).toEqual([
    '-c',
    'sandbox_mode="read-only"',
    '-c',
    'model="a=b"',
    '-c',
    'x=1',
    '-a',
  ])
})

test('a turn that ends in an unknown way is an error with that name', () => {
  const { events } = read({ method: 'turn/completed', params: { threadId: 't', turn: { id: '1', status: 'shelved' } } })
  expect(events).toMatchObject([{ type: 'failed', failure: { message: expect.stringContaining('"shelved"') } }])
})

test('a failed turn ends also when its error has a new shape', () => {
  const turn = { id: '1', status: 'failed', error: 'No.', items: null }
  expect(read({ method: 'turn/completed', params: { threadId: 't', turn } }).events).toMatchObject([{ type: 'failed' }])
})

test.each([
  [{ command: '/bin/bash -lc ls', cwd: '/' }, 'ls'],
  [{ command: 'tools/bash -lc ls', cwd: '/elsewhere' }, 'tools/bash -lc ls\nIn the folder /elsewhere'],
])('the approval of %j shows all that will run', (asked, text) => {
  const params = { threadId: 't', itemId: 'i', ...asked }
  const { events } = read({ id: 7, method: 'item/commandExecution/requestApproval', params })
  expect(events).toMatchObject([{ request: { text } }])
})
