import { once } from 'node:events'
import { stat } from 'node:fs/promises'
import { connect } from 'node:net'
import { homedir } from 'node:os'
import { resolve } from 'node:path'
import { identify, seemsRunning } from '../../io/engines/process/process-identity.js'
import type { Lookout } from './watch-conditions.js'

/** A loopback connection is taken or refused at once, unless the listener's backlog is full. */
const CONNECT_TIMEOUT_MS = 1000

export const systemLookout: Lookout = {
  startOf: (pid) => identify(pid)?.startedAt,
  stillRuns: (pid, startedAt) => seemsRunning({ pid, startedAt }),
  fileExists(file, cwd) {
    const path = file.startsWith('~/') ? resolve(homedir(), file.slice(2)) : resolve(cwd, file)
    return succeeds(stat(path))
  },
  portIsOpen: (port) => succeeds(Promise.any(['127.0.0.1', '::1'].map((host) => knock(host, port)))),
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
