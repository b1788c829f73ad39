import type { ProcessIdentity, ProcessTable } from './process-table.js'

/** How long a process has to clean up after SIGTERM. */
const GRACE_MS = 3000
const FIRST_LOOK_MS = 20
const LONGEST_LOOK_MS = 250
/** Each round stops the forks of the one before, so even a fast forker is caught in a few. */
const MAX_FREEZE_ROUNDS = 8
const MAX_FORCE_ROUNDS = 6
/** `tree-kill` starts a `ps` for each process, so a larger tree is signalled from the listing instead. */
const MAX_TREE_KILL_PROCESSES = 16

export interface Targets {
  processes: readonly ProcessIdentity[]
  /** Those whose whole tree is among `processes`, with nothing spared or foreign in it, and whose parent is not. */
  wholeTrees: readonly ProcessIdentity[]
}

export const keyOf = ({ pid, start }: ProcessIdentity): string => `${pid} ${start}`

/** A stopped process can neither fork nor give up its id, so what follows acts on exactly what was listed. */
async function freeze(
  table: ProcessTable,
  findTargets: () => Promise<Targets>,
  frozen: Map<string, ProcessIdentity>,
): Promise<Targets> {
  for (let round = 1; ; round++) {
    const targets = await findTargets()
    const moving = targets.processes.filter((process) => !frozen.has(keyOf(process)))
    if (moving.length === 0 || round === MAX_FREEZE_ROUNDS) return targets
    for (const process of moving) frozen.set(keyOf(process), process)
    await table.signal(moving, 'SIGSTOP')
  }
}

async function force(table: ProcessTable, findTargets: () => Promise<Targets>): Promise<void> {
  const frozen = new Map<string, ProcessIdentity>()
  try {
    const { processes, wholeTrees } = await freeze(table, findTargets, frozen)
    if (processes.length <= MAX_TREE_KILL_PROCESSES) for (const root of wholeTrees) await table.killTree?.(root)
    await table.signal(processes, 'SIGKILL')
  } finally {
    // If a listing failed half way, nothing may be left frozen.
    await table.signal([...frozen.values()], 'SIGCONT')
  }
}

/**
 * Ends processes politely and then by force, and returns those that are still there. `findTargets` reads the table
 * afresh each time, so that what they start meanwhile is ended too.
 */
export async function endProcesses(
  table: ProcessTable,
  findTargets: () => Promise<Targets>,
  first: Targets,
): Promise<readonly ProcessIdentity[]> {
  // A child born while the table was being read can be missing from it, so an empty answer is checked once more.
  const findLeft = async (): Promise<readonly ProcessIdentity[]> => {
    const { processes } = await findTargets()
    return processes.length > 0 ? processes : (await findTargets()).processes
  }
  let left = first.processes
  await table.signal(left, 'SIGTERM')
  const forceAt = table.now() + GRACE_MS
  for (let lookMs = FIRST_LOOK_MS; left.length > 0 && table.now() < forceAt; lookMs *= 2) {
    await table.pause(Math.min(lookMs, LONGEST_LOOK_MS))
    left = await findLeft()
  }
  for (let round = 1; left.length > 0 && round <= MAX_FORCE_ROUNDS; round++) {
    await force(table, findTargets)
    await table.pause(FIRST_LOOK_MS * round ** 2)
    left = await findLeft()
  }
  return left
}
