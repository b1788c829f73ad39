// The types of the actions and their results, which `bide` and `bide/client` both export.
export type { AllowRule } from '../../detect/allow-rule.js'
export type { Bide, Results } from './api.js'
export type { ErrorCode } from './bide-error.js'
export type { EngineCapabilities, Json, Picture, Question, Request } from './engine.js'
export type { Action, Params } from './params.js'
export type { ChannelInvitation, ChannelView, PhoneView } from './phone.js'
export type { Settings } from './settings.js'
export type {
  ActorView,
  AuditExport,
  AuditRow,
  AuditTotals,
  BideEvent,
  Card,
  CardKind,
  Choice,
  CommandView,
  Countdown,
  DeadlineKind,
  Decision,
  Explanation,
  Hold,
  HoldKind,
  InboxItem,
  InboxReason,
  Job,
  MailboxMessage,
  MessageKind,
  Notification,
  Origin,
  Page,
  Permissions,
  RequestKind,
  Row,
  RowBody,
  Schedule,
  SearchHit,
  SessionView,
  Status,
  Step,
  WaitCall,
  WaitCondition,
  Watch,
  WatchView,
} from './views.js'
export type { WorktreeDiff, TaskReport, TaskView, WorktreeOutcome } from './task-views.js'
