import { z } from 'zod'
import type { Key, Store } from '../../../actors/contract/ports.js'
import { AT_WORK, type Choice, type SessionView } from '../../../actors/contract/views.js'
import { readJson } from '../../../detect/read-json.js'
import { fleetKeys, sessionView } from './records.js'

const copy = z.object({
  host: z.string(),
  version: z.string().nullable(),
  view: sessionView,
  /** Set while its host is lost. */
  loss: z.object({ at: z.number(), cause: z.string(), isDismissed: z.boolean() }).nullable(),
})

/** Another host's session, as it was last heard of. */
export type Copy = z.infer<typeof copy>

/** Where a session stands in a list: its `createdAt`, then its id. */
export type Place = [number, string]

/** Whether only its host's going on stands between this session and the user. */
export function isWaiting({ status, inbox, next }: SessionView): boolean {
  return inbox === null && (AT_WORK.some((one) => one === status) || next.some(({ kind }) => kind !== 'park'))
}

export function shownView({ host, view, loss }: Copy): SessionView {
  if (!loss || loss.isDismissed) return { ...view, host }
  const on = view.hold ? ` (waiting on ${view.hold.on})` : ''
  const text = `${loss.cause} This session was ${view.status} there${on}. It is not moved, and shows as it is once ${host} is back.`
  const inbox = {
    key: 'host_lost',
    reason: 'error',
    detail: 'host_lost',
    text,
    replySeq: null,
    raisedAt: loss.at,
  } as const
  const surfaced = { status: 'surfaced', state: 'surfaced', hold: null, snoozed: null, snoozedUntil: null } as const
  const description = 'Its host cannot be reached, so nothing is known of it.'
  const choices: Choice[] = [{ action: 'dismiss', label: 'Dismiss', params: { session: view.id } }]
  return { ...view, ...surfaced, host, description, choices, next: [], inbox: { ...inbox, snoozedUntil: null } }
}

function indexKeys(one: Copy | undefined): Key[] {
  if (!one) return []
  const { id, name, createdAt, status, inbox, cards } = shownView(one)
  const tags = ['all', `status:${status}`, `host:${one.host}`, `name:${name}`]
  if (inbox || cards.length > 0) tags.push('inbox')
  if (isWaiting(one.view)) tags.push(`waiting:${one.host}`)
  return tags.map((tag) => fleetKeys.tag(tag, createdAt, id))
}

/** The other hosts' sessions. They are in this host's store, so they cost no memory and are known with NATS down. */
export class Copies {
  readonly #store: Store

  constructor(store: Store) {
    this.#store = store
  }

  get(id: string): Copy | undefined {
    return readJson(copy, this.#store.get(fleetKeys.copy(id)))
  }

  /** One call at a time for each id. */
  put(id: string, next: Copy | undefined): Promise<void> {
    return this.#store.commit([
      ...indexKeys(this.get(id)).map((key) => ({ key, value: null })),
      ...indexKeys(next).map((key) => ({ key, value: id })),
      { key: fleetKeys.copy(id), value: next ? JSON.stringify(next) : null },
    ])
  }

  count(tag: string): number {
    return this.#store.count(fleetKeys.tag(tag))
  }

  /** Newest first. */
  ids(tag: string, limit?: number, after?: Place): string[] {
    const range = { prefix: fleetKeys.tag(tag), reverse: true, limit, after: after && fleetKeys.tag(tag, ...after) }
    return Array.from(this.#store.scan(range), ({ value }) => value)
  }

  views(ids: string[]): SessionView[] {
    return ids.flatMap((id) => this.get(id) ?? []).map(shownView)
  }

  /** Two at most, which is enough to tell that the start is not unique. */
  idsStartingWith(start: string): string[] {
    const following = this.#store.scan({ prefix: fleetKeys.copy(), after: fleetKeys.copy(start), limit: 2 })
    return Array.from(following, ({ key }) => String(key.at(-1))).filter((id) => id.startsWith(start))
  }
}
