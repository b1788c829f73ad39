import type { Key } from '../../../actors/contract/store.js'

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
