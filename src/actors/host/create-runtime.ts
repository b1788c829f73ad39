import { nanoid } from 'nanoid'
import type { InspectionEvent } from 'xstate'
import { messageOf } from '../contract/bide-error.js'
import type { Clock } from '../contract/clock.js'
import { settingsSchema } from '../contract/settings.js'
import { AuditLog } from '../store/audit-log.js'
import { Directory } from '../store/directory.js'
import { keys } from '../store/keys.js'
import { Ledger } from '../store/ledger.js'
import { ChangeFeed } from './change-feed.js'
import { History } from './history.js'
import { Listeners } from './listeners.js'
import { Runners } from './runners.js'
import type { Ports, Runtime } from './runtime.js'
import { Work } from './work.js'

/** Each callback hands back the work that it caused, so that a manual clock can wait for that before it moves on. */
function settling(clock: Clock, work: Work): Clock {
  return {
    now: () => clock.now(),
    sleptMs: () => clock.sleptMs?.() ?? 0,
    at: (dueAt, callback) =>
      clock.at(dueAt, () => {
        callback()
        return work.settled()
      }),
  }
}

/** The machine's sleep over all runs. It is stored, so that a session that was not loaded can allow for it later. */
function sleepCounter(ledger: Ledger, clock: Clock): () => number {
  const earlierMs = (Number(ledger.store.get(keys.sleptMs)) || 0) - (clock.sleptMs?.() ?? 0)
  let storedMs = earlierMs + (clock.sleptMs?.() ?? 0)
  return () => {
    const totalMs = earlierMs + (clock.sleptMs?.() ?? 0)
    if (totalMs !== storedMs) ledger.commitSoon([{ key: keys.sleptMs, value: String(totalMs) }])
    return (storedMs = totalMs)
  }
}

export function createRuntime(
  ports: Ports,
  { problem, act }: Pick<Runtime, 'problem' | 'act'>,
  inspect?: (event: InspectionEvent) => void,
): Runtime {
  const work = new Work()
  const clock = settling(ports.clock, work)
  const onError = (error: unknown): void => problem(`A listener threw: ${messageOf(error)}`)
  const onHealth = (isHealthy: boolean): void => {
    if (runners.root.getSnapshot().status === 'active')
      runners.root.send({ type: isHealthy ? 'store.recovered' : 'store.failed' })
  }
  const ledger = new Ledger({ store: ports.store, work, problem, onHealth })
  const directory = new Directory(ledger)
  const history = new History(ledger, onError)
  if (inspect) history.inspectors.add(inspect)
  const runners = new Runners(clock, work, inspect && ((event) => history.inspectors.emit(event)))
  return {
    ports,
    clock,
    boot: nanoid(8),
    startedAt: clock.now(),
    work,
    ledger,
    directory,
    runners,
    history,
    feed: new ChangeFeed(ledger, directory, onError),
    audit: new AuditLog(ledger, directory),
    commits: new Listeners(onError),
    extensions: [],
    settings: settingsSchema.parse(ports.settings),
    sleptMs: sleepCounter(ledger, clock),
    problem,
    act,
  }
}
