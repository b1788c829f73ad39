import type { ScenarioSession, ScenarioStep } from '../scenario.js'
import type { Stage } from '../simulation/stage.js'
import type { Dice } from './dice.js'
import { REPLIES } from './turn-endings.js'

type Seen = Awaited<ReturnType<Stage['peek']>> & { changes: Record<string, unknown>[] }
type Choices = [weight: number, step: ScenarioStep][]

const SPANS = ['1s', '2s', '5s', '10s', '1m', '2m', '10m', '30m', '1h', '2h', '7h', '25h']

export function randomSessions(dice: Dice): ScenarioSession[] {
  const session = (_: unknown, index: number): ScenarioSession => ({
    ...(dice.chance(0.5) && { inputDuringTurn: true }),
    ...(dice.chance(0.4) && { wakesItself: true }),
    ...(dice.chance(0.15) && { resume: false }),
    ...(dice.chance(0.3) && { denialText: false }),
    ...(dice.chance(0.3) && { maxToolCall: '5m' }),
    ...(dice.chance(0.2) && { permissions: dice.pick(['allow', 'deny'] as const) }),
    ...(index > 0 && dice.chance(0.4) && { lead: dice.between(0, index - 1) }),
    ...(index > 0 && dice.chance(0.25) && { after: dice.between(0, index - 1) }),
    ...(dice.chance(0.3) && { check: true }),
  })
  const sessions = Array.from({ length: dice.pick([1, 2, 3, 4, 8]) }, session)
  return dice.chance(0.15) ? [...sessions, { attached: true }] : sessions
}

function userChoices({ view, changes }: Seen, dice: Dice): Choices {
  const { status, inbox, requests, mailbox, control } = view
  const isIdle = ['resting', 'stopped', 'archived'].includes(status) || (inbox && inbox.reason !== 'wait_timeout')
  const isTimedOut = inbox?.reason === 'wait_timeout'
  return [
    [isIdle ? 30 : 3, { send: 'Go on.' }],
    [requests.length > 0 ? 15 : 0.3, { user: dice.pick(['approve', 'approve', 'deny'] as const) }],
    [inbox ? 4 : 0.2, { user: 'dismiss' }],
    [inbox ? 2 : 0.1, { snooze: dice.pick(['1m', '3h']) }],
    [isTimedOut ? 3 : 0.1, { user: 'keep_waiting' }],
    [isTimedOut || status === 'held' ? 2 : 0.1, { user: 'check_in' }],
    [mailbox.length > 0 ? 2 : 0.1, { user: dice.pick(['unsend', 'discard'] as const) }],
    [view.countdown ? 1 : 0.1, { user: 'abort' }],
    [1, { user: 'interrupt' }],
    [1.5, { user: dice.pick(['stop', 'archive', 'suspend'] as const) }],
    [0.4, { user: 'takeover' }],
    [control === 'takeover' ? 20 : 0.1, { user: 'hand_back' }],
    [control === 'bide' ? 0 : 10, { typed: 'Go on.' }],
    [view.schedule ? 1.5 : 0.7, { schedule: view.schedule ? 'none' : dice.pick(['1h', '3h', '30h']) }],
    [2, { agent: 'My part is done.' }],
    [view.waitCall || inbox ? 5 : 2, { event: dice.pick(['ci', 'deploy']) }],
    [view.watches ? 0.5 : 0.1, { watch: 'none' }],
    [0.6, { watch: '2m' }],
    [control === 'attached' ? 0 : 0.6, { watch: dice.pick(['10m', '3h']), until: 'command' }],
    [0.7, { tell: dice.pick(['now', 'later'] as const) }],
    ...changes.map((set): Choices[number] => [0.3 / changes.length, { set }]),
  ]
}

