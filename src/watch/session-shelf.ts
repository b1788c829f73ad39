import type { Store } from '../actors/contract/store.js'
import { type SessionProcesses, sessionProcessesSchema } from './session-processes.js'

export interface SessionShelf {
  load(): SessionProcesses[]
  save(session: SessionProcesses): void
  remove(sessionId: string): void
}

const PREFIX = 'processes'

function parse(text: string): SessionProcesses | undefined {
  try {
    return sessionProcessesSchema.parse(JSON.parse(text))
  } catch {
    return undefined
  }
}

/** Keeps each session's processes in the store. `inBackground` gets each write, as nobody waits for one. */
export function sessionShelf(
  store: Store,
  inBackground: (write: Promise<void>) => void,
  problem: (text: string) => void,
): SessionShelf {
  const stored = new Set<string>()
  return {
    load: () =>
      [...store.scan({ prefix: [PREFIX] })].flatMap(({ key, value }) => {
        const session = parse(value)
        stored.add(String(key[1]))
        if (!session) problem(`The record of session ${key[1]}'s processes is damaged; its commands lose their text.`)
        return session ?? []
      }),
    save(session) {
      stored.add(session.id)
      inBackground(store.commit([{ key: [PREFIX, session.id], value: JSON.stringify(session) }]))
    },
    remove(sessionId) {
      if (stored.delete(sessionId)) inBackground(store.commit([{ key: [PREFIX, sessionId], value: null }]))
    },
  }
}
