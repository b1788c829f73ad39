import { z } from 'zod'
import { messageOf } from '../../actors/contract/bide-error.js'
import type { Core } from '../../actors/extension.js'
import { NEED_KINDS } from '../../detect/need-kinds.js'
import type { SessionContext } from '../../machines/session/context.js'
import { reasonOf } from '../../machines/session/inbox.js'
import type { Notification } from '../../actors/contract/views.js'

export const storedNotification: z.ZodType<Notification> = z.object({
  id: z.string(),
  sessionId: z.string(),
  sessionName: z.string(),
  level: z.enum(['news', 'demand']),
  about: z.enum(Object.keys(NEED_KINDS) as Notification['about'][]),
  text: z.string(),
  origin: z.enum(['local', 'remote']),
})

/** Whether what a notification is about still stands. A snooze counts as an answer, and so does a deleted session. */
export function isUnanswered({ about }: Notification, context: SessionContext | undefined): boolean {
  if (!context) return false
  const { item, requests, cards } = context
  return (
    (item?.reason === about && item.snoozedUntil === null) ||
    cards.some(({ kind }) => kind === about) ||
    requests.some((it) => it.snoozedUntil === null && about === reasonOf(it))
  )
}

/** Records in memory, oldest first, that are written through to the store. Writes of one tick share its flush. */
interface Shelf<Item> {
  items: ReadonlyMap<string, Item>
  load(): void
  /** Null removes it. It never rejects: a failing store must not silence a notification. */
  put(id: string, item: Item | null): Promise<void>
}

export function openShelf<Item>(core: Core, name: string, schema: z.ZodType<Item>): Shelf<Item> {
  const items = new Map<string, Item>()
  return {
    items,
    load() {
      for (const { key, value } of core.store.scan({ prefix: ['attention', name] })) {
        try {
          items.set(String(key[2]), schema.parse(JSON.parse(value)))
        } catch {
          core.problem(`The stored notification ${key.join('/')} cannot be read, and was dropped.`)
          core.track(core.store.commit([{ key, value: null }])).catch(() => {})
        }
      }
    },
    async put(id, item) {
      items.delete(id)
      if (item !== null) items.set(id, item)
      try {
        await core.track(core.store.commit([{ key: ['attention', name, id], value: item && JSON.stringify(item) }]))
      } catch (error) {
        core.problem(`A notification could not be stored, so a restart may lose or repeat it: ${messageOf(error)}`)
      }
    },
  }
}
