import { z } from 'zod'
import type { SessionContext } from '../../machines/session/context.js'
import type { Notification } from '../../machines/session/parts.js'
import type { Core, Extension } from '../core.js'
import type { Channels } from './channels.js'
import { isUnanswered } from './is-unanswered.js'
import { localSignal } from './local-signal.js'
import { openShelf } from './open-shelf.js'
import { remoteQueue } from './remote-queue.js'
import { storedNotification } from './stored-notification.js'

const FOCUS_LASTS_MS = 3 * 60_000
const UNSEEN_FOR_MS = 5 * 60_000
/** Past this, the client that reported longest ago is forgotten. */
const MAX_FOCUSED_CLIENTS = 256

/** A demand that is owed the local signal, until the user returns or answers. */
const demand = z.object({
  notification: storedNotification,
  /** Null while a client's focus holds the signal back. */
  signalledAt: z.number().nullable(),
  wentRemote: z.boolean(),
})
type Demand = z.infer<typeof demand>

const slotOf = ({ sessionId, about }: Notification): string => `${sessionId} ${about}`

/** Decides whether, where and when a notification reaches the user. */
export function createAttention(core: Core, channels: Channels): Extension {
  const demands = openShelf(core, 'demand', demand)
  const local = localSignal(core, channels, (unshown) => goRemote(standing(unshown)))
  const remote = remoteQueue(core, channels, (lost) => {
    if (lost.level === 'demand' && lost.origin === 'remote' && !standing(lost)) void raiseDemand(lost, true)
  })
  /** When each client's focus lapses. */
  const focusedUntil = new Map<string, number>()
  let cancelTimer = (): void => {}
  let stopListening = (): void => {}

  const scaled = (windowMs: number): number => windowMs / core.settings().timeScale
  const focusEndsAt = (): number => Math.max(-Infinity, ...focusedUntil.values())
  const isFocused = (): boolean => focusEndsAt() > core.clock.now()

  function standing(notification: Notification): Demand | undefined {
    const found = demands.items.get(slotOf(notification))
    return found?.notification.id === notification.id ? found : undefined
  }

  async function notify(notification: Notification): Promise<void> {
    const { level, origin, sessionId } = notification
    if (origin === 'remote' && (level === 'news' || remote.isSet(sessionId))) await remote.add(notification)
    else if (level === 'news') {
      if (!isFocused()) local.raise(notification)
    } else if (!standing(notification)) {
      const goesRemote = remote.isSet(sessionId) && !local.hasDesktop(sessionId)
      await Promise.all([goesRemote && remote.add(notification), raiseDemand(notification, goesRemote)])
    }
  }

  async function raiseDemand(notification: Notification, wentRemote: boolean): Promise<void> {
    if (!isUnanswered(notification, core.context(notification.sessionId))) return
    const stored = demands.put(slotOf(notification), { notification, signalledAt: null, wentRemote })
    actOnDue()
    await stored
  }

  function goRemote(unseen: Demand | undefined): void {
    if (!unseen || unseen.wentRemote) return
    void remote.add(unseen.notification)
    void demands.put(slotOf(unseen.notification), { ...unseen, wentRemote: true })
  }

  function dueAtOf({ signalledAt, wentRemote }: Demand): number {
    if (signalledAt === null) return focusEndsAt()
    return wentRemote ? Infinity : signalledAt + scaled(UNSEEN_FOR_MS)
  }

  function actOnDue(): void {
    cancelTimer()
    const now = core.clock.now()
    for (const due of [...demands.items.values()].filter((it) => dueAtOf(it) <= now)) {
      if (due.signalledAt !== null) goRemote(due)
      else {
        void demands.put(slotOf(due.notification), { ...due, signalledAt: now })
        local.raise(due.notification)
      }
    }
    const nextAt = [...demands.items.values()].reduce((soonest, it) => Math.min(soonest, dueAtOf(it)), Infinity)
    if (nextAt < Infinity) cancelTimer = core.clock.at(nextAt, actOnDue)
  }

  function dropDemands(which: (demand: Demand) => boolean): void {
    const dropped = [...demands.items.values()].filter(which)
    for (const { notification } of dropped) void demands.put(slotOf(notification), null)
    if (dropped.length > 0) actOnDue()
  }

  function withdrawAnswered(sessionId: string, context: SessionContext | undefined): void {
    const isAnswered = (it: Notification): boolean => it.sessionId === sessionId && !isUnanswered(it, context)
    local.withdraw(isAnswered)
    dropDemands(({ notification }) => isAnswered(notification))
  }

  function focus({ client, focused }: { client: string; focused: boolean }): null {
    focusedUntil.delete(client)
    if (focused) {
      focusedUntil.set(client, core.clock.now() + scaled(FOCUS_LASTS_MS))
      for (const oldest of [...focusedUntil.keys()].slice(0, -MAX_FOCUSED_CLIENTS)) focusedUntil.delete(oldest)
      local.withdraw(() => true)
      dropDemands(({ signalledAt }) => signalledAt !== null)
    }
    actOnDue()
    return null
  }

  return {
    notify,
    actions: { focus },
    start() {
      demands.load()
      remote.start()
      for (const [slot, { notification, signalledAt }] of demands.items) {
        if (!isUnanswered(notification, core.context(notification.sessionId))) void demands.put(slot, null)
        else if (signalledAt !== null) local.raise(notification, true)
      }
      stopListening = core.onCommit(({ context }) => withdrawAnswered(context.id, context))
      actOnDue()
    },
    writesFor(id, view) {
      // No commit is heard of a deleted session.
      if (view === null) withdrawAnswered(id, undefined)
      return []
    },
    close() {
      stopListening()
      cancelTimer()
      local.close()
      remote.close()
      channels.close()
    },
  }
}
