import { callsByText, callsByTime, carriesText, isProgramOf } from './find-call.js'
import { isToolServerOf } from './ownership.js'
import type { ProcessDetails, ProcessEntry } from './process-table.js'
import { isLastingShell, isNamedAsServer, programOf, runsShellText } from './program-kinds.js'
import type { FoundCommand, OwnedProcess, SessionProcesses, ToolCall } from './session-processes.js'

export type Placement =
  | { role: 'engine' | 'shell' | 'server' }
  | { role: 'command'; joins: FoundCommand }
  | { role: 'command'; call: ToolCall | undefined; matched: boolean; mayBeServer: boolean }

/** A process of the session that is below no command, with what is needed to say what it is. */
interface Newcomer {
  session: SessionProcesses
  entry: ProcessEntry
  details: ProcessDetails
  precisionMs: number
}

const CHANNEL = /^(pipe|socket):/
/** Engines run these for their own snapshots and searches. */
const ENGINE_CHORE = /^(git|rg)$/

/** What an orphan may have kept from the command that it came from. */
export function tiesOf(entry: ProcessEntry, details: ProcessDetails | undefined): string[] {
  const ties = [`group:${entry.groupId}`]
  if (entry.loginId !== null) ties.push(`group:${entry.loginId}`)
  if (details?.output && CHANNEL.test(details.output)) ties.push(details.output)
  return ties
}

const commandOf = (session: SessionProcesses, call: ToolCall): FoundCommand | undefined =>
  session.commands.find(({ callId }) => callId === call.id)

function inCall(
  session: SessionProcesses,
  call: ToolCall | undefined,
  matched: boolean,
  mayBeServer = false,
): Placement {
  const joins = call && commandOf(session, call)
  // A helper that merely started during the call may have taken it, and would take the real command with it when unmasked.
  const isTakenInError = matched && joins?.mayBeServer
  return joins && !isTakenInError ? { role: 'command', joins } : { role: 'command', call, matched, mayBeServer }
}

/** Codex names the tool call in each command's environment, which leaves nothing to guess. */
function placeByCallId({ session, details }: Newcomer): Placement | undefined {
  const joins = session.commands.find(({ callId }) => callId !== null && callId === details.callId)
  const call = session.calls.find(({ id }) => id === details.callId)
  return call ? inCall(session, call, true) : joins && { role: 'command', joins }
}

function isPartOfStartUp({ session, entry, details, precisionMs }: Newcomer): boolean {
  const { readyAt, calls } = session
  if (isToolServerOf(session, details.argv)) return true
  if (readyAt !== null && entry.startedAt + precisionMs >= readyAt) return false
  // After a restart, Bide hears of the start-up's end and of the first calls at the same moment.
  return !calls.some(({ command, from }) => command && from <= entry.startedAt && carriesText(details.argv, command))
}

function callsAround({ session, entry, precisionMs }: Newcomer): ToolCall[] {
  const calls = session.calls.filter(({ command }) => command !== null || !session.namesCommands)
  return callsByTime(calls, entry.startedAt, precisionMs)
}

/** Says what a child of the engine, or of one of its helpers, is. In doubt it is a helper, which no Stop touches. */
export function placeChild(newcomer: Newcomer, parent: OwnedProcess, parentInput: string | null): Placement {
  const { session, entry, details, precisionMs } = newcomer
  const { argv, input } = details
  const named = placeByCallId(newcomer)
  if (named) return named
  const isLauncher = parent.role === 'engine' && input === parentInput && !isNamedAsServer(argv)
  const helper: Placement = { role: isLastingShell(argv) ? 'shell' : isLauncher ? 'engine' : 'server' }
  if (isPartOfStartUp(newcomer) || (helper.role === 'shell' && parent.role !== 'shell')) return helper

  const byText = callsByText(session.calls, argv, entry.startedAt, precisionMs)
  // An engine starts one process for each call, so of two calls with the same text this is the one that has none yet.
  const unused = byText.find((call) => !commandOf(session, call)?.matched)
  if (unused && parent.role !== 'shell') return { role: 'command', call: unused, matched: true, mayBeServer: false }
  if (byText.length > 0) return inCall(session, byText.at(-1), true)
  if (session.attachedTo !== null && details.conversations.length === 0) return helper
  if (parent.role === 'server' || isNamedAsServer(argv)) return { role: 'server' }

  const around = callsAround(newcomer)
  const call = around.length === 1 ? around[0] : undefined
  if (parent.role === 'shell') return inCall(session, call, false)
  const hasChannel = input === null || CHANNEL.test(input) || input === parentInput
  const standsApart = entry.groupId === entry.pid || runsShellText(argv)
  if (ENGINE_CHORE.test(programOf(argv)) || (!standsApart && (hasChannel || around.length === 0))) return helper
  if (session.namesCommands && around.every((each) => commandOf(session, each))) return helper
  // Starting during a call does not make it part of that call's command, to be stopped with it.
  const unclaimed = call && !commandOf(session, call) ? call : undefined
  return { role: 'command', call: unclaimed, matched: false, mayBeServer: hasChannel && input !== null }
}

/**
 * Says which command an orphan of the session came from. `forking` are the commands that have just lost a process
 * or are being stopped. Where more than one origin is possible, it is a command of its own with no typed text.
 */
export function placeOrphan(newcomer: Newcomer, forking: ReadonlySet<string>): Placement {
  const { session, entry, details, precisionMs } = newcomer
  const byCallId = placeByCallId(newcomer)
  if (byCallId) return byCallId
  const ties = tiesOf(entry, details)
  const older = session.commands.filter(({ startedAt }) => startedAt <= entry.startedAt + precisionMs)
  const tied = older.findLast((command) => command.ties.some((tie) => ties.includes(tie)))
  if (tied) return { role: 'command', joins: tied }
  const byText = callsByText(session.calls, details.argv, entry.startedAt, precisionMs)
  if (byText.length > 0) return inCall(session, byText.at(-1), true)
  if (isPartOfStartUp(newcomer) || isNamedAsServer(details.argv)) return { role: 'server' }

  const around = callsAround(newcomer)
  const others = older.filter(({ callId }) => !around.some(({ id }) => id === callId))
  const [named, ...alsoNamed] = older.filter(
    ({ typed }) => typed !== null && (carriesText(details.argv, typed) || isProgramOf(details.argv, typed)),
  )
  if (named && alsoNamed.length === 0) return { role: 'command', joins: named }
  const [forker, ...otherForkers] = others.filter(({ id }) => forking.has(id))
  if (forker && otherForkers.length + around.length === 0) return { role: 'command', joins: forker }
  if (ENGINE_CHORE.test(programOf(details.argv)) && around.length === 0) return { role: 'server' }
  const call = around.length === 1 ? around[0] : undefined
  // Joining a command means being stopped with it, which time alone does not justify while another could be the origin.
  return inCall(session, call && commandOf(session, call) && others.length > 0 ? undefined : call, false)
}
