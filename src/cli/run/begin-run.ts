import { randomUUID } from 'node:crypto'
import type { Params } from '../../actors/contract/params.js'
import { VERDICT_MESSAGES } from '../../actors/contract/verdict-messages.js'
import type { Permissions, SessionView } from '../../actors/contract/views.js'
import type { Daemon } from '../../daemon/find-daemon.js'

interface Resume {
  resume: string
  prompt?: string
  permissions?: Permissions
  env: Record<string, string>
  settings: Record<string, unknown>
}

export type Start = { create: Params<'create'> } | Resume

interface Begun {
  first: SessionView
  /** The rows that are not this run's to tell. */
  rowsBefore: number
}

const VERDICTS = { ...VERDICT_MESSAGES, ask: undefined }

/** Creates or resumes a run's session. A `leased` one has its processes ended when this command has gone. */
export async function beginRun(daemon: Daemon, start: Start, leased: boolean): Promise<Begun> {
  if ('resume' in start) return resumeRun(daemon, start, leased)
  const params = { ...start.create, clientId: randomUUID() }
  const first = await (leased ? daemon.ask('daemon.createLeased', params) : daemon.bide.create(params))
  return { first, rowsBefore: 0 }
}

async function resumeRun(daemon: Daemon, start: Resume, leased: boolean): Promise<Begun> {
  const { bide } = daemon
  const { resume, prompt, permissions, env, settings } = start
  const { id: session } = await bide.get({ session: resume })
  if (leased) await daemon.ask('daemon.lease', { session })
  await daemon.ask('daemon.renewEnvironment', { session, env })
  if (Object.keys(settings).length > 0) await bide.configure({ session, set: settings })
  const before = await bide.get({ session })
  // A permission whose turn has ended is answered by a message, which also carries the new policy.
  const hasOutlived = before.inbox?.reason === 'permission' && before.requests.length === 0
  const text = prompt ?? (hasOutlived ? VERDICTS[permissions ?? 'ask'] : undefined)
  if (text === undefined) return { first: before, rowsBefore: 0 }
  if (hasFailedEngine(before)) await bide.stop({ session, keepInbox: true })
  return { first: (await bide.send({ session, text, permissions })).session, rowsBefore: before.rowCount }
}

/** It would fail again on the key that it was started with. One that is due to be parked has nothing to lose. */
function hasFailedEngine({ inbox, next, capabilities }: SessionView): boolean {
  return inbox?.reason === 'error' && capabilities.resume && next.some(({ kind }) => kind === 'park')
}
