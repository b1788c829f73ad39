import type { Actions, Bide } from '../../actors/contract/api.js'
import type { Action } from '../../actors/contract/params.js'
import type { Welcome } from '../protocol.js'
import type { Channel, ConnectionListener, ConnectionState } from './channel.js'

export interface Client extends Bide {
  readonly connection: ConnectionState
  /** If it connected with a link of `bide pair`: the device's own token, to keep for the next `connect`. */
  readonly credential?: string | undefined
  /** Called at each change of `connection`, with the cause if the daemon turned the client away. Returns its cancel. */
  onConnection(listener: ConnectionListener): () => void
}

/** The supervisor knows a repeat of these by its `clientId`. */
const WITH_CLIENT_ID: string[] = ['create', 'batch', 'send', 'event'] satisfies Action[]

/** These only read. Any other action is never sent twice: a second `approve` could approve the next request. */
const READING: string[] = [
  'get',
  'list',
  'search',
  'transcript',
  'diff',
  'report',
  'settings',
  'audit',
  'exportAudit',
  'replayAudit',
  'commands',
  'rules',
  'watches',
  'fullCheckCost',
  'phone',
  'status',
  'clearProblems',
  'engines',
  'charts',
  'actors',
  'history',
  'explain',
] satisfies Action[]

/** Gives a channel the supervisor's face. */
export function clientOf(channel: Channel, welcome: Welcome): Client {
  const method = (name: string) => (params?: { clientId?: string }) =>
    WITH_CLIENT_ID.includes(name)
      ? channel.call(name, { ...params, clientId: params?.clientId ?? newClientId() }, true)
      : channel.call(name, params, READING.includes(name))
  // The daemon names its actions, so that no client has to load their schemas.
  const actions = Object.fromEntries<unknown>(welcome.actions.map((name) => [name, method(name)])) as Actions
  return {
    ...actions,
    credential: welcome.credential,
    subscribe: (listener, options) => channel.stream({ type: 'subscribe', after: options?.after, listener }),
    watchSteps: (listener) => channel.stream({ type: 'watchSteps', listener }),
    get connection() {
      return channel.state
    },
    onConnection: (listener) => channel.onState(listener),
    close: async () => channel.close(),
  }
}

/** Short, because a person may have to type it for `bide unsend`. */
function newClientId(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => (byte % 36).toString(36)).join('')
}
