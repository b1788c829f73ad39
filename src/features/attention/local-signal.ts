import { messageOf } from '../../actors/contract/bide-error.js'
import type { Core } from '../../actors/extension.js'
import type { Notification } from '../../actors/contract/views.js'
import type { Outlets } from './notifiers.js'

interface LocalSignal {
  hasDesktop(sessionId: string): boolean
  /** `quietly` is for a demand that the desktop has shown before a restart. */
  raise(notification: Notification, quietly?: boolean): void
  /** With `sessionId`, it looks at that session's alone, so its cost does not grow with the inbox. */
  withdraw(which: (notification: Notification) => boolean, sessionId?: string): void
  /** Resolves once the desktop has taken or refused all that was raised. */
  idle(): Promise<unknown>
  /** Leaves on the desktop what is there. */
  close(): void
}

/** What is showing on this machine: on the desktop each notification, and in clients the one that ranks highest. */
export function localSignal(core: Core, outlets: Outlets, onUnshown: (it: Notification) => void): LocalSignal {
  /** By session, each with what takes it off the desktop. */
  const showing = new Map<string, Map<Notification, Promise<(() => void) | void>>>()
  /** Those of them that are demands, oldest first. */
  const demands = new Set<Notification>()
  let announced: Notification | null = null
  let reportedFailure = false
  let closed = false

  const hasDesktop = (id: string): boolean => outlets.desktop !== null && core.settings(id).desktopNotificationsEnabled

  function announce(newest: Notification | null): void {
    const signal = [newest, announced].find((it) => it && demands.has(it)) ?? [...demands].at(-1) ?? newest
    if (signal !== announced) core.announce({ type: 'attention', signal })
    announced = signal
  }

  async function showOnDesktop(notification: Notification): Promise<(() => void) | void> {
    try {
      if (hasDesktop(notification.sessionId)) return await outlets.desktop?.show(notification)
    } catch (error) {
      if (closed) return
      const cure = 'Repair that, or turn off desktopNotificationsEnabled'
      if (!reportedFailure) core.problem(`A desktop notification was not shown: ${messageOf(error)}. ${cure}.`)
      reportedFailure = true
      onUnshown(notification)
    }
  }

  function takeDown(which: (notification: Notification) => boolean, sessionId: string): void {
    const own = showing.get(sessionId)
    for (const [notification, shown] of own ?? []) {
      if (!which(notification)) continue
      own?.delete(notification)
      demands.delete(notification)
      void shown.then((remove) => remove?.())
    }
    if (own?.size === 0) showing.delete(sessionId)
  }

  return {
    hasDesktop,
    raise(notification, quietly = false) {
      const { id, sessionId, about, level } = notification
      const isOlder = (it: Notification): boolean => it.about === about
      if ([...(showing.get(sessionId)?.keys() ?? [])].some((it) => isOlder(it) && it.id === id)) return
      takeDown(isOlder, sessionId)
      const shown = quietly ? Promise.resolve() : core.track(showOnDesktop(notification))
      showing.set(sessionId, (showing.get(sessionId) ?? new Map()).set(notification, shown))
      if (level === 'demand') demands.add(notification)
      if (!quietly) outlets.ringBell()
      announce(notification)
    },
    withdraw(which, sessionId) {
      for (const id of sessionId === undefined ? showing.keys() : [sessionId]) takeDown(which, id)
      if (announced && !showing.get(announced.sessionId)?.has(announced)) announce(null)
    },
    idle: () => Promise.all([...showing.values()].flatMap((own) => [...own.values()])),
    close() {
      closed = true
    },
  }
}
