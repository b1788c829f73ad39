import { onTestFailed, onTestFinished, vi } from 'vitest'
import { connect, type Client, type Params, type Row, type SessionView } from '../../src/ui-bridge/client/index.js'
import type { EngineSandbox } from './engine-sandbox.js'
import { startBide, type RunningBide } from './run-bide.js'

/** It bounds a hang, and is under the test's own limit so that the failure shows what the session was. */
const PATIENCE = { timeout: 90_000, interval: 40 }

export interface ServedSession {
  session: string
  /** Resolves with the session once `check` does not throw on it. */
  until(check: (view: SessionView) => void): Promise<SessionView>
  rows(): Promise<Row[]>
}

export interface ServedEngine {
  bide: Client
  create(params: Params<'create'>): Promise<ServedSession>
  /** Kills the daemon outright, runs `meanwhile`, and starts another. */
  restart(meanwhile?: () => unknown): Promise<void>
}

/** The built daemon in a sandbox, with a client. Its sessions are stopped when the test ends. */
export async function serveEngine(engine: string, sandbox: EngineSandbox, env = {}): Promise<ServedEngine> {
  const place = { ...sandbox, env: { ...sandbox.env, BIDE_DESKTOP_NOTIFICATIONS_ENABLED: 'false', ...env } }
  let daemon: RunningBide
  const sessions: string[] = []
  const serve = async (): Promise<Client> => {
    daemon = startBide(place, ['serve', '--port', '0', '--json'])
    const bide = await connect(JSON.parse(await daemon.printed(/^\{"url"/)))
    onTestFinished(async () => {
      if (served.bide === bide) await Promise.allSettled(sessions.map((session) => bide.stop({ session })))
      await bide.close()
    })
    return bide
  }
  const served: ServedEngine = {
    bide: await serve(),
    async create(params) {
      const { id: session } = await served.bide.create({ engine, cwd: sandbox.cwd, env: sandbox.env, ...params })
      sessions.push(session)
      let seen: Row[] = []
      onTestFailed(() => console.error(seen.map((row) => JSON.stringify(row).slice(0, 300)).join('\n')))
      const rows = async (): Promise<Row[]> => (seen = (await served.bide.transcript({ session, limit: 500 })).rows)
      const until: ServedSession['until'] = async (check) => {
        const look = async (): Promise<SessionView> => {
          const view = await served.bide.get({ session })
          check(view)
          return view
        }
        return vi.waitFor(look, PATIENCE).finally(rows)
      }
      return { session, until, rows }
    },
    async restart(meanwhile) {
      await served.bide.close()
      daemon.child.kill('SIGKILL')
      await daemon.done
      await meanwhile?.()
      served.bide = await serve()
    },
  }
  return served
}
