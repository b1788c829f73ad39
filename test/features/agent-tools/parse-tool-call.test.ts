import { expect, test } from 'vitest'
import { parseToolCall } from '../../../src/features/agent-tools/parse-tool-call.js'

const reason = 'the build'

test.each([
  ['wait', { reason, seconds: 1.5 }, { durationMs: 1500, until: null }],
  ['wait', { reason, hours: 24 * 400 }, { durationMs: 400 * 86_400_000 }],
  ['wait', { reason, minutes: 2, hours: null, until: { port: 80, pid: null } }, { until: { port: 80 } }],
  ['countdown_start', { reason, command: 'ls' }, { delayMs: 10_000 }],
  ['schedule_wake', { everyMinutes: 5, prompt: 'Look.', cancel: false }, { everyMs: 300_000, prompt: 'Look.' }],
  ['request_setting_change', { reason, name: 'n', value: '45' }, { value: 45 }],
  ['request_setting_change', { reason, name: 'n', value: false }, { value: false }],
  ['request_setting_change', { reason, name: 'n', value: null }, { value: null }],
  ['request_setting_change', { reason, name: 'n', value: 'npm test' }, { value: 'npm test' }],
])('%s takes %j', (tool, args, call) => {
  expect(parseToolCall(tool, args)).toMatchObject({ tool, ...call })
})

test.each([
  ['wait', { seconds: 1 }, 'reason is missing'],
  ['wait', { reason: 'a\nb', seconds: 1 }, 'reason must be one line'],
  ['wait', { reason }, 'exactly one of seconds, minutes and hours'],
  ['wait', { reason, seconds: 1, minutes: 1 }, 'exactly one of seconds, minutes and hours'],
  ['wait', { reason, seconds: 0 }, 'seconds must be above 0'],
  ['wait', { reason, seconds: '5' }, 'seconds must be a number'],
  ['wait', { reason, hours: 1e308 }, 'give the real one'],
  [
    'wait',
    { reason, hours: 1, ms: 5 },
    'Leave out ms. The arguments of wait are reason, seconds, minutes, hours, until.',
  ],
  ['wait', { reason, seconds: 1, until: 'soon' }, 'until must be an object with exactly one of pid, file, port,'],
  ['wait', { reason, seconds: 1, until: { pid: 5, port: 80 } }, 'exactly one of pid, file, port,'],
  ['wait', { reason, seconds: 1, until: { port: 80, host: 'x' } }, 'exactly one of pid, file, port,'],
  ['wait', { reason, seconds: 1, until: { pid: -1 } }, 'until.pid must be from 1'],
  ['countdown_start', { reason, command: 'ls', seconds: 2 }, 'seconds must be from 3 to 600'],
  ['countdown_start', { reason, command: 'a\0b' }, 'command must be free of NUL'],
  ['send_message', { session: 'a', text: ' ' }, 'text must be more than blank'],
  ['schedule_wake', { prompt: 'Look.' }, 'exactly one of everyMinutes, cron and cancel'],
  ['schedule_wake', { everyMinutes: 5 }, 'Give a prompt'],
  ['request_setting_change', { reason, name: 'n' }, 'value is missing'],
  ['approve', {}, 'There is no tool approve. The tools are wait,'],
])('%s refuses %j, and says what is right', (tool, args, error) => {
  expect(() => parseToolCall(tool, args)).toThrow(error)
})
