import { openDataFolder } from '../../dist/io/store/open-data-folder.js'
import { scriptedEngine } from '../../dist/testing/index.js'
import { openSupervisor } from '../../dist/supervisor.js'
import { scratchFolder } from './scratch-folder.mjs'

/** A reply for each common verdict, and the status that it leads to. */
export const REPLIES = {
  held: "Waiting on a background process to finish — I'll continue once it completes.",
  surfaced: `The flaky test came from a shared temp folder. Two workers wrote \`state.json\` at once, and the second won.

- **\`src/store.ts\`** takes a lock before it writes, and releases it in a \`finally\` block.
- Each test gets its own folder, so they can run in parallel again.

All 214 tests pass, ten times in a row.`,
}

const AT_ONCE = 500

/** A supervisor with its default extensions and a scripted engine. `onCommit` sees the writes of every commit. */
export async function openRig({ dataDir = scratchFolder(), durable = true, clock, settings, onCommit } = {}) {
  const real = openDataFolder(dataDir, { durable })
  const store = { ...real, commit: (writes) => (onCommit?.(writes), real.commit(writes)) }
  // A scripted engine remembers each of its agents, so each batch gets a new one and the memory measured is Bide's.
  let engine = scriptedEngine()
  const { supervisor } = await openSupervisor({
    dataDir,
    store,
    clock,
    engines: [{ ...engine, start: (launch, report) => engine.start(launch, report) }],
    settings: { desktopNotificationsEnabled: false, ...settings },
    onProblem(text) {
      console.error(text)
      process.exitCode = 1
    },
  })

  async function holdBatch(count) {
    engine = scriptedEngine()
    const wanted = { prompt: 'Run the build', cwd: dataDir, env: {} }
    const made = await Promise.all(Array.from({ length: count }, () => supervisor.create(wanted)))
    await supervisor.settled()
    const agents = made.map(({ id }) => engine.agent(id))
    await Promise.all(agents.map((agent) => agent.reply(REPLIES.held)))
    return agents
  }

  return {
    supervisor,
    dataDir,
    agent: (id) => engine.agent(id),
    /** Makes sessions that have had one turn and are held, and gives their agents. */
    async hold(count) {
      const agents = []
      while (agents.length < count) agents.push(...(await holdBatch(Math.min(AT_ONCE, count - agents.length))))
      await supervisor.settled()
      return agents
    },
    /** A figure counts only if the sessions did what the benchmark says that they did. */
    async expect(status, count) {
      const { sessions } = await supervisor.status()
      if (sessions[status] !== count) throw new Error(`Expected ${count} ${status}, got ${JSON.stringify(sessions)}`)
    },
  }
}
