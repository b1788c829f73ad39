import { on, once } from 'node:events'
import { onTestFinished } from 'vitest'
import { WebSocket, type ClientOptions } from 'ws'
import type { Params } from '../../src/actors/contract/params.js'
import { createSupervisor } from '../../src/index.js'
import { connect } from '../../src/ui-bridge/client/index.js'
import type { BridgeOptions } from '../../src/ui-bridge/server/bridge-options.js'
import { serveBridge } from '../../src/ui-bridge/server/serve-bridge.js'
import { baselineAcpCommand } from '../support/baseline-acp-command.js'
import { engineSandbox } from '../support/engine-sandbox.js'

export const TOKEN = 'a-token-for-tests'

/** A real supervisor behind a bridge on loopback, with ways to call it well and badly. */
export async function openBridge(options: Partial<BridgeOptions> = {}) {
  const { data, cwd, env } = engineSandbox()
  const supervisor = await createSupervisor({ dataDir: data, notifier: { notify() {} } })
  onTestFinished(() => supervisor.close())
  const serve = async (more: Partial<BridgeOptions> = {}) => {
    const served = await serveBridge({ bide: supervisor, token: TOKEN, version: '1.2.3', ...options, ...more })
    onTestFinished(() => served.close())
    return served
  }
  const bridge = await serve()

  async function client() {
    const connected = await connect({ url: bridge.url, token: TOKEN })
    onTestFinished(() => connected.close())
    return connected
  }

  async function raw(socketOptions: ClientOptions = {}) {
    const socket = new WebSocket(bridge.url.replace('http', 'ws'), socketOptions)
    onTestFinished(() => socket.terminate())
    const messages = on(socket, 'message')
    const closed = new Promise<number>((resolve) => socket.once('close', resolve))
    await once(socket, 'open')
    const next = async () => JSON.parse(String((await messages.next()).value[0]))
    const ask = (message: unknown) => (
      socket.send(typeof message === 'string' ? message : JSON.stringify(message)),
      next()
    )
    return { socket, next, ask, closed }
  }

  async function signedIn() {
    const peer = await raw()
    await peer.ask({ type: 'hello', token: TOKEN })
    return peer
  }

  const agent: Params<'create'> = { engine: 'acp', command: baselineAcpCommand(), cwd, env }
  return { supervisor, bridge, serve, client, raw, signedIn, agent }
}
