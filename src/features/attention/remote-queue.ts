import { z } from 'zod'
import { BideError } from '../../actors/contract/bide-error.js'
import type { Params } from '../../actors/contract/params.js'
import type { Core } from '../../actors/extension.js'
import type { Notification } from '../../actors/contract/views.js'
import { isUnanswered, openShelf, storedNotification } from './notification-shelf.js'
import { type Attempt, type Outlets, type Remote, REMOTES } from './notifiers.js'

/** The pause before each attempt but the first. */
const RETRY_AFTER_MS = [5000, 30_000, 120_000]
/** For each remote, so that one that hangs does not hold up the other. */
const MAX_IN_FLIGHT = 4
/** Past this, news is dropped. Demands are not: a session has few open at once. */
const MAX_QUEUED = 1000

const delivery = z.object({
  notification: storedNotification,
  remote: z.enum(REMOTES),
  failures: z.int(),
  dueAt: z.number(),
})
type Delivery = z.infer<typeof delivery>

interface RemoteQueue {
  isSet(sessionId: string): boolean
  /** Resolves once it is stored, not once it is sent. */
  add(notification: Notification): Promise<unknown>
  /** Drops what is queued for a deleted session. */
  forget(sessionId: string): void
  start(): void
  /** Resolves once no attempt is in flight. */
  idle(): Promise<void>
  close(): void
}

/** Delivers notifications to the remote notifiers, with bounded retries that go on after a restart. */
export function remoteQueue(core: Core, outlets: Outlets, onLost: (lost: Notification) => void): RemoteQueue {
  const shelf = openShelf(core, 'remote', delivery)
  const inFlight: Record<Remote, Map<string, Promise<void>>> = { notifyUrl: new Map(), notifyCommand: new Map() }
  const attempts = (): Promise<void>[] => REMOTES.flatMap((it) => [...inFlight[it].values()])
  const remotesOf = (sessionId: string): Remote[] => REMOTES.filter((it) => core.settings(sessionId)[it] !== null)
  let cancelTimer = (): void => {}
  let closed = false

  function sendDue(): void {
    cancelTimer()
    if (closed) return
    const rank = ([, it]: [string, Delivery]): number => (it.notification.level === 'demand' ? 0 : 1)
    let nextAt = Infinity
    for (const [id, item] of [...shelf.items].sort((a, b) => rank(a) - rank(b))) {
      const busy = inFlight[item.remote]
      if (item.dueAt > core.clock.now()) nextAt = Math.min(nextAt, item.dueAt)
      else if (busy.size < MAX_IN_FLIGHT && !busy.has(id)) busy.set(id, core.track(send(id, item)))
    }
    if (nextAt < Infinity) cancelTimer = core.clock.at(nextAt, sendDue)
  }

  async function send(id: string, item: Delivery): Promise<void> {
    const result = await attempt(item)
    inFlight[item.remote].delete(id)
    if (closed) return
    const pauseMs = !result.sent && result.retry ? RETRY_AFTER_MS[item.failures] : undefined
    if (pauseMs !== undefined && shelf.items.has(id)) {
      const dueAt = core.clock.now() + pauseMs / core.settings().timeScale
      void shelf.put(id, { ...item, failures: item.failures + 1, dueAt })
    } else {
      void shelf.put(id, null)
      if (!result.sent) giveUp(item.notification, `${result.why}. Check ${item.remote}`)
    }
    sendDue()
  }

  async function attempt({ notification, remote, failures }: Delivery): Promise<Attempt> {
    const context = core.context(notification.sessionId)
    // News goes out with no session here too: it may be about a host that was lost.
    const isAnswered = notification.level === 'demand' && !isUnanswered(notification, context)
    if (isAnswered && (failures > 0 || !context)) return { sent: true }
    const settings = core.settings(notification.sessionId)
    const target = settings[remote]
    if (target === null) return { sent: false, why: 'its notifier is no longer set', retry: false }
    return outlets.remotes[remote](notification, target, settings)
  }

  function giveUp(notification: Notification, why: string): void {
    core.problem(`A notification from ${notification.sessionName} was not delivered: ${why}.`)
    onLost(notification)
  }

  return {
    isSet: (sessionId) => remotesOf(sessionId).length > 0,
    async add(notification) {
      if (shelf.items.size >= MAX_QUEUED && notification.level === 'news') {
        return giveUp(notification, `${MAX_QUEUED} are already queued`)
      }
      const writes = remotesOf(notification.sessionId).map((remote) => {
        const id = `${remote} ${notification.sessionId} ${notification.id}`
        return shelf.items.has(id) || shelf.put(id, { notification, remote, failures: 0, dueAt: core.clock.now() })
      })
      sendDue()
      return Promise.all(writes)
    },
    forget(sessionId) {
      for (const [id, { notification }] of shelf.items)
        if (notification.sessionId === sessionId) void shelf.put(id, null)
    },
    start() {
      shelf.load()
      sendDue()
    },
    async idle() {
      while (attempts().length > 0) await Promise.all(attempts())
    },
    close() {
      closed = true
      cancelTimer()
    },
  }
}

/** One attempt, past the queue, so that its outcome can be told at once. */
export async function testNotifier(
  core: Core,
  outlets: Outlets,
  { notifier, session }: Params<'testNotifier'>,
): Promise<null> {
  const sessionId = session && core.resolve(session)
  const settings = core.settings(sessionId)
  const target = settings[notifier]
  if (target === null) throw new BideError('refused', `${notifier} is not set; set it first.`)
  const test: Notification = {
    id: `test-${core.clock.now()}`,
    sessionId: sessionId ?? '',
    sessionName: 'a test',
    level: 'news',
    about: 'finished',
    text: `This is a test of ${notifier}. It needs no answer.`,
    origin: 'remote',
  }
  const result = await outlets.remotes[notifier](test, target, settings)
  if (!result.sent) throw new BideError('refused', `The test was not delivered: ${result.why}. Check ${notifier}.`)
  return null
}
