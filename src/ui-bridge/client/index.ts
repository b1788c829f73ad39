export { BideError, type ErrorCode } from '../../actors/contract/bide-error.js'
export type { Bide, Results } from '../../actors/contract/api.js'
export type { Json, Question, Request } from '../../actors/contract/engine.js'
export type { Action, Params } from '../../actors/contract/params.js'
export type { Settings } from '../../actors/contract/settings.js'
export type {
  ActorView,
  AuditRow,
  BideEvent,
  Card,
  CommandView,
  Hold,
  InboxItem,
  MailboxMessage,
  Page,
  Row,
  SessionView,
  Status,
  Step,
} from '../../actors/contract/views.js'
export type { ConnectionState } from './channel.js'
export type { Client } from './client-of.js'
export { connect, type ConnectOptions } from './connect.js'
