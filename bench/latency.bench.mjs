// From a turn's end to a WebSocket client's seeing it, beside a bare commit of the same writes and a bare send.
import { once } from 'node:events'
import { WebSocket, WebSocketServer } from 'ws'
import { connect } from '../dist/ui-bridge/client/index.js'
import { serveBridge } from '../dist/ui-bridge/server/serve-bridge.js'
import { bareStore } from './support/bare-store.mjs'
import { printMachine, printRatio, quantile } from './support/figures.mjs'
import { openRig, REPLIES } from './support/open-rig.mjs'

const SESSIONS = 100
const ROUNDS = 5
const TURNS = 200
const TOKEN = 'a-token-for-the-benchmark'

async function bareSocket() {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 })
  await once(server, 'listening')
  const client = new WebSocket(`ws://127.0.0.1:${server.address().port}`)
  const [[socket]] = await Promise.all([once(server, 'connection'), once(client, 'open')])
  return {
    async pass(text) {
      socket.send(text)
      JSON.parse((await once(client, 'message'))[0])
    },
    close() {
      client.close()
      server.close()
    },
  }
}

const commits = []
let firstCommitAt = 0
function onCommit(writes) {
  if (commits.push(writes) === 1) firstCommitAt = performance.now()
}
const rig = await openRig({ onCommit })
const agents = await rig.hold(SESSIONS)
const bridge = await serveBridge({ bide: rig.supervisor, token: TOKEN, version: 'bench' })
const client = await connect({ url: bridge.url, token: TOKEN })
const [store, socket] = [bareStore(), await bareSocket()]
let onSession = () => {}
await new Promise((resolve) => client.subscribe((event) => (event.type === 'session' ? onSession(event) : resolve())))

const seen = (status) => new Promise((resolve) => (onSession = (it) => it.session.status === status && resolve(it)))
/** The bare store gets every commit, timed or not, so that the two trees keep one shape. */
const catchUp = () => Promise.all(commits.splice(0).map(store.commit))

async function timeTurn(agent, status) {
  const running = seen('running')
  await rig.supervisor.send({ session: agent.sessionId, text: 'Go on.' })
  await Promise.all([running, rig.supervisor.settled()])
  await catchUp()

  const ended = seen(status)
  const start = performance.now()
  void agent.reply(REPLIES[status])
  const event = await ended
  const oursMs = performance.now() - start
  await rig.supervisor.settled()

  const [writes, text] = [commits.shift(), JSON.stringify({ type: 'event', id: 1, event })]
  const bareStart = performance.now()
  await store.commit(writes)
  await socket.pass(text)
  return { oursMs, stepMs: firstCommitAt - start, bareMs: performance.now() - bareStart }
}

async function timeRound(status) {
  const turns = []
  while (turns.length < TURNS) turns.push(await timeTurn(agents[turns.length % SESSIONS], status))
  await rig.expect(status, SESSIONS)
  return turns
}

printMachine()
for (const status of ['held', 'surfaced']) {
  await timeRound(status)
  const rounds = []
  while (rounds.length < ROUNDS) rounds.push(await timeRound(status))
  for (const [name, share, atMost] of [
    ['median', 0.5, 1.5],
    ['99th percentile', 0.99, 3],
  ]) {
    const of = (side) =>
      rounds.map((turns) =>
        quantile(
          turns.map((turn) => turn[side]),
          share,
        ),
      )
    const work = `a turn's end that is ${status}, to a client, ${name}`
    printRatio(work, { ours: of('oursMs'), beside: of('bareMs'), unit: 'ms', atMost })
    if (share === 0.5)
      printRatio('  of which the step, before its commit', { ours: of('stepMs'), beside: of('bareMs'), unit: 'ms' })
  }
}

socket.close()
await client.close()
await bridge.close()
await Promise.all([rig.supervisor.close(), store.close()])
