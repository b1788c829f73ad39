import type { SessionContext } from '../../machines/session/context.js'
import { deadlinesOf } from '../../machines/session/deadlines.js'
import { currentItem } from '../../machines/session/inbox.js'
import type { Deadline } from '../../machines/session/model.js'
import { sessionOf, shownState, takesSlot } from '../../machines/session/modes.js'
import type { EngineEvent, Json } from '../contract/engine.js'
import type { Write } from '../contract/ports.js'
import type { Tag } from '../extension.js'
import type { Persisted } from '../host/step-actor.js'
import type { ActorRecord } from './actor-record.js'
import { keys } from './keys.js'
import { erase } from './ledger.js'

export type SessionSnapshot = Persisted<SessionContext>

/** All that one commit of a session writes under its key. */
export interface SessionRecord extends ActorRecord<SessionContext> {
  /** Its place among all sessions, by creation. */
  order: number
  /** The machine's total sleep when this session last allowed for it. */
  sleptMs: number
  /** The supervisor that last stepped it. */
  boot: string
  engine: { running: boolean; checkpoint: Json }
  /** Events that were read from the engine, and wait for the turn's end among them to be advised on. */
  backlog: EngineEvent[]
  /** As they stand in the indexes. */
  tags: Tag[]
}

export function deadlinesIn(snapshot: SessionSnapshot): Deadline[] {
  return deadlinesOf(sessionOf(snapshot))
}

function tagsOf({ snapshot, engine, backlog }: SessionRecord): Tag[] {
  const context = sessionOf(snapshot)
  const tags: Tag[] = ['all', `status:${shownState(context).status}`]
  const hasProcess = engine.running || !context.is('engineClosed') || context.jobs.length > 0
  if (hasProcess || context.waitCall || context.watches.length > 0 || backlog.length > 0) tags.push('live')
  if (context.cards.length > 0 || currentItem(context)?.snoozedUntil === null) tags.push('inbox')
  if (takesSlot(context)) tags.push('slot')
  if (context.is('queued') && context.task?.obstacles.length === 0) tags.push('ready')
  return tags
}

/** How long after its last step an archived session keeps the steps in which nothing was decided. */
const FINE_STEPS_MS = 7 * 24 * 3_600_000

/** When its history is to be thinned. */
export function thinAt({ snapshot, tags, history }: SessionRecord): number {
  return tags.includes('status:archived') && !history?.isThin ? snapshot.context.updatedAt + FINE_STEPS_MS : Infinity
}

export function nextDueAt(record: SessionRecord): number | null {
  const dueAt = Math.min(deadlinesIn(record.snapshot)[0]?.dueAt ?? Infinity, thinAt(record))
  return dueAt === Infinity ? null : dueAt
}

/** Brings a record's tags up to date, and gives the writes that do the same for the indexes. */
export function retag(id: string, record: SessionRecord, tags = tagsOf(record)): Write[] {
  const writes: Write[] = []
  for (const tag of record.tags) if (!tags.includes(tag)) writes.push(erase(keys.tag(tag, record.order)))
  for (const tag of tags) if (!record.tags.includes(tag)) writes.push({ key: keys.tag(tag, record.order), value: id })
  record.tags = tags
  return writes
}
