import { z } from 'zod'
import { choicesOfFirstRelease } from '../../../actors/contract/choices.js'
import type { Key } from '../../../actors/contract/ports.js'
import { type SessionView, type Status, STATUSES } from '../../../actors/contract/views.js'

/** The fleet's own records in a host's store. */
export const fleetKeys = {
  /** The id of this data folder, and the name under which it last joined. */
  folder: ['fleet', 'folder'],
  name: ['fleet', 'name'],
  /** The job that this host was claiming or starting. */
  taking: ['fleet', 'taking'],
  /** A session of this host whose summary is yet to be published. */
  outbox: (...id: string[]): Key => ['fleet', 'outbox', ...id],
  /** The version of its last summary. */
  sent: (id: string): Key => ['fleet', 'sent', id],
  host: (...name: string[]): Key => ['fleet', 'host', ...name],
  /** A session of another host. */
  copy: (...id: string[]): Key => ['fleet', 'copy', ...id],
  tag: (tag: string, ...place: (string | number)[]): Key => ['fleet', 'tag', tag, ...place],
}

export const shortText = z.string().regex(/^[^\0]{1,200}$/u)

/** What the fleet itself reads of a view. The rest is passed on as its owner wrote it, which may be a newer Bide. */
const viewParts = z.looseObject({
  id: shortText,
  name: shortText,
  createdAt: z.number(),
  updatedAt: z.number(),
  rowCount: z.number(),
  status: z.enum(STATUSES),
  inbox: z.looseObject({ text: z.string() }).nullable(),
  cards: z.array(z.looseObject({})),
  next: z.array(z.looseObject({})),
})

/** A view as any release may have written it. */
type ForeignView = Omit<SessionView, 'choices' | 'description'> & Partial<SessionView>

const keyed = <Shown extends { key?: string; raisedAt: number }>(shown: Shown): Shown & { key: string } => ({
  ...shown,
  key: shown.key ?? String(shown.raisedAt),
})

/** The statuses that the first release does not know, and those that it is shown in their place. */
const RELEASED: Partial<Record<string, Status>> = { queued: 'resting', checking: 'running' }

/** A view as it goes to other hosts. An older one can read its status, and `state` has the true one beside it. */
export function asReleased(view: SessionView): SessionView {
  return { ...view, status: RELEASED[view.status] ?? view.status }
}

/** A job on the work queue is no session yet, and keeps its released status everywhere. */
function trueStatus({ status, state, task }: ForeignView): Status {
  return task && RELEASED[state] === status ? (state as Status) : status
}

/** Gives a view the fields that an older host does not know of. That host itself refuses a choice that does not apply. */
function completeView(view: ForeignView): SessionView {
  return {
    ...view,
    status: trueStatus(view),
    inbox: view.inbox && keyed(view.inbox),
    snoozed: view.snoozed ?? null,
    cards: view.cards.map(keyed),
    task: view.task ?? null,
    finishedAt: view.finishedAt ?? (view.inbox?.reason === 'finished' ? view.inbox.raisedAt : null),
    spared: view.spared ?? 0,
    description: view.description ?? '',
    choices: view.choices ?? choicesOfFirstRelease(view),
  }
}

/** Reads every view that comes from another host, from NATS or from a stored copy. */
export const sessionView = z.custom<ForeignView>((value) => viewParts.safeParse(value).success).transform(completeView)

/** A session, under `HOST.ID` in the sessions bucket. */
export const summary = z.object({
  view: sessionView,
  /** The view was too large for one message, and its owner has it whole. */
  isCut: z.boolean(),
  version: z.string(),
  /** The rows that were written since the version `after`. Null if they are not known. */
  change: z.object({ after: z.string().nullable(), rows: z.array(z.int()) }).nullable(),
})
export type Summary = z.infer<typeof summary>

/** A heartbeat, under its host's name in the hosts bucket. `folder` tells two hosts of one name apart. */
export const beat = z.object({ folder: z.string(), everyMs: z.number().positive() })
export type Beat = z.infer<typeof beat>

/** What has become of a job, under its id in the tickets bucket. Each change names the revision that it replaces. */
export const ticket = z.discriminatedUnion('state', [
  z.object({ state: z.literal('queued'), view: sessionView }),
  z.object({ state: z.literal('claimed'), view: sessionView, host: z.string() }),
  z.object({ state: z.literal('started'), host: z.string(), session: z.string() }),
  z.object({ state: z.literal('failed'), view: sessionView, code: z.string(), message: z.string() }),
  z.object({ state: z.literal('withdrawn') }),
])
export type Ticket = z.infer<typeof ticket>
