import { attributeSession } from './attribute-session.js'
import { MATCH_SLACK_MS } from './find-call.js'
import { inSlices, type ProcessEntry, type ProcessTable } from './process-table.js'
import type { SessionProcesses } from './session-processes.js'
import { TableReading } from './table-reading.js'

function withDescendants(roots: readonly ProcessEntry[], reading: TableReading): Set<ProcessEntry> {
  const all = new Set(roots)
  // A set's iterator also visits what is added on the way.
  for (const entry of all) for (const child of reading.childrenOf(entry)) all.add(child)
  return all
}

/**
 * An orphan is a session's if it carries the session's marker, or is in one terminal session with a process that is.
 * A marked process whose parent lives and is not the session's was started by someone else, such as the user.
 */
function claimOrphans(
  sessions: readonly SessionProcesses[],
  orphans: readonly ProcessEntry[],
  reading: TableReading,
  ownPid: number,
): Map<string, ProcessEntry[]> {
  const claimed = new Map(sessions.map(({ id }): [string, ProcessEntry[]] => [id, []]))
  const ownLogin = reading.entry(ownPid)?.loginId
  const sessionOfLogin = new Map<number | null | undefined, string>()
  const sessionOfConversation = new Map(sessions.map(({ id, attachedTo }) => [attachedTo, id]))
  // An attached engine shares its terminal session with the user's own shell.
  for (const { id, processes } of sessions.filter(({ attachedTo }) => attachedTo === null)) {
    for (const process of processes) sessionOfLogin.set(reading.find(process)?.loginId, id)
  }
  for (const orphan of orphans) {
    const isTellingLogin = orphan.loginId !== null && orphan.loginId > 1 && orphan.loginId !== ownLogin
    const { marker, conversations = [] } = reading.details(orphan.pid) ?? {}
    const attached = conversations.map((id) => sessionOfConversation.get(id)).find(Boolean)
    const owner = marker ?? attached ?? (isTellingLogin ? sessionOfLogin.get(orphan.loginId) : undefined)
    claimed.get(owner ?? '')?.push(orphan)
  }
  return claimed
}

/** A command that turns out to sit waiting on the engine's pipe is a tool server that was started late. */
async function unmaskServers(session: SessionProcesses, table: ProcessTable): Promise<boolean> {
  const before = session.commands.length
  for (const command of session.commands.filter(({ mayBeServer }) => mayBeServer)) {
    const members = session.processes.filter(({ commandId }) => commandId === command.id)
    const readers = await table.having(
      'awaitsInput',
      members.map(({ pid }) => pid),
    )
    const inputs = await table.describe(readers.length > 0 ? members.map(({ pid }) => pid) : [])
    // A later stage of a pipeline waits on its input too, but that is not the engine's pipe.
    const enginePipe = inputs.get(members[0]?.pid ?? 0)?.input
    if (!readers.some((pid) => inputs.get(pid)?.input === enginePipe)) continue
    for (const member of members) Object.assign(member, { role: 'server', commandId: undefined, certain: true })
    session.commands = session.commands.filter((other) => other !== command)
  }
  return session.commands.length !== before
}

/** Reads the table once, and updates every session from it. `changed` are those with something new to store. */
export async function readSessions(
  table: ProcessTable,
  sessions: readonly SessionProcesses[],
  stopping: ReadonlySet<string>,
  previous: TableReading | undefined,
): Promise<{ reading: TableReading; changed: Set<SessionProcesses> }> {
  const { ownPid, startPrecisionMs: precisionMs } = table
  const at = table.now()
  const reading = new TableReading(await table.list(), at, previous)
  if (!reading.entry(ownPid)) throw new Error('the listing is partial, as it lacks the supervisor itself')

  const known = sessions.flatMap(({ processes }) => processes.flatMap((process) => reading.find(process) ?? []))
  const owned = withDescendants(known, reading)
  const orphans = reading.orphans().filter((entry) => !owned.has(entry))
  await reading.describe([...owned, ...orphans], table)
  const claimed = claimOrphans(sessions, orphans, reading, ownPid)
  await reading.describe(withDescendants([...claimed.values()].flat(), reading), table)

  const changed = new Set<SessionProcesses>()
  await inSlices(sessions, (session) => {
    const found = claimed.get(session.id) ?? []
    if (attributeSession({ session, reading, orphans: found, stopping, ownPid, precisionMs })) changed.add(session)
    // Whatever a call left behind is known by now, and has its own copy of the text.
    session.calls = session.calls.filter(({ to }) => to === null || to > at - 2 * MATCH_SLACK_MS)
  })
  for (const session of sessions) {
    if (session.commands.some(({ mayBeServer }) => mayBeServer) && (await unmaskServers(session, table)))
      changed.add(session)
  }
  return { reading, changed }
}
