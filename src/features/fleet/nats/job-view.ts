import { NO_CAPABILITIES } from '../../../actors/contract/no-capabilities.js'
import type { Params } from '../../../actors/contract/params.js'
import type { SessionView } from '../../../actors/contract/views.js'
import { cutEnd } from '../../../detect/cut-text.js'
import { ANY_HOST } from './fleet-options.js'
import type { Ticket } from './records.js'

const PROMPT_PREVIEW_CHARS = 2000

/** Stands for a queued job in every list, so that work which no host has claimed is not out of sight. */
export function jobView(id: string, params: Params<'create'>, now: number): SessionView {
  const text = cutEnd(params.prompt ?? '', PROMPT_PREVIEW_CHARS)
  return {
    id,
    name: params.name ?? id,
    engine: params.engine ?? 'default',
    cwd: params.cwd ?? '',
    host: ANY_HOST,
    createdAt: now,
    updatedAt: now,
    status: 'resting',
    state: 'queued',
    inbox: null,
    snoozedUntil: null,
    requests: [],
    cards: [],
    hold: null,
    nudge: null,
    waiting: null,
    decision: null,
    next: [],
    mailbox: text === '' ? [] : [{ id, from: 'user', text, state: 'pending', sentAt: now }],
    jobs: [],
    waitCall: null,
    countdown: null,
    schedule: null,
    reportsTo: params.reportsTo ?? null,
    permissions: params.permissions ?? 'ask',
    control: 'bide',
    capabilities: NO_CAPABILITIES,
    enginePid: null,
    costUsd: null,
    automaticCostUsd: null,
    tokens: 0,
    settings: {},
    rowCount: 0,
    lastReplySeq: null,
  }
}

/** That view as the ticket stands. Undefined once there is a session in its place, or nothing. */
export function ticketView(ticket: Ticket | undefined): SessionView | undefined {
  if (ticket?.state === 'queued') return ticket.view
  if (ticket?.state === 'claimed') return { ...ticket.view, host: ticket.host, status: 'running', state: 'claimed' }
  if (ticket?.state !== 'failed') return undefined
  const { view, message: text } = ticket
  const inbox = { reason: 'error', detail: 'not_started', text, replySeq: null, raisedAt: view.createdAt } as const
  return { ...view, status: 'surfaced', state: 'surfaced', inbox: { ...inbox, snoozedUntil: null } }
}
