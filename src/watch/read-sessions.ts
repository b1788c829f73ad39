import { attributeSession } from './attribute-session.js'
import { callsByText, MATCH_SLACK_MS } from './find-call.js'
import { OrphanClaims } from './ownership.js'
import { inSlices, type ProcessTable } from './process-table.js'
import { pidsOf } from './running-commands.js'
import type { SessionProcesses } from './session-processes.js'
import { TableReading } from './table-reading.js'

/** A command that turns out to sit waiting on the engine's pipe is a tool server that was started late. */
async function unmaskServers(session: SessionProcesses, table: ProcessTable): Promise<boolean> {
  const before = session.commands.length
  for (const command of session.commands.filter(({ mayBeServer }) => mayBeServer)) {
    const members = session.processes.filter(({ commandId }) => commandId === command.id)
    const readers = await table.having('awaitsInput', pidsOf(members))
    const inputs = await table.describe(readers.length > 0 ? pidsOf(members) : [])
    const first = inputs.get(members[0]?.pid ?? 0)
    // A later stage of a pipeline waits on its input too, but that is not the engine's pipe.
    if (!first || !readers.some((pid) => inputs.get(pid)?.input === first.input)) continue
    // It may have become its own program only since the reading, and the next one then gives it its call.
    if (callsByText(session.calls, first.argv, command.startedAt, table.startPrecisionMs).length > 0) continue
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
): Promise<{ reading: TableReading; changed: Set<SessionProcesses>; doubted: Set<string> }> {
  const { ownPid, startPrecisionMs: precisionMs } = table
  const at = table.now()
  const reading = new TableReading(await table.list(), at, previous)
  if (!reading.entry(ownPid)) throw new Error('the listing is partial, as it lacks the supervisor itself')

  const known = sessions.flatMap(({ processes }) => processes.flatMap((process) => reading.find(process) ?? []))
  const claims = new OrphanClaims(sessions, reading, table)
  const claimed = await claims.claim(reading.withDescendants(known))
  await reading.describe(reading.withDescendants([...claimed.values()].flat()), table)

  const changed = new Set<SessionProcesses>()
  await inSlices(sessions, (session) => {
    const found = claimed.get(session) ?? []
    if (attributeSession({ session, reading, orphans: found, stopping, ownPid, precisionMs })) changed.add(session)
    session.seenAt = at
    // Whatever a call left behind is known by now, and has its own copy of the text.
    session.calls = session.calls.filter(({ to }) => to === null || to > at - 2 * MATCH_SLACK_MS)
  })
  for (const session of sessions) {
    if (session.commands.some(({ mayBeServer }) => mayBeServer) && (await unmaskServers(session, table)))
      changed.add(session)
  }
  return { reading, changed, doubted: claims.doubted }
}
