import { NO_CAPABILITIES } from '../../src/actors/contract/engine.js'
import type { SessionContext } from '../../src/machines/session/context.js'
import type { SessionEvent } from '../../src/machines/session/events.js'
import { REPLIES } from '../../src/testing/exploration/turn-endings.js'
import { TASK_MOVES } from './task-moves.js'

const MINUTE_MS = 60_000

/** What a move needs to make its event. `id` is new to the path. */
interface Now {
  session: SessionContext
  id: string
  now: number
}

const replies = Object.fromEntries(
  Object.entries(REPLIES).map(([name, text]) => [name, () => ({ type: 'turn.ended', text })]),
) as Record<keyof typeof REPLIES, () => SessionEvent>

const waitCall = (callId: string, minutes: number): SessionEvent => ({
  type: 'wait.called',
  callId,
  reason: 'the build',
  durationMs: minutes * MINUTE_MS,
  until: null,
})
const countdownCall = (callId: string): SessionEvent => ({
  type: 'countdown.called',
  callId,
  reason: 'a restart',
  delayMs: 10_000,
  command: 'true',
})
const request =
  (kind: 'permission' | 'question' | 'plan') =>
  ({ id }: Now): SessionEvent => ({ type: 'request.opened', request: { id, kind, text: 'May I?' } })

