import type { AnyEventObject } from 'xstate'
import type { Key, Write } from '../contract/ports.js'
import type { Checkpoint } from '../host/history.js'
import type { Persisted } from '../host/step-actor.js'
import { type ActorRecord, FORGET, moveDeadline } from './actor-record.js'
import { keys } from './keys.js'
import { type Launch, Launches } from './launches.js'
import { type Ledger, put } from './ledger.js'
import { markUnindexed } from './search-index.js'
import { nextDueAt, retag, type SessionRecord } from './session-record.js'
import { upgradeSession } from './upgrade-session.js'

/** The format that this Bide writes. */
export const FORMAT = 2

/** Takes a store from the format before `to`, one table after another. */
export interface Migration {
  to: number
  tables: {
    prefix: Key
    /** The writes that replace one record, which add no key under `prefix`. If it throws, the record is set aside. */
    upgrade(id: string, record: never, ledger: Ledger): Write[]
  }[]
}

/** Oldest first. */
export const MIGRATIONS: Migration[] = [
  {
    to: 2,
    tables: [
      { prefix: ['session'], upgrade: upgradeSessionRecord },
      { prefix: ['commandWatch'], upgrade: upgradeCommandWatch },
      { prefix: ['launch'], upgrade: moveSecretsOut },
    ],
  },
]

/** Steps are many and seldom read, so one of format 1 stays as it is stored and is mapped here. Its texts may be cut. */
export function upgradeStep({ owner, ...step }: Checkpoint): Checkpoint {
  return owner !== undefined && step.machine === 'session' ? { ...step, snapshot: upgradeSession(step.snapshot) } : step
}

function moveSecretsOut(id: string, launch: Launch, ledger: Ledger): Write[] {
  return [...new Launches(ledger).writesOf(id, launch).writes, put(keys.staleSecrets, true)]
}

function upgradeSessionRecord(id: string, old: SessionRecord): Write[] {
  const record = { ...old, snapshot: upgradeSession(old.snapshot) }
  const indexes = [...retag(id, record), ...moveDeadline(id, record, nextDueAt(record))]
  return [put(keys.session(id), record), ...indexes, ...markUnindexed(record.snapshot.context)]
}

/** Format 1 kept a watch's effects in its record, and counted its steps nowhere. */
function upgradeCommandWatch(
  id: string,
  { snapshot, outbox }: { snapshot: Persisted<unknown>; outbox: AnyEventObject[] },
  ledger: Ledger,
): Write[] {
  const effects = snapshot.status === 'done' ? [...outbox, FORGET] : outbox
  const record: ActorRecord = { snapshot, steps: ledger.lastNumber(['step', id]), effects: effects.length, dueAt: null }
  return [
    put(keys.actor('commandWatch', id), record),
    ...effects.map((effect, index) => put(keys.outbox(id, index + 1), effect)),
  ]
}
