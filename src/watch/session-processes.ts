import { z } from 'zod'
import type { Key, Store } from '../actors/contract/ports.js'
import { readJson } from '../detect/read-json.js'

export interface SessionShelf {
  load(): SessionProcesses[]
  save(session: SessionProcesses): void
  remove(sessionId: string): void
  /** Resolves once every write so far is on disk, or has failed. */
  written(): Promise<void>
}

const PREFIX = 'processes'

export const shelfKey = (sessionId: string): Key => [PREFIX, sessionId]

/** Keeps each session's processes in the store. `inBackground` gets each write, to report its failure. */
export function sessionShelf(
  store: Store,
  inBackground: (write: Promise<void>) => void,
  problem: (text: string) => void,
): SessionShelf {
  const stored = new Set<string>()
  let lastWrite = Promise.resolve()
  const write = (sessionId: string, value: string | null): void => {
    const commit = store.commit([{ key: shelfKey(sessionId), value }])
    inBackground(commit)
    lastWrite = commit.catch(() => {})
  }
  return {
    load: () =>
      [...store.scan({ prefix: [PREFIX] })].flatMap(({ key, value }) => {
        const session = readJson(sessionProcessesSchema, value)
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

const toolCall = z.object({
  id: z.string(),
  title: z.string(),
  command: z.string().nullable(),
  from: z.number(),
  /** Null while it is open. */
  to: z.number().nullable(),
})

const ownedProcess = z.object({
  pid: z.number(),
  start: z.string(),
  /** `engine` covers its launchers, `shell` is one that stays for many commands, `server` is any other helper. */
  role: z.enum(['engine', 'shell', 'server', 'command']),
  commandId: z.string().optional(),
  /** A helper's role is worked out afresh at each reading, unless it is certain. */
  certain: z.boolean().optional(),
  /** An application or a shared server. It is never signalled, and what runs below it is not the session's. */
  spared: z.boolean().optional(),
})

const foundCommand = z.object({
  id: z.string(),
  callId: z.string().nullable(),
  typed: z.string().nullable(),
  /** The arguments of its first process. */
  firstArguments: z.string(),
  startedAt: z.number(),
  /** Its first process was tied to the call by its arguments, and not by time alone. */
  matched: z.boolean(),
  /** Nothing but its behaviour can tell it from a tool server. */
  mayBeServer: z.boolean(),
  /** The process groups and output pipes that it was seen with. An orphan that shares one came from it. */
  ties: z.array(z.string()),
})

/** All that is known of one session's processes. It is stored, so that a restart loses no proof. */
const sessionProcessesSchema = z.object({
  id: z.string(),
  attachedTo: z.string().nullable(),
  namesCommands: z.boolean(),
  toolServer: z.array(z.string()),
  /** When the present engine finished its start-up; null until then. */
  readyAt: z.number().nullable(),
  /** When its first engine on record started, and when its processes were last read. */
  since: z.number().optional(),
  seenAt: z.number().optional(),
  /** The terminal, pane or editor that its engines were started in. */
  surroundings: z.array(z.string()).optional(),
  /** When it first started an application, from which the user can start things that carry its marker. */
  lentAt: z.number().optional(),
  /** The `BIDE_SESSION` that an attached engine inherited from a shared server. */
  strayMarker: z.string().optional(),
  calls: z.array(toolCall),
  processes: z.array(ownedProcess),
  commands: z.array(foundCommand),
})

export type SessionProcesses = z.infer<typeof sessionProcessesSchema>
export type ToolCall = z.infer<typeof toolCall>
export type OwnedProcess = z.infer<typeof ownedProcess>
export type FoundCommand = z.infer<typeof foundCommand>

/** For a session with no record. Its start-up counts as long past, so that an application of its is known and spared. */
export function unseenSession(id: string, surroundings: string[]): SessionProcesses {
  return {
    id,
    attachedTo: null,
    namesCommands: false,
    toolServer: [],
    readyAt: 0,
    surroundings,
    calls: [],
    processes: [],
    commands: [],
  }
}
