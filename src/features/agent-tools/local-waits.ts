import { once } from 'node:events'
import { stat } from 'node:fs/promises'
import { connect } from 'node:net'
import { homedir } from 'node:os'
import { resolve } from 'node:path'
import { messageOf } from '../../actors/contract/bide-error.js'
import type { Key, Write } from '../../actors/contract/ports.js'
import type { Core } from '../../actors/extension.js'
import { identify, seemsRunning } from '../../io/engines/process/process-identity.js'
import type { SessionContext } from '../../machines/session/context.js'
import type { WaitCondition } from '../../machines/session/model.js'

/** A loopback connection is taken or refused at once, unless the listener's backlog is full. */
const CONNECT_TIMEOUT_MS = 1000

function fileExists(file: string, cwd: string): Promise<boolean> {
  return succeeds(stat(file.startsWith('~/') ? resolve(homedir(), file.slice(2)) : resolve(cwd, file)))
}

function portIsOpen(port: number): Promise<boolean> {
  return succeeds(Promise.any(['127.0.0.1', '::1'].map((host) => knock(host, port))))
}

async function knock(host: string, port: number): Promise<void> {
  const socket = connect({ host, port }).on('error', () => {})
  try {
    await once(socket, 'connect', { signal: AbortSignal.timeout(CONNECT_TIMEOUT_MS) })
    // TCP lets a socket connect to itself when it is given the very port that it calls.
    if (socket.localPort === port) throw new Error('Nothing listens there.')
  } finally {
    socket.destroy()
  }
}

function succeeds(work: Promise<unknown>): Promise<boolean> {
  return work.then(
    () => true,
    () => false,
  )
}

/** A young wait is looked at often, and an old one cheaply. */
const SHORTEST_PAUSE_MS = 100
const LONGEST_PAUSE_MS = 1000

interface Watch {
  sessionId: string
  callId: string
  until: Local
  cwd: string
  pauseMs: number
  failed: boolean
  cancelTimer(): void
}

type Local = Extract<WaitCondition, { pid: number } | { file: string } | { port: number }>

const isLocal = (until: WaitCondition): until is Local => 'pid' in until || 'file' in until || 'port' in until

const keyOf = (sessionId: string): Key => ['awaited-process', sessionId]

/** Ends each `wait` on a process, a file or a port. It follows the sessions, not the calls, which may have returned. */
export function localWaits(core: Core): { start(): void; close(): void; forget(sessionId: string): Write } {
  const watches = new Map<string, Watch>()
  let stopListening = (): void => {}

  function follow({ id: sessionId, cwd, waitCall }: SessionContext): void {
    const old = watches.get(sessionId)
    if (old?.callId === waitCall?.callId) return
    old?.cancelTimer()
    watches.delete(sessionId)
    if (!waitCall?.until || !isLocal(waitCall.until)) return
    const { callId, until } = waitCall
    const watch = { sessionId, callId, until, cwd, pauseMs: SHORTEST_PAUSE_MS, failed: false, cancelTimer() {} }
    watches.set(sessionId, watch)
    void core.track(look(watch))
  }

  async function look(watch: Watch): Promise<void> {
    const { sessionId, callId } = watch
    const isCurrent = (): boolean => watches.get(sessionId) === watch
    try {
      const met = core.isAwake(sessionId) && (await isMet(watch))
      if (met && isCurrent()) await core.dispatch(sessionId, { type: 'wait.met', callId })
    } catch (error) {
      if (!watch.failed && isCurrent()) core.problem(`Cannot check what ${sessionId} waits for: ${messageOf(error)}`)
      watch.failed = true
    }
    if (!isCurrent()) return
    watch.cancelTimer = core.clock.at(core.clock.now() + watch.pauseMs, () => core.track(look(watch)))
    watch.pauseMs = Math.min(Math.round(watch.pauseMs * 1.2), LONGEST_PAUSE_MS)
  }

  async function isMet({ sessionId, callId, until, cwd }: Watch): Promise<boolean> {
    if ('file' in until) return fileExists(until.file, cwd)
    if ('port' in until) return portIsOpen(until.port)
    // The first sight is stored, because the id can pass to another process while Bide is down.
    const seen = core.store.get(keyOf(sessionId))
    if (seen?.startsWith(`${callId} `))
      return !seemsRunning({ pid: until.pid, startedAt: seen.slice(callId.length + 1) })
    const start = identify(until.pid)?.startedAt
    if (start === undefined) return true
    await core.store.commit([{ key: keyOf(sessionId), value: `${callId} ${start}` }])
    return false
  }

  return {
    start() {
      stopListening = core.onCommit(({ context }) => follow(context))
      for (const id of core.tagged('live')) {
        const context = core.context(id)
        if (context) follow(context)
      }
    },
    close() {
      stopListening()
      for (const watch of watches.values()) watch.cancelTimer()
      watches.clear()
    },
    forget: (sessionId) => ({ key: keyOf(sessionId), value: null }),
  }
}
