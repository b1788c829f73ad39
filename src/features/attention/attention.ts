import { setMaxListeners } from 'node:events'
import { z } from 'zod'
import type { Phone } from '../../actors/contract/phone.js'
import type { Core, Extension } from '../../actors/extension.js'
import { waitAtMost } from '../../io/system-clock.js'
import type { SessionContext } from '../../machines/session/context.js'
import type { Notification } from '../../actors/contract/views.js'
import { localSignal } from './local-signal.js'
import { isUnanswered, openShelf, storedNotification } from './notification-shelf.js'
import { type Outlets, findDesktop, postWebhook, runNotifyCommand } from './notifiers.js'
import { remoteQueue, testNotifier } from './remote-queue.js'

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

const slotOf = ({ sessionId, about }: Pick<Notification, 'sessionId' | 'about'>): string => `${sessionId} ${about}`

/** Decides whether, where and when a notification reaches the user. */
function createAttention(core: Core, outlets: Outlets, phone: Phone | undefined): Extension {
  const demands = openShelf(core, 'demand', demand)
  const local = localSignal(core, outlets, (unshown) => goRemote(standing(unshown)))
  const remote = remoteQueue(core, outlets, fallBack)
  phone?.listen({ delayed: fallBack, left: () => [...demands.items.values()].forEach(goRemote) })
  /** When each client's focus lapses. */
  const focusedUntil = new Map<string, number>()
  /** What demands have been about. With these few, a session's own are found without a look at all the others. */
  const topics = new Set<Notification['about']>()
  let timer: { dueAt: number; cancel(): void } | undefined
  let stopListening = (): void => {}

  const scaled = (windowMs: number): number => windowMs / core.settings().timeScale
  const focusEndsAt = (): number => Math.max(-Infinity, ...focusedUntil.values())
  const isFocused = (): boolean => focusEndsAt() > core.clock.now()

  const hasRemote = (sessionId: string): boolean => remote.isSet(sessionId) || phone?.isSet() === true
  const sendRemote = (it: Notification): Promise<unknown> => Promise.all([remote.add(it), phone?.add(it)])

  /** A demand that did not get out is signalled here instead. */
  function fallBack(unsent: Notification): void {
    if (unsent.level === 'demand' && unsent.origin === 'remote' && !standing(unsent)) void raiseDemand(unsent, true)
  }

  function standing(notification: Notification): Demand | undefined {
    const found = demands.items.get(slotOf(notification))
    return found?.notification.id === notification.id ? found : undefined
  }

  async function notify(notification: Notification): Promise<void> {
    const { level, origin, sessionId } = notification
    if (origin === 'remote' && (level === 'news' || hasRemote(sessionId))) await sendRemote(notification)
    else if (level === 'news') {
      if (!isFocused()) local.raise(notification)
      if (phone?.isAway()) await sendRemote(notification)
    } else if (!standing(notification)) {
      const goesRemote = hasRemote(sessionId) && (phone?.isAway() || !local.hasDesktop(sessionId))
      await Promise.all([goesRemote && sendRemote(notification), raiseDemand(notification, goesRemote)])
    }
  }

  async function raiseDemand(notification: Notification, wentRemote: boolean): Promise<void> {
    if (!isUnanswered(notification, core.context(notification.sessionId))) return
    const raised = { notification, signalledAt: null, wentRemote }
    topics.add(notification.about)
    const stored = demands.put(slotOf(notification), raised)
    actOn(raised)
    await stored
  }

  function goRemote(unseen: Demand | undefined): void {
    if (!unseen || unseen.wentRemote) return
    void sendRemote(unseen.notification)
    void demands.put(slotOf(unseen.notification), { ...unseen, wentRemote: true })
  }

  function dueAtOf({ signalledAt, wentRemote }: Demand): number {
    if (signalledAt === null) return focusEndsAt()
    return wentRemote ? Infinity : signalledAt + scaled(UNSEEN_FOR_MS)
  }

  function disarm(): void {
    timer?.cancel()
    timer = undefined
  }

  /** Takes a demand's next step if that is due, and has the timer ring no later than the step after. */
  function actOn(it: Demand): void {
    const [slot, now] = [slotOf(it.notification), core.clock.now()]
    if (dueAtOf(it) <= now) {
      if (it.signalledAt !== null) goRemote(it)
      else {
        void demands.put(slot, { ...it, signalledAt: now })
        local.raise(it.notification)
      }
    }
    const left = demands.items.get(slot)
    const dueAt = left ? dueAtOf(left) : Infinity
    if (dueAt >= (timer?.dueAt ?? Infinity)) return
    disarm()
    timer = { dueAt, cancel: core.clock.at(dueAt, actOnDue) }
  }

  function actOnDue(): void {
    disarm()
    // Acting on a demand moves it to the end of the shelf.
    for (const it of Array.from(demands.items.values())) actOn(it)
  }

  function withdrawAnswered(sessionId: string, context: SessionContext | undefined): void {
    local.withdraw((it) => !isUnanswered(it, context), sessionId)
    for (const about of topics) {
      const slot = slotOf({ sessionId, about })
      const found = demands.items.get(slot)
      if (found && !isUnanswered(found.notification, context)) void demands.put(slot, null)
    }
    if (demands.items.size === 0) disarm()
  }

  function focus({ client, focused }: { client: string; focused: boolean }): null {
    focusedUntil.delete(client)
    if (focused) {
      focusedUntil.set(client, core.clock.now() + scaled(FOCUS_LASTS_MS))
      for (const oldest of [...focusedUntil.keys()].slice(0, -MAX_FOCUSED_CLIENTS)) focusedUntil.delete(oldest)
      local.withdraw(() => true)
      for (const [slot, { signalledAt }] of demands.items) if (signalledAt !== null) void demands.put(slot, null)
    }
    actOnDue()
    return null
  }

  return {
    notify,
    actions: { testNotifier: (given) => testNotifier(core, outlets, given), focus },
    start() {
      demands.load()
      remote.start()
      for (const [slot, { notification, signalledAt }] of demands.items) {
        topics.add(notification.about)
        if (!isUnanswered(notification, core.context(notification.sessionId))) void demands.put(slot, null)
        else if (signalledAt !== null) local.raise(notification, true)
      }
      stopListening = core.onCommit(({ context }) => withdrawAnswered(context.id, context))
      actOnDue()
    },
    erasing(id) {
      // No commit is heard of a deleted session.
      withdrawAnswered(id, undefined)
      remote.forget(id)
      return []
    },
    async close() {
      stopListening()
      // A run with no daemon closes the moment that its session surfaces, and there may never be a next start.
      await outlets.linger(local.idle().then(remote.idle))
      disarm()
      local.close()
      remote.close()
      outlets.close()
    },
  }
}

/** What a notification in flight is given when Bide closes: enough for a first connection to a distant host. */
const GRACE_MS = 3000

interface Surroundings {
  platform: NodeJS.Platform
  env: NodeJS.ProcessEnv
  stderr: { isTTY?: boolean; write(text: string): unknown }
  graceMs?: number
}

/** Attention, on this machine's desktop and terminal, the notifiers in the settings, and the phone. */
export function attention(
  core: Core,
  { platform, env, stderr, graceMs = GRACE_MS }: Surroundings = process,
  phone?: Phone,
): Extension {
  const { clock } = core
  const closer = new AbortController()
  const closing = closer.signal
  setMaxListeners(0, closing)
  return createAttention(
    core,
    {
      desktop: findDesktop(platform, env, closing),
      ringBell: () => void (stderr.isTTY && stderr.write('\x07')),
      remotes: {
        notifyUrl: (it, url, { notifyFormat: format }) => postWebhook(it, { url, format, clock, closing }),
        notifyCommand: (it, command) => runNotifyCommand(it, { command, clock, closing }),
      },
      linger: (work) => waitAtMost(graceMs, work),
      close: () => closer.abort(),
    },
    phone,
  )
}
