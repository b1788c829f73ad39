import type { Key } from '../contract/ports.js'

/** The layout of the store. Any change here, or to a chart's state names, needs a new format and a migration. */
export const keys = {
  format: ['meta', 'format'],
  /** How far the migration to that format has come. It is absent once that is done. */
  migration: ['meta', 'migration'],
  /** Present while the store's free pages may still hold secrets that were moved out of it. */
  staleSecrets: ['meta', 'staleSecrets'],
  sleptMs: ['meta', 'sleptMs'],
  /** The record of a durable actor, under the id of its chart. */
  actor: (chart: string, id: string): Key => [chart, id],
  session: (id: string): Key => ['session', id],
  /** Private: the credential and the name of the file of secrets, kept apart from all that is shown or exported. */
  launch: (id: string): Key => ['launch', id],
  secretsOf: (file: string, id: string): Key => ['secretsOf', file, id],
  /** Only in a backup: the text of a file of secrets. */
  backedUp: (file: string): Key => ['backedUp', file],
  credential: (credential: string): Key => ['credential', credential],
  name: (name: string): Key => ['name', name],
  created: (clientId: string): Key => ['created', clientId],
  tag: (tag: string, order: number): Key => ['tag', tag, order],
  due: (dueAt: number, id: string): Key => ['due', dueAt, id],
  /** A pack of rows, of which `seq` is the last. */
  row: (id: string, seq: number): Key => ['row', id, seq],
  /** The search's filter of the rows above `after`: the number of the last that it covers, a space, and its bits. */
  filter: (id: string, after: number): Key => ['filter', id, after],
  /** Present while a session waits for its filters. */
  unindexed: (id: string): Key => ['unindexed', id],
  receipt: (id: string, messageId: string): Key => ['receipt', id, messageId],
  outbox: (id: string, number: number): Key => ['outbox', id, number],
  change: (seq: number): Key => ['change', seq],
  step: (owner: string, slot: number): Key => ['step', owner, slot],
  audit: (number: number): Key => ['audit', number],
  auditBy: (outcome: string, number: number): Key => ['auditBy', outcome, number],
  auditOf: (id: string, number: number): Key => ['auditOf', id, number],
  mark: (number: number): Key => ['mark', number],
  setAside: (id: string, at: number): Key => ['setAside', id, at],
  damaged: (key: Key): Key => ['damaged', ...key],
  /** What the user is told of a damaged record, until they clear it. */
  warning: (key: Key): Key => ['warning', ...key],
}
