import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { closeSync, existsSync, openSync, readFileSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { stripVTControlCharacters } from 'node:util'
import { BideError, closedError, messageOf } from '../../actors/contract/bide-error.js'
import type { Key, Write } from '../../actors/contract/ports.js'
import type { CommandResult } from '../../actors/contract/task-views.js'
import type { CommandView } from '../../actors/contract/views.js'
import type { Core } from '../../actors/extension.js'
import { identify, isRunning, type ProcessIdentity, seemsRunning } from '../../io/engines/process/process-identity.js'
import { makeFolder } from '../../io/files.js'
import { tailOf } from '../../io/run-shell.js'
import { withoutStores } from '../../io/store/store-descriptors.js'

/**
 * It starts its command only on Bide's word, which comes once its id is stored, so no command runs unknown. It writes
 * the exit code down for whichever Bide is there by then, and takes with it what the command left in the background.
 */
const KEEPER = 'read go || exit; trap : TERM; "$@" </dev/null; echo $? >"$0"; kill -9 0'
const LOOK_EVERY_MS = 100
const GRACE_MS = 2000
/** The output goes to disk, so a command that writes more than this is stopped. */
const MAX_OUTPUT_MB = 256

export interface Step {
  argv: string[]
  /** For `bide ps`. By default its arguments. */
  shown?: string
  cwd: string
  env: Record<string, string>
  /** Its limit, where the session's chart keeps none. */
  limitMs?: number
  /** To end it halfway would damage the user's checkout. */
  mustFinish?: boolean
}

interface Started {
  identity: ProcessIdentity
  shown: string
  startedAt: number
  mustFinish: boolean
  /** Why Bide ended it. It finishes the sentence "The command …". */
  endedAs?: string
}

/** A check, a merge or the making of a worktree. Done again after a crash, it gets the answers that it got before. */
export interface Run {
  /** Runs a command that outlives Bide, after the session's earlier ones have ended. It throws once the run is cancelled. */
  step(name: string, step: Step): Promise<CommandResult>
  /** Resolves when none of the session's commands runs. */
  idle(): Promise<void>
  recall(name: string): string | undefined
  remember(name: string, value: string): Promise<void>
}

const PROCESSES = 'taskProcess'
const NOTES = 'taskNote'

const commandId = ({ identity, startedAt }: Started): string => `${identity.pid}-${startedAt.toString(36).slice(-4)}`

async function below(root: ProcessIdentity): Promise<ProcessIdentity[]> {
  const { default: pidtree } = await import('pidtree')
  const found = (await pidtree(root.pid).catch(() => [])).flatMap((pid) => identify(pid) ?? [])
  return isRunning(root) ? found : []
}

/** Ends a keeper's group, and what has left that group but is still below it. */
async function endKeeper(keeper: ProcessIdentity): Promise<void> {
  const all = [keeper, ...(await below(keeper))]
  for (const signal of ['SIGTERM', 'SIGKILL']) {
    for (const one of all.filter(isRunning)) {
      try {
        process.kill(one === keeper ? -one.pid : one.pid, signal)
      } catch {
        // It went with its group.
      }
    }
    for (let waited = 0; waited < GRACE_MS && all.some(seemsRunning); waited += 20) await delay(20)
  }
}

/** Runs the commands of checks, set-ups and merges, so that a restart of Bide neither ends nor repeats them. */
export class LastingRuns {
  readonly #live = new Set<{ session: string; run: string; isCancelled: boolean }>()
  #isClosed = false

  constructor(private readonly core: Core) {}

  /** What the run has stored is forgotten once `work` has ended, unless Bide is closing. */
  async carryOut(session: string, run: string, work: (run: Run) => Promise<void>): Promise<void> {
    const { store } = this.core
    const live = { session, run, isCancelled: false }
    const folder = join(this.core.dataDir, 'sessions', session, `task-${run}`)
    const goOn = (): void => {
      if (this.#isClosed) throw closedError()
      if (live.isCancelled) throw new BideError('refused', 'It was stopped.')
    }
    this.#live.add(live)
    try {
      await work({
        step: (name, step) => this.#step([PROCESSES, session, run, name], folder, step, goOn),
        idle: () => this.#idle(session),
        recall: (name) => store.get([NOTES, session, run, name]),
        remember: (name, value) => store.commit([{ key: [NOTES, session, run, name], value }]),
      })
    } finally {
      this.#live.delete(live)
      if (!this.#isClosed) {
        await this.cancel(session, run)
        await store.commit(this.erasing(session, run))
        rmSync(folder, { recursive: true, force: true })
      }
    }
  }

  /** The writes that erase what is stored of one run of a session, or of all. */
  erasing(...under: [session: string] | [session: string, run: string]): Write[] {
    const stored = [PROCESSES, NOTES].flatMap((table) => [...this.core.store.scan({ prefix: [table, ...under] })])
    return stored.map(({ key }) => ({ key, value: null }))
  }

  /** Cancels one run of a session, or all. Resolves when their processes are gone. */
  async cancel(session: string, run?: string): Promise<void> {
    for (const live of this.#live) live.isCancelled ||= live.session === session && live.run === (run ?? live.run)
    const running = this.#running(run === undefined ? [session] : [session, run])
    await Promise.all(running.filter(({ mustFinish }) => !mustFinish).map(({ identity }) => endKeeper(identity)))
  }

  commands(session?: string): Promise<CommandView[]> {
    return Promise.all(
      this.#running(session === undefined ? [] : [session]).map(async (started) => ({
        id: commandId(started),
        session: String(started.key[1]),
        command: started.shown,
        pids: [started.identity, ...(await below(started.identity))].map(({ pid }) => pid),
        leftover: false,
        startedAt: started.startedAt,
        cpuShare: null,
        memoryMb: null,
      })),
    )
  }

  /** False if no such command of a run is going. */
  async stopCommand(id: string): Promise<boolean> {
    const found = this.#running([]).find((started) => commandId(started) === id)
    if (found?.mustFinish) throw new BideError('refused', 'That command changes your checkout; let it finish.')
    if (found) await this.#end(found.key, 'was stopped by the user')
    return found !== undefined
  }

  close(): void {
    this.#isClosed = true
  }

  #read(key: Key): Started | undefined {
    const text = this.core.store.get(key)
    return text === undefined ? undefined : JSON.parse(text)
  }

  #running(under: Key): (Started & { key: Key })[] {
    return Array.from(this.core.store.scan({ prefix: [PROCESSES, ...under] }), ({ key, value }) => ({
      ...(JSON.parse(value) as Started),
      key,
    })).filter(({ identity }) => seemsRunning(identity))
  }

  async #idle(session: string): Promise<void> {
    while (!this.#isClosed && this.#running([session]).length > 0) await delay(LOOK_EVERY_MS)
    if (this.#isClosed) throw closedError()
  }

  async #end(key: Key, endedAs: string): Promise<void> {
    const started = this.#read(key)
    if (!started) return
    await this.core.store.commit([{ key, value: JSON.stringify({ ...started, endedAs }) }]).catch(() => {})
    await endKeeper(started.identity)
  }

  async #step(key: Key, folder: string, step: Step, goOn: () => void): Promise<CommandResult> {
    const files = { output: join(folder, `${key[3]}.out`), code: join(folder, `${key[3]}.code`) }
    const readCode = (): string => (existsSync(files.code) ? readFileSync(files.code, 'latin1').trim() : '')
    goOn()
    await this.#follow(key, files.output, step)
    // One that left no trace never began, or ended with the machine.
    if (readCode() === '' && !this.#read(key)?.endedAs) {
      await this.#idle(String(key[1]))
      makeFolder(folder)
      const begun = await this.#begin(key, files, step, goOn)
      if ('how' in begun) return begun
      await this.#follow(key, files.output, step, begun.exited)
    }
    if (!step.mustFinish) goOn()
    const code = readCode()
    const endedAs = this.#read(key)?.endedAs
    const file = openSync(files.output, 'a+')
    const output = stripVTControlCharacters(tailOf(file))
    closeSync(file)
    const how = endedAs ?? (code === '' ? 'was killed' : `exited with code ${code}`)
    return { passed: code === '0' && !endedAs, how, output }
  }

  async #begin(
    key: Key,
    files: { output: string; code: string },
    { argv, shown = argv.join(' '), cwd, env, mustFinish = false }: Step,
    goOn: () => void,
  ): Promise<{ exited: Promise<unknown> } | CommandResult> {
    const output = openSync(files.output, 'w', 0o600)
    const child = withoutStores(['pipe', output, output], (stdio) =>
      spawn('/bin/sh', ['-c', KEEPER, files.code, ...argv], { cwd, env, stdio, detached: true }),
    )
    closeSync(output)
    const exited = once(child, 'exit').catch(messageOf)
    const identity = child.pid === undefined ? undefined : identify(child.pid)
    if (!identity) return { passed: false, how: `could not be started in ${cwd} (${await exited})`, output: '' }
    child.unref()
    try {
      const started: Started = { identity, shown, startedAt: this.core.clock.now(), mustFinish }
      await this.core.store.commit([{ key, value: JSON.stringify(started) }])
      goOn()
      child.stdin?.on('error', () => {}).write('\n')
    } finally {
      child.stdin?.end()
    }
    return { exited }
  }

  /** Only a parent hears of an exit. After a restart it is seen at the next look. */
  async #follow(key: Key, output: string, { limitMs = Infinity }: Step, exited?: Promise<unknown>): Promise<void> {
    const started = this.#read(key)
    while (started && seemsRunning(started.identity)) {
      if (this.core.clock.now() > started.startedAt + limitMs) await this.#end(key, 'passed checkTimeoutMinutes')
      else if ((statSync(output, { throwIfNoEntry: false })?.size ?? 0) > MAX_OUTPUT_MB * 2 ** 20)
        await this.#end(key, `was stopped at ${MAX_OUTPUT_MB} MB of output`)
      await Promise.race([delay(LOOK_EVERY_MS), ...(exited ? [exited] : [])])
      if (this.#isClosed) throw closedError()
    }
  }
}
