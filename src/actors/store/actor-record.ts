import type { Write } from '../contract/ports.js'
import type { HistoryMark } from '../host/history.js'
import type { Persisted } from '../host/step-actor.js'
import { keys } from './keys.js'
import { erase } from './ledger.js'

/** What every durable actor keeps under its key. */
export interface ActorRecord<Context = unknown> {
  snapshot: Persisted<Context>
  /** How many of each it has had. */
  steps: number
  effects: number
  /** Its next deadline, as it stands in the index. */
  dueAt: number | null
  history?: HistoryMark
}

/** The last effect of an actor that has ended, which erases its record and its history. */
export const FORGET = { type: 'forget' }

/** Sets a record's deadline, and gives the writes that do the same in the index. */
export function moveDeadline(id: string, record: ActorRecord, dueAt: number | null): Write[] {
  const was = record.dueAt
  record.dueAt = dueAt
  if (dueAt === was) return []
  return [
    ...(was === null ? [] : [erase(keys.due(was, id))]),
    ...(dueAt === null ? [] : [{ key: keys.due(dueAt, id), value: '' }]),
  ]
}