/** Every event that a session can get from outside, by name. Deadlines come from `tick` and `jump`. */
export const MOVES = {
  ...replies,
  ...TASK_MOVES,
  gated: () => ({ type: 'turn.ended', text: REPLIES.finished, advice: { gatePrompt: 'Go on.' } }),
  cancelled: () => ({ type: 'turn.ended', interrupted: true }),
  selfWake: () => ({ type: 'turn.started' }),
  read: ({ session, id }) => ({
    type: 'message.read',
    id: session.mailbox.find(({ state }) => state === 'handed')?.id ?? id,
  }),
  finalText: () => ({ type: 'text', text: REPLIES.finished, final: true }),
  replyEnded: () => ({ type: 'reply.ended' }),
  withdrawn: ({ id }) => ({ type: 'message.withdrawn', id }),
  activity: () => ({ type: 'activity' }),
  spawned: () => ({ type: 'process.started', pid: 1 }),
  ready: () => ({ type: 'ready', conversationId: 'conversation' }),
  exit: () => ({ type: 'process.exited', message: 'It exited.' }),
  disconnect: () => ({ type: 'failed', failure: { kind: 'connection', message: 'The connection was lost.' } }),
  badLogin: () => ({ type: 'failed', failure: { kind: 'auth', message: 'Log in again.' } }),
  rateLimit: ({ now }) => ({
    type: 'failed',
    failure: { kind: 'rate_limit', message: 'Wait.', resetAt: now + MINUTE_MS },
  }),
  toolStart: () => ({ type: 'tool.started', id: 'tool', name: 'Shell', summary: 'a build' }),
  toolEnd: () => ({ type: 'tool.ended', id: 'tool' }),
  jobStart: () => ({ type: 'job.started', job: { id: 'job', description: 'a build', kind: 'command' } }),
  jobServes: () => ({
    type: 'job.started',
    job: { id: 'job', description: 'a build', kind: 'command', service: true },
  }),
  jobEnd: () => ({ type: 'job.ended', id: 'job', how: 'exited with code 0' }),
  ownWake: ({ now }) => ({ type: 'wake.scheduled', at: now + 10 * MINUTE_MS }),
  permission: request('permission'),
  questionTool: request('question'),
  plan: request('plan'),
  withdraw: ({ session, id }) => ({ type: 'request.closed', id: session.requests[0]?.id ?? id }),
  spend: () => ({ type: 'usage', costUsd: 2 }),
  notice: () => ({ type: 'notice', text: 'The folder is not trusted.' }),
  unknown: () => ({ type: 'unknown', raw: '{}' }),
  attach: () => ({ type: 'terminal.attached' }),
  typed: () => ({ type: 'user.typed', text: 'Go on.' }),

  send: ({ id }) => ({ type: 'user.send', id, text: 'Go on.', origin: 'local' }),
  sendUnseen: ({ id }) => ({ type: 'user.send', id, text: 'Go on.', origin: 'local', seen: 'nothing' }),
  unsend: () => ({ type: 'user.unsend' }),
  approve: () => ({ type: 'user.answer', answer: { allowed: true } }),
  deny: () => ({ type: 'user.answer', answer: { allowed: false } }),
  keepWaiting: () => ({ type: 'user.keepWaiting' }),
  checkIn: () => ({ type: 'user.checkIn' }),
  dismiss: () => ({ type: 'user.dismiss' }),
  dismissCard: () => ({ type: 'user.dismissCard', id: 'session_update' }),
  snooze: ({ now }) => ({ type: 'user.snooze', until: now + MINUTE_MS }),
  interrupt: () => ({ type: 'user.interrupt' }),
  abort: () => ({ type: 'user.abort' }),
  stop: () => ({ type: 'user.stop', to: 'stopped' }),
  shelve: () => ({ type: 'user.stop', to: 'archived' }),
  suspend: () => ({ type: 'user.stop', to: 'suspended' }),
  schedule: () => ({
    type: 'user.schedule',
    schedule: { everyMs: 60 * MINUTE_MS, cron: null, timeZone: null, prompt: 'Look again.' },
  }),
  setLead: () => ({ type: 'user.configure', reportsTo: 'lead' }),
  takeover: () => ({ type: 'user.takeover' }),
  handoff: () => ({
    type: 'user.handoff',
    engine: 'other',
    capabilities: { ...NO_CAPABILITIES, resume: true },
    digest: 'So far.',
  }),
  handBack: () => ({ type: 'user.handBack' }),

  agentMessage: ({ id }) => ({ type: 'agent.message', id, text: 'Done.', senderId: 'other', sender: 'other' }),
  event: ({ id }) => ({ type: 'event.arrived', id, name: 'deploy', text: 'It is live.' }),
  watch: ({ id, now }) => ({
    type: 'user.watch',
    watch: { id, until: { checks: 'HEAD' }, prompt: null, dueAt: now + 60 * MINUTE_MS },
  }),
  unwatch: () => ({ type: 'user.unwatch' }),
  watchSeen: ({ session, id }) => ({ type: 'watch.seen', id: session.watches[0]?.id ?? id, saw: 'Red.' }),
  watchMet: ({ session, id }) => ({ type: 'watch.ended', id: session.watches[0]?.id ?? id, met: true, saw: 'Green.' }),
  tell: ({ id }) => ({ type: 'agent.tell', id, text: 'A command was stopped.', when: 'now' }),
  bounced: ({ id }) => ({ type: 'report.bounced', id, text: REPLIES.finished, replySeq: null }),
  raiseCard: () => ({ type: 'card.raised', card: { id: 'session_update', kind: 'session_update', text: 'News.' } }),
  clearCard: () => ({ type: 'card.cleared', id: 'session_update' }),
  slept: () => ({ type: 'machine.slept', ms: 25 * 3_600_000 }),
  broke: () => ({ type: 'session.broke', message: 'It threw.' }),
  gone: () => ({ type: 'processes.ended' }),

  wait: ({ id }) => waitCall(id, 1),
  longWait: ({ id }) => waitCall(id, 60),
  sameWait: ({ session, id }) => waitCall(session.waitCall?.callId ?? session.waitResult?.callId ?? id, 1),
  waitMet: ({ session, id }) => ({ type: 'wait.met', callId: session.waitCall?.callId ?? id }),
  waitOnCommand: ({ id }) => ({ ...waitCall(id, 60), until: { command: 'true', everySeconds: 30 } }),
  waitOnEvent: ({ id }) => ({ ...waitCall(id, 60), until: { event: 'deploy' } }),
  waitSeen: ({ session, id }) => ({ type: 'wait.seen', callId: session.waitCall?.callId ?? id, saw: 'Not yet.' }),
  // Only a watch that was allowed can fail.
  waitFailed: ({ session, id }) => ({
    type: 'wait.failed',
    callId: (session.requests.length === 0 && session.waitCall?.callId) || id,
    saw: 'No login.',
  }),
  waitCancelled: ({ session, id }) => ({ type: 'wait.cancelled', callId: session.waitCall?.callId ?? id }),
  countdown: ({ id }) => countdownCall(id),
  sameCountdown: ({ session, id }) => countdownCall(session.countdown?.callId ?? session.countdownAnswer?.callId ?? id),
  countdownCancelled: ({ session, id }) => ({ type: 'countdown.cancelled', callId: session.countdown?.callId ?? id }),
  countdownRan: ({ session, id }) => ({
    type: 'countdown.ran',
    callId: session.countdown?.callId ?? id,
    result: 'Done.',
  }),
} satisfies Record<string, (now: Now) => SessionEvent>

/** `tick` lets the next deadline fire, and `jump` all those of the next 25 hours at once, as after a restart. */
export type Move = keyof typeof MOVES | 'tick' | 'jump'

export const ALL_MOVES = [...Object.keys(MOVES), 'tick', 'jump'] as Move[]
