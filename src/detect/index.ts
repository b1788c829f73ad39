export { classifyTurn } from './classify-turn.js'
export type { GlanceCard } from './read-reply.js'
export type { Decision, Row } from './transcript-row.js'
export type { TurnKind, TurnReading, WaitCategory } from './turn-reading.js'
export { foldTranscript } from './fold-transcript.js'
export type {
  AutoWaitedTag,
  FoldEntry,
  FoldOptions,
  FoldReason,
  ReplyEntry,
  RowEntry,
  TranscriptEntry,
} from './transcript-entry.js'
export { judgeCommand, type CommandVerdict } from './command/judge-command.js'
export type { RunawayShape } from './command/invocation.js'
