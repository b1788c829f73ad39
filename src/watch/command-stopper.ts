import type { Results } from '../actors/contract/api.js'
import { BideError, messageOf } from '../actors/contract/bide-error.js'
import type { Core } from '../actors/extension.js'
import type { CommandWatchEffect } from '../machines/command-watch-types.js'
import type { ProcessTracker, StopResult } from './process-tracker.js'
import type { Sweeper } from './sweeper.js'
import { isStoreFailure } from './unrecorded-stops.js'
import type { WatchActors } from './watch-actors.js'

type Stopped = Results['stopCommand']
type Notices = Extract<CommandWatchEffect, { type: 'agent.tell' }>[]

const MAX_STOPS_PER_MINUTE = 10
const MAX_PIDS_NAMED = 10
const GONE: Stopped = { outcome: 'gone', text: 'The command had already ended, so nothing was signalled.' }

function describeRemains({ spared, survivorPids }: StopResult): string {
  return [
    spared.length > 0 && `Stop spared ${spared.slice(0, MAX_PIDS_NAMED).join(', ')}, as the user may be working in it.`,
    survivorPids.length > 0 && `Process ${survivorPids.slice(0, MAX_PIDS_NAMED).join(', ')} survived the stop.`,
  ]
    .filter(Boolean)
    .join(' ')
}

/** Carries out the stops that watches decide on, each once however often it is asked for. */
export class CommandStopper {
  readonly #underWay = new Map<string, Promise<Stopped>>()
  readonly #notices = new Set<{ sessionId: string; ready: Promise<Notices> }>()
  #askedAt: number[] = []

  constructor(
    private readonly core: Core,
    private readonly tracker: ProcessTracker,
    private readonly watches: WatchActors,
    private readonly sweeper: Sweeper,
  ) {}

  /** The user's Stop. */
  async stop(id: string): Promise<Stopped> {
    const now = this.core.clock.now()
    this.#askedAt = this.#askedAt.filter((at) => at > now - 60_000 && at <= now)
    if (this.#askedAt.length >= MAX_STOPS_PER_MINUTE) {
      throw new BideError(
        'limit_reached',
        `Commands can be stopped ${MAX_STOPS_PER_MINUTE} times a minute; wait a moment, or stop the session.`,
      )
    }
    const running = this.tracker
      .sessionIds()
      .flatMap((each) => this.tracker.commands(each))
      .find((each) => each.id === id)
    if (!running && !this.watches.get(id)) {
      if (/^\d+-\w{4}$/.test(id)) return GONE
      throw new BideError('not_found', `No command has the id ${JSON.stringify(id)}; \`bide ps\` lists them.`)
    }
    this.#askedAt.push(now)
    const joined = this.#underWay.get(id)
    if (joined) return joined
    const sessionId = await this.watches
      .send(id, { type: 'user.stop', now }, running && this.sweeper.inputFor(running))
      .then((snapshot) => snapshot?.context.command.sessionId)
      .catch((error: unknown) => {
        // The command may be the very thing that fills the disk.
        if (isStoreFailure(error)) return running?.sessionId
        throw error
      })
    return sessionId === undefined ? GONE : this.#carryOut(id, sessionId)
  }

  /** The stops that a sweep has just decided on, or that a restart cut short. */
  async carryOutDecided(): Promise<void> {
    const stopping = this.watches.all().filter(({ value }) => value === 'stopping')
    await Promise.all(stopping.map(({ context: { command } }) => this.#carryOut(command.id, command.sessionId)))
  }

  /**
   * What the stops under way will tell a session's agent. The agent can see its command fail and end its turn before a
   * stop is over, and would count as finished without knowing why. This waits for nothing of the session itself.
   */
  async noticesFor(sessionId: string): Promise<Notices> {
    if (this.core.context(sessionId)?.is('attached')) return []
    const own = [...this.#notices].filter((each) => each.sessionId === sessionId)
    return (await Promise.all(own.map(({ ready }) => ready))).flat().map((notice) => ({ ...notice, when: 'turnEnd' }))
  }

  #carryOut(id: string, sessionId: string): Promise<Stopped> {
    const stop = this.#underWay.get(id) ?? this.#end(id, sessionId).finally(() => this.#underWay.delete(id))
    this.#underWay.set(id, stop)
    return stop
  }

  async #end(id: string, sessionId: string): Promise<Stopped> {
    const stopping = this.tracker.stop(sessionId, id).then(
      (result) => ({ outcome: result.outcome, remains: describeRemains(result) }),
      (error) => ({
        outcome: 'failed' as const,
        remains: `The stop failed, as the process table could not be read: ${messageOf(error)}.`,
      }),
    )
    const finishing = stopping.then((result) => ({
      type: 'stop.finished' as const,
      now: this.core.clock.now(),
      ...result,
    }))
    const notices = {
      sessionId,
      ready: finishing.then((event) =>
        this.watches.wouldEmit(id, event).filter((effect) => effect.type === 'agent.tell'),
      ),
    }
    this.#notices.add(notices)
    const [event] = await Promise.all([finishing, notices.ready])
    const unrecorded = await this.watches
      .send(id, event)
      .then(() => '')
      .catch((error: unknown) => {
        if (isStoreFailure(error)) return ` The agent was not told why: ${messageOf(error)}`
        throw error
      })
      .finally(() => this.#notices.delete(notices))
    const { outcome, remains } = event
    if (outcome === 'gone') return GONE
    return outcome === 'stopped'
      ? { outcome, text: `The command and all that it started have ended.${unrecorded}` }
      : { outcome: 'partial', text: remains + unrecorded }
  }
}
