// The types of the actions and their results, which `bide` and `bide/client` both export.
export type { Bide, Results } from './api.js'
export type { ErrorCode } from './bide-error.js'
export type { EngineCapabilities, Json, Question, Request } from './engine.js'
export type { Action, Params } from './params.js'
export type { Settings } from './settings.js'
export type {
  ActorView,
  AuditExport,
  AuditRow,
  AuditTotals,
  BideEvent,
  Card,
  CommandView,
  Countdown,
  DeadlineKind,
  Decision,
  Hold,
  InboxItem,
  Job,
  MailboxMessage,
  Notification,
  Page,
  Permissions,
  Row,
  Schedule,
  SessionView,
  Status,
  Step,
  WaitCall,
} from './views.js'
