import type { SessionContext } from './context.js'

export type Identity = Pick<
  SessionContext,
  'id' | 'name' | 'engine' | 'cwd' | 'permissions' | 'reportsTo' | 'overrides' | 'capabilities' | 'control'
>

export function newSession(identity: Identity, now: number): SessionContext {
  return {
    ...identity,
    createdAt: now,
    updatedAt: now,
    process: { state: 'closed', pid: null },
    conversationId: null,
    origin: 'local',
    turns: 0,
    rows: 0,
    serial: 0,
    turn: null,
    late: null,
    openTools: [],
    hold: null,
    probe: null,
    wait: null,
    item: null,
    inboxCheckInAt: null,
    requests: [],
    cards: [],
    mailbox: [],
    jobs: [],
    endedJobs: [],
    jobEndedAt: null,
    ownWakeAt: null,
    schedule: null,
    waitCall: null,
    waitResult: null,
    countdown: null,
    countdownAnswer: null,
    stopping: null,
    parkAt: null,
    failures: 0,
    agentDeliveries: 0,
    blockNoted: false,
    usage: { costUsd: 0, automaticCostUsd: 0, unattendedUsd: 0, tokens: 0 },
    decision: null,
    lastReplySeq: null,
  }
}