/** A turn that is open is likely to end, but an engine may say anything at any time. */
function engineChoices({ view, engine }: Seen, dice: Dice): Choices {
  if (!engine.agent.isRunning && view.control === 'bide') return []
  const isInTurn = /^(running|nudged|probing|surfaced\.(stalled|blocked))/.test(view.state)
  const reply = dice.chance(0.5) ? dice.pick(Object.values(REPLIES)) : dice.pick(WAITS)
  const answer = view.status === 'probing' && dice.chance(0.6) ? dice.pick(PROBE_ANSWERS) : reply
  const inTurn: Choices = [
    [40, { reply: answer }],
    [2, { reply: answer, dropEnd: true }],
    [1, { reply: answer, gate: 'ready' }],
    [2, { say: answer }],
    [1.5, { engine: 'end' }],
    [5, { tool: dice.pick(['call', 'open', 'close'] as const) }],
    [4, { job: dice.pick(['start', 'start', 'service'] as const) }],
    [1.5, { wakeIn: dice.pick(['10m', '5h']) }],
    [5, { engine: dice.pick(['permission', 'permission', 'question', 'plan'] as const) }],
    [3, { fail: dice.pick(['connection', 'connection', 'auth', 'rate_limit'] as const) }],
    [1.5, { fail: 'rate_limit', resetIn: dice.pick(['10m', '5h', '9h']) }],
    [3, { wait: dice.pick(['1m', '20m', '30h']) }],
    // Each look is two commits, so what is looked at often is waited for briefly.
    [2.5, { wait: dice.pick(['20m', '3h']), until: dice.pick(['command', 'command', 'event'] as const) }],
    [1.5, { wait: dice.pick(['1m', '6m']), until: dice.pick(['url', 'session'] as const) }],
    [2, { countdown: dice.pick(['10s', '10m']) }],
    [1.5, { engine: 'spend' }],
  ]
  return [
    ...inTurn.map(([weight, step]): Choices[number] => [isInTurn ? weight : weight / 12, step]),
    [view.jobs.length > 0 ? 5 : 0.1, { job: 'end' }],
    [view.requests.length > 0 ? 2 : 0.1, { engine: 'withdraw' }],
    [view.waitCall ? 4 : 0.1, { wait: dice.pick(['met', 'cancel'] as const) }],
    [view.countdown ? 0.5 : 0.05, { countdown: 'cancel' }],
    [2, { engine: dice.pick(['wake', 'activity'] as const) }],
    [2, { engine: 'exit' }],
    [engine.isDeaf ? 25 : 2.5, { engine: engine.isDeaf ? 'listen' : 'deaf' }],
  ]
}

const WAITS = [REPLIES.keepAlive, REPLIES.longKeepAlive, REPLIES.waiting, REPLIES.nothing]
const PROBE_ANSWERS = [REPLIES.keepAlive, REPLIES.ignore, REPLIES.update, REPLIES.waitCard]

function worldChoices({ view, now, diskIsFull }: Seen, dice: Dice): Choices {
  // A failed commit is tried again each second, so hours with a full disk would be all retries.
  if (diskIsFull)
    return [
      [25, { disk: 'free' }],
      [10, { advance: '2s' }],
      [3, { restart: '1m' }],
    ]
  const [next] = view.next.filter(({ kind }) => kind !== 'park')
  const isWaiting = view.waiting !== null && view.status !== 'running' && view.status !== 'nudged'
  const toNext = Math.min(Math.max((next?.dueAt ?? now) - now, 0) / 1000, 86_400)
  return [
    [next ? (isWaiting ? 45 : 5) : 0, { advance: `${toNext.toFixed(3)}s` }],
    [6, { advance: dice.pick(SPANS.slice(0, -1)) }],
    [1.5, { sleep: dice.pick(SPANS) }],
    [1.5, { restart: dice.pick(['0s', ...SPANS]) }],
    [0.7, { disk: 'full' }],
    [view.status === 'checking' ? 40 : 0.1, { check: dice.pick(['pass', 'fail', 'fail'] as const) }],
    [
      view.waitCall?.until || view.watches ? 8 : 0.5,
      { outside: dice.pick(['met', 'met', 'unmet', 'unmet', 'failing', 'limited', 'broken'] as const) },
    ],
  ]
}

/** Any step can come next, but one that the session's state invites is likelier, so that runs go deep. */
export function randomStep(session: number, seen: Seen, dice: Dice): ScenarioStep {
  const ofEngine = engineChoices(seen, dice)
  const step = dice.weighted([...userChoices(seen, dice), ...ofEngine, ...worldChoices(seen, dice)])
  const isOutput = !step.wait && !step.countdown && ofEngine.some(([, choice]) => choice === step)
  const trouble = dice.weighted<ScenarioStep>([
    [78, {}],
    [6, { crashAt: dice.weighted([3, 3, 3, 3, 2, 2, 1, 1, 1, 1].map((weight, index) => [weight, index + 1])) }],
    [3, { failAt: dice.between(1, 3) }],
    [12, { together: true }],
    [isOutput ? 2 : 0, { offline: true }],
  ])
  return { ...step, ...trouble, ...(session > 0 && { session }) }
}
