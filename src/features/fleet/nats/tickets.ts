import { JetStreamApiCodes } from '@nats-io/jetstream'
import { z } from 'zod'
import { NO_CAPABILITIES } from '../../../actors/contract/engine.js'
import { params, type Params } from '../../../actors/contract/params.js'
import type { Choice, SessionView } from '../../../actors/contract/views.js'
import { cutEnd } from '../../../detect/cut-text.js'
import { readJson } from '../../../detect/read-json.js'
import { ANY_HOST } from './fleet-options.js'
import { hasCode, type Shared } from './link.js'
import { sessionView, ticket, type Ticket } from './records.js'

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
    description: 'It waits for a host with a free place.',
    choices: [{ action: 'stop', label: 'Stop', params: { session: id } }],
    inbox: null,
    snoozed: null,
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
    task: null,
    finishedAt: null,
    spared: 0,
  }
}

/** That view as the ticket stands. Undefined once there is a session in its place, or nothing. */
export function ticketView(ticket: Ticket | undefined): SessionView | undefined {
  if (ticket?.state === 'queued') return ticket.view
  if (ticket?.state === 'claimed') return { ...ticket.view, host: ticket.host, status: 'running', state: 'claimed' }
  if (ticket?.state !== 'failed') return undefined
  const { view, message: text } = ticket
  const inbox = {
    key: 'not_started',
    reason: 'error',
    detail: 'not_started',
    text,
    replySeq: null,
    raisedAt: view.createdAt,
  } as const
  const description = 'The host that took it could not start it.'
  const choices: Choice[] = [{ action: 'dismiss', label: 'Dismiss', params: { session: view.id } }]
  return {
    ...view,
    description,
    choices,
    status: 'surfaced',
    state: 'surfaced',
    inbox: { ...inbox, snoozedUntil: null },
  }
}

/** No session's id has a hyphen. */
export const JOB_ID = /^q-[0-9a-f]{16}$/

/** A message on the work queue. `view` stands for it in lists until it is a session. */
export const job = z.object({ view: sessionView, params: params.create.omit({ env: true, on: true }) })
export type Job = z.infer<typeof job>

interface ReadTicket {
  ticket: Ticket | undefined
  /** 0 if there has never been one. */
  revision: number
}

export async function readTicket({ tickets }: Shared, id: string): Promise<ReadTicket> {
  const entry = await tickets.get(id)
  // One that an operator has deleted, or that cannot be read, must not start its job a second time.
  const found = entry && (readJson(ticket, entry.string()) ?? { state: 'withdrawn' as const })
  return { ticket: found ?? undefined, revision: entry?.revision ?? 0 }
}

/** Returns the new revision, or undefined if another host changed the ticket first. */
export async function swapTicket(
  shared: Shared,
  id: string,
  revision: number,
  next: Ticket,
): Promise<number | undefined> {
  try {
    return await shared.tickets.put(id, JSON.stringify(next), { previousSeq: revision })
  } catch (error) {
    if (hasCode(error, JetStreamApiCodes.StreamWrongLastSequence)) return undefined
    throw error
  }
}
