import { signal } from '@preact/signals'

const NOTE_MS = 5000

/** An answer that came too soon. It is told in passing, since the next try will work. */
export class Unread extends Error {}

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
export async function attempt(work: () => unknown, { clearsNote = false } = {}): Promise<boolean> {
  try {
    if (toast.peek()?.kind === 'error' || clearsNote) toast.value = null
    await work()
    return true
  } catch (error) {
    if (error instanceof Unread) note(error.message)
    else toast.value = { kind: 'error', text: messageOf(error) }
    return false
  }
}
