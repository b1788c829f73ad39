import { getHeapStatistics } from 'node:v8'

const MEGABYTE = 1024 * 1024
/** On its way to the store a line is copied several times, at up to two bytes a character. */
const HEAP_PER_LINE = 16

export interface ProcessLimits {
  /** A cold start of a large CLI, with slow MCP servers, on a busy machine. */
  handshakeMs: number
  /** How long a cancelled turn may go on before its process is ended. */
  interruptMs: number
  /** How long a process has between SIGTERM and SIGKILL. */
  graceMs: number
  /** How long an engine may leave its input unread. */
  stalledInputMs: number
  /** The look for output that `fs.watch` missed, and for the exit of a process that is not our child. */
  pollMs: number
  /** Real lines reach 20 MB when they hold an image or a large file. */
  maxLineBytes: number
  /** An engine that has written this much while no Bide runs is paused until one does. */
  maxUnreadBytes: number
}

export const PROCESS_LIMITS: ProcessLimits = {
  handshakeMs: 90_000,
  interruptMs: 15_000,
  graceMs: 3000,
  stalledInputMs: 120_000,
  pollMs: 1000,
  maxLineBytes: Math.min(64, Math.floor(getHeapStatistics().heap_size_limit / HEAP_PER_LINE / MEGABYTE)) * MEGABYTE,
  maxUnreadBytes: 64 * MEGABYTE,
}
