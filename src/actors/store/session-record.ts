import type { SessionContext } from '../../machines/session/context.js'
import { deadlinesOf } from '../../machines/session/deadlines.js'
import { currentItem } from '../../machines/session/inbox.js'
import type { Deadline } from '../../machines/session/model.js'
import { sessionOf, shownState } from '../../machines/session/modes.js'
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

export interface LaunchRecord {
  env: Record<string, string>
  command?: string[]
  args: string[]
  model?: string
  credential: string
  clientId?: string
}

/** These say whose session a process belongs to, or give a right that an agent must not have. */
const NEVER_INHERITED = new Set(['BIDE_TOKEN', 'BIDE_SESSION', 'BIDE_CREDENTIAL'])

/** The part of a caller's environment that its session may keep. */
export function inheritable(env: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !NEVER_INHERITED.has(name)))
}

export function deadlinesIn(snapshot: SessionSnapshot): Deadline[] {
  return deadlinesOf(sessionOf(snapshot))
}

function tagsOf({ snapshot, engine, backlog }: SessionRecord): Tag[] {
  const context = sessionOf(snapshot)
  const tags: Tag[] = ['all', `status:${shownState(context).status}`]
  const hasProcess = engine.running || !context.is('engineClosed') || context.jobs.length > 0
  if (hasProcess || context.waitCall || backlog.length > 0) tags.push('live')
  if (context.cards.length > 0 || currentItem(context)?.snoozedUntil === null) tags.push('inbox')
  return tags
}

export function nextDueAt({ snapshot }: SessionRecord): number | null {
  return deadlinesIn(snapshot)[0]?.dueAt ?? null
}

/** Brings a record's tags up to date, and gives the writes that do the same for the indexes. */
export function retag(id: string, record: SessionRecord, tags = tagsOf(record)): Write[] {
  const writes: Write[] = []
  for (const tag of record.tags) if (!tags.includes(tag)) writes.push(erase(keys.tag(tag, record.order)))
  for (const tag of tags) if (!record.tags.includes(tag)) writes.push({ key: keys.tag(tag, record.order), value: id })
  record.tags = tags
  return writes
}
