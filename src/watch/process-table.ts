import { setImmediate } from 'node:timers/promises'
import type { Clock } from '../actors/contract/ports.js'
import { ENGINE_VARIABLES } from '../io/engines/engine-variables.js'
import { pause } from '../io/system-clock.js'

/** The part of a process table that is the same on every system. `clock` must be the real one. */
export function tableTime(clock: Clock): Pick<ProcessTable, 'ownPid' | 'now' | 'pause'> {
  return {
    ownPid: process.pid,
    now: () => clock.now(),
    pause: (ms) => pause(clock, ms),
  }
}

/** Signals one process whose identity was just checked. Whether it worked is for the next listing to say. */
export function sendSignal(pid: number, signal: Signal): void {
  // 0 and below name groups of processes, and 1 is the system's own.
  if (pid <= 1 || pid === process.pid) return
  try {
    process.kill(pid, signal)
  } catch {
    // It has just ended, or it has become another user's.
  }
}

/** Terminals, multiplexers and editors set these for what they run, to say which one and which pane it is in. */
const SURROUNDINGS =
  `TMUX TMUX_PANE STY ZELLIJ_PANE_ID ABDUCO_SESSION SHPOOL_SESSION_NAME NVIM VIM_TERMINAL INSIDE_EMACS
  TERM_PROGRAM TERM_SESSION_ID TERMINAL_EMULATOR VSCODE_PID KITTY_WINDOW_ID WEZTERM_PANE WINDOWID`.split(/\s+/)
const TELLING = ['BIDE_SESSION', ...ENGINE_VARIABLES.conversation, ...ENGINE_VARIABLES.call, ...SURROUNDINGS]
const MARKER = new RegExp(`(?:^|[\\0 ])(${TELLING.join('|')})=([^\\0 ]+)`, 'g')

/** What an environment says of a process's origin. Nothing else of it is kept, as it holds secrets. */
export function readMarkers(
  environment: string,
  separator: '\0' | ' ',
): Omit<ProcessDetails, 'argv' | 'input' | 'output'> {
  const found = new Map<string | undefined, string | undefined>()
  for (const match of environment.matchAll(MARKER)) {
    // The same words inside another variable's value are no marker.
    if (match[0].startsWith(separator) || match.index === 0) found.set(match[1], match[2])
  }
  const valuesOf = (names: string[]): string[] => names.flatMap((name) => found.get(name) ?? [])
  return {
    marker: found.get('BIDE_SESSION') ?? null,
    conversations: valuesOf(ENGINE_VARIABLES.conversation),
    callId: valuesOf(ENGINE_VARIABLES.call)[0] ?? null,
    surroundings: SURROUNDINGS.flatMap((name) => (found.has(name) ? `${name}=${found.get(name)}` : [])),
    hidesEnvironment: !environment.includes('='),
  }
}

/** The `surroundings` of a process that is started with these variables. */
export function surroundingsIn(env: Record<string, string>): string[] {
  const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`)
  return readMarkers(variables.join('\0'), '\0').surroundings ?? []
}

/** Short enough that a sweep never holds up a client or an engine's output noticeably. */
const SLICE_MS = 3

/** Does synchronous work for each item, and lets the event loop run every few milliseconds. */
export async function inSlices<Item>(items: Iterable<Item>, work: (item: Item) => void): Promise<void> {
  let sliceEnd = performance.now() + SLICE_MS
  for (const item of items) {
    work(item)
    if (performance.now() < sliceEnd) continue
    await setImmediate()
    sliceEnd = performance.now() + SLICE_MS
  }
}

/** A process id can be reused, so a process is known by its id and its start together. */
export interface ProcessIdentity {
  pid: number
  /** The same for as long as the process lives, and different for any other that gets its id. */
  start: string
}

/** What one cheap read says of a live process. Null is a figure that this system does not give. */
export interface ProcessEntry extends ProcessIdentity {
  parentPid: number
  groupId: number
  /** The id of its terminal session, which has nothing to do with Bide's sessions. */
  loginId: number | null
  /** The system's short name for its program. */
  name: string
  /** On the table's own clock. */
  startedAt: number
  /** With that of the children that it has waited for, where the system counts those. */
  cpuMs: number | null
  memoryMb: number | null
}

/** Zombies have ended, and are left out. */
export interface Listing {
  processes: ProcessEntry[]
  /** These ids exist but could not be read, which says nothing of whose they are. */
  unreadable: number[]
}

export interface ProcessDetails {
  argv: string[]
  /** The value of `BIDE_SESSION` in its environment. */
  marker: string | null
  /** The ids of the conversations that engines have named in its environment. */
  conversations: string[]
  /** The id of the tool call that an engine has named there. */
  callId: string | null
  /** The variables there that name the terminal, pane or editor in which it runs, each as `NAME=value`. */
  surroundings?: string[]
  /** The system shows none of its environment. */
  hidesEnvironment?: boolean
  /** What its standard input and output are connected to, such as `pipe:[81]` or `/dev/null`. */
  input: string | null
  output: string | null
}

export interface CoreTime {
  runningMs: number
  /** Ready to run, with no core free. */
  waitingMs: number
}

export type ProcessTrait =
  /** It listens on a TCP port. */
  | 'listens'
  /** It shows windows on the user's desktop. */
  | 'hasWindows'
  /** It is waiting for a line on its standard input, as a tool server does. */
  | 'awaitsInput'
  /** It is waiting for what is typed on a terminal. */
  | 'readsTerminal'
  /** It has asked the system to tell it when files change. */
  | 'watchesFiles'

export type Signal = 'SIGTERM' | 'SIGKILL' | 'SIGSTOP' | 'SIGCONT'

/** The machine's processes. One that ends in mid-read is left out of an answer; it never causes a rejection. */
export interface ProcessTable {
  /** The supervisor's own process, which is never part of a session. */
  ownPid: number
  /** How far a `startedAt` may be from the truth. */
  startPrecisionMs: number
  /** The time that real processes live in, whatever clock the supervisor has. */
  now(): number
  pause(ms: number): Promise<void>
  /** Every process, or only those named. It rejects if the table could not be read. */
  list(pids?: readonly number[]): Promise<Listing>
  describe(pids: readonly number[]): Promise<Map<number, ProcessDetails>>
  /** Those of `pids` that are seen to have the trait. */
  having(trait: ProcessTrait, pids: readonly number[]): Promise<number[]>
  /** The path of the terminal of each that has one. */
  terminals(pids: readonly number[]): Promise<Map<number, string>>
  /** The reads and writes that these processes have made so far. */
  fileOperations(pids: readonly number[]): Promise<number | null>
  coreTimes(pids: readonly number[]): Promise<Map<number, CoreTime> | null>
  /** The share of the last minute in which something waited for a core or a disk, and the load for each core. */
  contention(): Promise<{ pressure: number | null; loadPerCore: number | null }>
  /** Reads each one's start again, and signals it only if that is unchanged. */
  signal(processes: readonly ProcessIdentity[], signal: Signal): Promise<void>
  /** The same check, then SIGKILL for the process and all its descendants. */
  killTree?(root: ProcessIdentity): Promise<void>
}
