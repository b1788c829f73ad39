import type { Store } from '../actors/contract/store.js'
import { type SessionProcesses, sessionProcessesSchema } from './session-processes.js'

export interface SessionShelf {
  load(): SessionProcesses[]
  save(session: SessionProcesses): void
  remove(sessionId: string): void
  /** Resolves once every write so far is on disk, or has failed. */
  written(): Promise<void>
}

const PREFIX = 'processes'

function parse(text: string): SessionProcesses | undefined {
  try {
    return sessionProcessesSchema.parse(JSON.parse(text))
  } catch {
    return undefined
  }
}

/** Keeps each session's processes in the store. `inBackground` gets each write, to report its failure. */
export function sessionShelf(
  store: Store,
  inBackground: (write: Promise<void>) => void,
  problem: (text: string) => void,
): SessionShelf {
  const stored = new Set<string>()
  let lastWrite = Promise.resolve()
  const write = (sessionId: string, value: string | null): void => {
    const commit = store.commit([{ key: [PREFIX, sessionId], value }])
    inBackground(commit)
    lastWrite = commit.catch(() => {})
  }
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
      write(session.id, JSON.stringify(session))
    },
    remove(sessionId) {
      if (stored.delete(sessionId)) write(sessionId, null)
    },
    written: () => lastWrite,
  }
}
