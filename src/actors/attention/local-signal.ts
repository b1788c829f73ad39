import type { Notification } from '../../machines/session/parts.js'
import { messageOf } from '../contract/bide-error.js'
import type { Core } from '../core.js'
import type { Channels } from './channels.js'

export interface LocalSignal {
  hasDesktop(sessionId: string): boolean
  /** `quietly` is for a demand that the desktop has shown before a restart. */
  raise(notification: Notification, quietly?: boolean): void
  withdraw(which: (notification: Notification) => boolean): void
  /** Leaves on the desktop what is there. */
  close(): void
}

/** What is showing on this machine: on the desktop each notification, and in clients the one that ranks highest. */
export function localSignal(core: Core, channels: Channels, onUnshown: (it: Notification) => void): LocalSignal {
  /** Oldest first, each with what takes it off the desktop. */
  const showing = new Map<Notification, Promise<(() => void) | void>>()
  let announced: Notification | null = null
  let reportedFailure = false
  let closed = false

  const hasDesktop = (id: string): boolean => channels.desktop !== null && core.settings(id).desktopNotificationsEnabled

  function announce(news: Notification | null): void {
    const signal = [...showing.keys()].findLast(({ level }) => level === 'demand') ?? news
    if (signal !== announced) core.announce({ type: 'attention', signal })
    announced = signal
  }

  async function showOnDesktop(notification: Notification): Promise<(() => void) | void> {
    try {
      if (hasDesktop(notification.sessionId)) return await channels.desktop?.show(notification)
    } catch (error) {
      if (closed) return
      const cure = 'Repair that, or turn off desktopNotificationsEnabled'
      if (!reportedFailure) core.problem(`A desktop notification was not shown: ${messageOf(error)}. ${cure}.`)
      reportedFailure = true
      onUnshown(notification)
    }
  }

  function takeDown(which: (notification: Notification) => boolean): void {
    for (const [notification, shown] of showing) {
      if (!which(notification)) continue
      showing.delete(notification)
      void shown.then((remove) => remove?.())
    }
  }

  return {
    hasDesktop,
    raise(notification, quietly = false) {
      const { id, sessionId, about } = notification
      const isOlder = (it: Notification): boolean => it.sessionId === sessionId && it.about === about
      if ([...showing.keys()].some((it) => isOlder(it) && it.id === id)) return
      takeDown(isOlder)
      showing.set(notification, quietly ? Promise.resolve() : core.track(showOnDesktop(notification)))
      if (!quietly) channels.ringBell()
      announce(notification)
    },
    withdraw(which) {
      takeDown(which)
      if (announced && !showing.has(announced)) announce(null)
    },
    close() {
      closed = true
    },
  }
}
