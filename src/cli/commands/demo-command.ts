import { rmSync } from 'node:fs'
import { mkdtemp } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { Supervisor } from '../../actors/contract/api.js'
import type { SessionView } from '../../actors/contract/views.js'
import { demoEngine } from '../../io/engines/demo/demo-engine.js'
import { createSupervisor } from '../../supervisor.js'
import type { Cli } from '../cli.js'
import type { Define } from '../registry.js'
import { cutShort, EXIT_CODES } from '../run/run-outcome.js'
import { Progress } from '../run/run-progress.js'
import { playTasks, TASKS_TITLE } from '../tasks/demo-tasks.js'
import { oneLine } from '../text/terminal-text.js'

/** Half an hour passes in 3 s. */
const TIME_SCALE = 600

const TOUR = [
  {
    prompt: 'wait 2',
    name: 'quiet-wait',
    title: 'A quiet wait: the turn ends while a build runs, and nobody is called',
  },
  { prompt: 'probe', name: 'probe', title: 'A probe: the wording is unclear, so Bide asks the agent instead of you' },
  { prompt: 'question', name: 'question', title: 'A question: it reaches you at once, although a job is running' },
  {
    prompt: 'nudges',
    name: 'nudges',
    title: 'Three nudges: a job stays silent, and Bide checks in before it calls you',
  },
]

export const demo: Define = (command, cli) => {
  command.action(async () => {
    const { paint } = cli
    const say = (text: string): void => void (cli.json || cli.print(null, text))
    const cut = cutShort(undefined)
    const folder = await mkdtemp(join(tmpdir(), 'bide-demo-'))
    const settings = { timeScale: TIME_SCALE, autoNudgeEnabled: true }
    const bide = await createSupervisor({
      dataDir: join(folder, 'data'),
      settings,
      engines: [demoEngine()],
      notifier: { notify() {} },
    })
    leaveNothing(bide, folder)
    say(
      `${paint('bold', 'A tour of Bide.')} The agent is a script, with no model or account; its processes and Bide are real.`,
    )
    say(`Half an hour passes in ${1800 / TIME_SCALE} seconds.`)
    try {
      for (const [index, { title, ...story }] of TOUR.entries()) {
        if (cut.signal.aborted) break
        say(`\n${paint('bold', `${index + 1}. ${title}`)}`)
        const { id, inbox } = await play(bide, { ...cli, paintNote: paint, note: say }, story, cut.signal)
        if (inbox)
          cli.print(
            { type: 'result', id, reason: inbox.reason, text: inbox.text },
            `${paint('green', `→ your inbox (${inbox.reason}):`)} ${oneLine(inbox.text)}`,
          )
        await bide.stop({ session: id })
      }
      if (!cut.signal.aborted) {
        say(`\n${paint('bold', `${TOUR.length + 1}. ${TASKS_TITLE}`)}`)
        await playTasks(bide, { ...cli, paintNote: paint, note: say }, folder, cut.signal)
      }
    } finally {
      await bide.close()
    }
    if (cut.ending) process.exitCode = EXIT_CODES[cut.ending]
    else
      say('\nNext: `bide doctor` finds your agents, `bide run "…"` runs one, and `bide serve --open` shows them all.')
  })
}

/** The process also exits at once when its reader has gone, and the agent, being detached, would outlive it. */
function leaveNothing(bide: Supervisor, folder: string): void {
  let agentPid: number | null = null
  bide.subscribe((event) => {
    if (event.type === 'session') agentPid = event.session.enginePid
  })
  process.once('exit', () => {
    rmSync(folder, { recursive: true, force: true })
    try {
      // It is this process's own child, and leads the group that its jobs are in.
      if (agentPid !== null) process.kill(-agentPid, 'SIGKILL')
    } catch {
      // It has just ended.
    }
  })
}

/** Shows one session as it goes, until it needs the user. */
async function play(
  bide: Supervisor,
  cli: Cli,
  { prompt, name }: { prompt: string; name: string },
  signal: AbortSignal,
): Promise<SessionView> {
  let latest = await bide.create({ name: `demo-${name}`, engine: 'demo' })
  const progress = new Progress(cli, latest, 0, 1)
  let unsubscribe = (): void => {}
  await new Promise<void>((resolve, reject) => {
    unsubscribe = bide.subscribe((event) => {
      if (event.type !== 'session' || event.session.id !== latest.id) return
      latest = event.session
      // The tour tells of the inbox item itself, and ends there even if a run would go on.
      progress.show(latest.inbox ? { ...event, rows: event.rows.filter(({ kind }) => kind !== 'decision') } : event)
      const hidden = event.rows.find((row) => row.kind === 'reply' && row.hidden)
      if (hidden?.kind === 'reply')
        cli.note(cli.paint('dim', `         (its answer stays hidden: ${oneLine(hidden.text)})`))
      if (latest.inbox) resolve()
    })
    signal.addEventListener('abort', () => resolve())
    if (signal.aborted) resolve()
    bide.send({ session: latest.id, text: prompt }).catch(reject)
  })
  unsubscribe()
  progress.close()
  return latest
}
