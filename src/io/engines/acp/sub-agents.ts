import type { Link } from './dialect.js'
import { callAgent, type Envelope } from './rpc.js'

const LOOK_EVERY_MS = 3000
const MAX_FOLLOWED = 64

/**
 * OpenCode drops the permission requests of a session that its client has not opened, and tells only its log of a
 * sub-agent's session. So Bide opens each one that it finds there, which takes less time than a model's first reply.
 */
export function followSubAgents(link: Link): void {
  const { state, wire, dialect } = link
  const { subAgents } = state
  const running = state.tools.some(({ name }) => name === dialect.subAgents?.tool)
  subAgents.lookAt = running ? (subAgents.lookAt ?? wire.now + LOOK_EVERY_MS) : null
  if (!running) return
  for (const sessionId of dialect.subAgents?.sessionsIn(wire.stderr()) ?? []) {
    if (subAgents.followed.some((known) => known.sessionId === sessionId)) continue
    const rpcId = callAgent(link, 'session/resume', { sessionId, cwd: wire.launch.cwd, mcpServers: [] })
    subAgents.followed = [...subAgents.followed.slice(1 - MAX_FOLLOWED), { sessionId, rpcId }]
  }
}

export function isSubAgent({ state }: Link, sessionId: string | undefined): boolean {
  return state.subAgents.followed.some((known) => known.sessionId === sessionId)
}

export function answersFollowing({ state }: Link, { id }: Envelope): boolean {
  return state.subAgents.followed.some(({ rpcId }) => rpcId === id)
}

/** A request has reached Bide, so the one in the log is accounted for. */
export function noteAsked({ state, wire, dialect }: Link): void {
  if (dialect.subAgents) state.subAgents.explained = dialect.subAgents.lastAskIn(wire.stderr())?.id ?? null
}

/** Tells the user of a request that has been in the log for two looks and never arrived, as when Bide was down. */
export function lookForLostAsk(link: Link): void {
  const { state, wire, dialect } = link
  const { subAgents } = state
  subAgents.lookAt = null
  followSubAgents(link)
  const ask = dialect.subAgents?.lastAskIn(wire.stderr())
  if (subAgents.lookAt === null || !ask || ask.id === subAgents.explained || state.requests.length > 0) return
  if (ask.id === subAgents.suspected) {
    const text = `A sub-agent waits for a permission (${ask.what}) that ${dialect.title} did not pass on, so it cannot be given. Run bide interrupt, then tell the agent to go on.`
    wire.emit({ type: 'notice', text, card: true })
    subAgents.explained = ask.id
  }
  subAgents.suspected = ask.id
}
