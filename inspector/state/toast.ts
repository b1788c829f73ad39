import { signal } from '@preact/signals'
import { connection } from './daemon-link.js'

const NOTE_MS = 5000
const AWAY = 'Bide is not connected, so nothing was done. Try again once it is back.'

/** The outcome of the last action. An error stays until it is closed or replaced. */
export const toast = signal<{ kind: 'note' | 'error'; text: string } | null>(null)

export function note(text: string): void {
  const shown = { kind: 'note', text } as const
  toast.value = shown
  setTimeout(() => toast.peek() === shown && (toast.value = null), NOTE_MS)
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

/** Runs something that the user asked of the daemon, and says why if it fails. Resolves with whether it worked. */
export async function attempt(work: () => unknown): Promise<boolean> {
  try {
    // The client would keep the request for later, when a Dismiss could hit a question that the user has not seen.
    if (connection.peek() !== 'open') throw new Error(AWAY)
    if (toast.peek()?.kind === 'error') toast.value = null
    await work()
    return true
  } catch (error) {
    toast.value = { kind: 'error', text: messageOf(error) }
    return false
  }
}
