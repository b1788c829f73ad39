import type { Reply } from './read-reply.js'
import type { HoldKind } from './transcript-row.js'
import type { TurnKind } from './turn-reading.js'

/** All that is known when a turn ends. */
export interface TurnFacts {
  userMessageUnread: boolean
  failed: boolean
  reply: Reply
  kind: TurnKind
  questionStands: boolean
  gateAdvances: boolean
  /** Bide can put a hidden question to this agent. */
  canAsk: boolean
  cardAsked: boolean
  probed: boolean
  /** A live schedule next fires within the limit for hibernation. */
  scheduledWakeIsNear: boolean
  ownWakeIsNear: boolean
  /** A job is live, and this turn started it or the user did not open this turn. */
  jobIsAwaited: boolean
  acknowledgesRelease: boolean
  settings: {
    glanceCardsEnabled: boolean
    waitingDetectorEnabled: boolean
    hibernationEnabled: boolean
    waitConfirmEnabled: boolean
    waitCardConfirmEnabled: boolean
  }
}

type LadderOutcome =
  | { outcome: 'deliver' | 'failure' | 'question' | 'standing' | 'gate' | 'askCard' | 'archive' | 'probe' | 'finish' }
  | { outcome: 'hold'; hold: HoldKind }

export type LadderVerdict = LadderOutcome & { rule: string }

const PASSIVE_ACTIONS = new Set(['wait', 'none', 'archive', 'understand then archive'])

function actionOf({ card }: Reply): string | undefined {
  return card?.action
    .toLowerCase()
    .replace(/[^\p{L}]+/gu, ' ')
    .trim()
}

/** Whether a reply has a glance card whose action is for the user. */
export function cardAsksForAction(reply: Reply): boolean {
  const action = actionOf(reply)
  return action !== undefined && !PASSIVE_ACTIONS.has(action)
}

function lacksCard({ settings, canAsk, cardAsked, reply, kind }: TurnFacts): boolean {
  const signals = kind === 'keep_alive' || reply.hibernate || reply.archive
  return settings.glanceCardsEnabled && canAsk && !cardAsked && reply.prose !== '' && !reply.card && !signals
}

function mayHibernate({ reply, settings, scheduledWakeIsNear }: TurnFacts): boolean {
  return reply.hibernate && settings.hibernationEnabled && scheduledWakeIsNear
}

function saysNothing({ reply, acknowledgesRelease }: TurnFacts): boolean {
  return reply.nothingToSay || (reply.prose === '' && reply.card !== null) || acknowledgesRelease
}

function needsProbe({ kind, reply, settings, canAsk, probed }: TurnFacts): boolean {
  const cardSaysWait = settings.waitCardConfirmEnabled && actionOf(reply) === 'wait'
  const mightWait = kind === 'waiting' || kind === 'maybe_waiting' || cardSaysWait
  return mightWait && settings.waitConfirmEnabled && canAsk && !probed
}

const LADDER: (LadderVerdict & { when: (facts: TurnFacts) => boolean })[] = [
  { rule: 'unread-message', when: (facts) => facts.userMessageUnread, outcome: 'deliver' },
  { rule: 'failure', when: (facts) => facts.failed, outcome: 'failure' },
  { rule: 'question', when: (facts) => facts.kind === 'question', outcome: 'question' },
  { rule: 'question-stands', when: (facts) => facts.questionStands, outcome: 'standing' },
  { rule: 'gate', when: (facts) => facts.gateAdvances, outcome: 'gate' },
  { rule: 'card-missing', when: lacksCard, outcome: 'askCard' },
  { rule: 'card-action', when: (facts) => cardAsksForAction(facts.reply), outcome: 'finish' },
  { rule: 'archive-marker', when: (facts) => facts.reply.archive, outcome: 'archive' },
  { rule: 'detector-off', when: (facts) => !facts.settings.waitingDetectorEnabled, outcome: 'finish' },
  { rule: 'hibernate-marker', when: mayHibernate, outcome: 'hold', hold: 'hibernation' },
  { rule: 'keep-alive', when: (facts) => facts.kind === 'keep_alive', outcome: 'hold', hold: 'keep_alive' },
  { rule: 'own-wake', when: (facts) => facts.ownWakeIsNear, outcome: 'hold', hold: 'scheduled' },
  { rule: 'background-job', when: (facts) => facts.jobIsAwaited, outcome: 'hold', hold: 'background' },
  { rule: 'nothing-to-say', when: saysNothing, outcome: 'hold', hold: 'quiet' },
  { rule: 'might-wait', when: needsProbe, outcome: 'probe' },
  { rule: 'wait-wording', when: (facts) => facts.kind === 'waiting', outcome: 'hold', hold: 'prose' },
]

/** Decides a turn's end, on every engine and every route. The first row that fits wins. */
export function climbLadder(facts: TurnFacts): LadderVerdict {
  const row = LADDER.find(({ when }) => when(facts))
  if (!row) return { rule: 'finished', outcome: 'finish' }
  const { when, ...verdict } = row
  return verdict
}
