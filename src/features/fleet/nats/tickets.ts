import { JetStreamApiCodes } from '@nats-io/jetstream'
import { z } from 'zod'
import { params } from '../../../actors/contract/params.js'
import { hasCode, type Shared } from './open-shared.js'
import { readRecord, sessionView, ticket, type Ticket } from './records.js'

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
  const found = entry && (readRecord(ticket, entry.string()) ?? { state: 'withdrawn' as const })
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
