import { closeSync, openSync, readdirSync, readFileSync, readlinkSync, readSync } from 'node:fs'
import { readdir } from 'node:fs/promises'
import { availableParallelism, loadavg } from 'node:os'
import type { Clock } from '../actors/contract/ports.js'
import {
  type CoreTime,
  inSlices,
  type Listing,
  type ProcessDetails,
  type ProcessEntry,
  type ProcessTable,
  type ProcessTrait,
  readMarkers,
  sendSignal,
  tableTime,
} from './process-table.js'

/** Larger than any `stat`, `io` or `schedstat`. */
const shortBuffer = Buffer.allocUnsafe(4096)

function orNull<Result>(read: () => Result): Result | null {
  try {
    return read()
  } catch {
    // A process may end at any moment, and another user's is closed to us.
    return null
  }
}

/** Reads of `/proc`. Its files come from memory, so a synchronous read costs a fraction of one through the thread pool. */
const procFiles = {
  /** One read into a shared buffer. It throws, so that the caller can tell an ended process from an unreadable one. */
  short(path: string): string {
    const descriptor = openSync(path, 'r')
    try {
      return shortBuffer.toString('latin1', 0, readSync(descriptor, shortBuffer, 0, shortBuffer.length, null))
    } finally {
      closeSync(descriptor)
    }
  },
  text: (path: string): string | null => orNull(() => readFileSync(path, 'utf8')),
  link: (path: string): string | null => orNull(() => readlinkSync(path)),
  names: (path: string): string[] => orNull(() => readdirSync(path)) ?? [],
}

/** A process with more open files or threads than this is judged on its first ones. */
const MAX_ENTRIES = 256
const LISTENING = '0A'
const WANTS_TO_READ = 1
const WINDOW_TOOLKIT = /\/lib(gtk-[\dx]|Qt\d?Widgets|Qt\d?Quick|Xaw|wx_gtk)/

const entriesOf = (folder: string): string[] =>
  procFiles
    .names(folder)
    .slice(0, MAX_ENTRIES)
    .map((name) => `${folder}/${name}`)

const socketsOf = (folder: string): string[] =>
  entriesOf(`${folder}/fd`).flatMap((path) => /^socket:\[(\d+)/.exec(procFiles.link(path) ?? '')?.[1] ?? [])

function listens(folder: string): boolean {
  const sockets = socketsOf(folder)
  if (sockets.length === 0) return false
  // The process's own view, as a sandbox may have given it a network of its own.
  const rows = ['tcp', 'tcp6'].flatMap((file) => (procFiles.text(`${folder}/net/${file}`) ?? '').split('\n'))
  return rows.some((row) => {
    const columns = row.includes(` ${LISTENING} `) ? row.trim().split(/\s+/) : []
    return columns[3] === LISTENING && sockets.includes(columns[9] ?? '')
  })
}

function hasWindows(folder: string): boolean {
  if (!/(^|\0)(WAYLAND_)?DISPLAY=[^\0]/.test(procFiles.text(`${folder}/environ`) ?? '')) return false
  if (/\0--?headless/.test(procFiles.text(`${folder}/cmdline`) ?? '')) return false
  return WINDOW_TOOLKIT.test(procFiles.text(`${folder}/maps`) ?? '')
}

/** Either an event loop watches descriptor 0, or a thread is blocked in a read of it. */
function awaitsInput(folder: string): boolean {
  const isWatched = entriesOf(`${folder}/fdinfo`).some((path) => /^tfd: +0 /m.test(procFiles.text(path) ?? ''))
  const isReading = (thread: string): boolean =>
    /pipe_read|unix_stream/.test(procFiles.text(`${thread}/wchan`) ?? '') &&
    /^\d+ 0x0 /.test(procFiles.text(`${thread}/syscall`) ?? '')
  return isWatched || entriesOf(`${folder}/task`).some(isReading)
}

const isTerminal = (path: string | null): path is string => /^\/dev\/(pts\/\d+|tty\d*)$/.test(path ?? '')

/** An event loop watches a terminal, or a thread is blocked in a read of one. */
function readsTerminal(folder: string): boolean {
  const watched = entriesOf(`${folder}/fdinfo`).flatMap((path) =>
    [...(procFiles.text(path) ?? '').matchAll(/^tfd: +(\d+) +events: +(\w+)/gm)].flatMap(([, descriptor, events]) =>
      Number(`0x${events}`) & WANTS_TO_READ ? Number(descriptor) : [],
    ),
  )
  const read = entriesOf(`${folder}/task`).flatMap((thread) => {
    if (!/^(n_tty_read|wait_woken)/.test(procFiles.text(`${thread}/wchan`) ?? '')) return []
    // Where the system keeps a call's arguments secret, a process with no socket can only be reading its input.
    const [, descriptor] = procFiles.text(`${thread}/syscall`)?.split(' ') ?? []
    return descriptor ? Number(descriptor) : socketsOf(folder).length === 0 ? 0 : []
  })
  return [...watched, ...read].some((descriptor) => isTerminal(procFiles.link(`${folder}/fd/${descriptor}`)))
}

const watchesFiles = (folder: string): boolean =>
  entriesOf(`${folder}/fdinfo`).some((path) => /^inotify wd:/m.test(procFiles.text(path) ?? ''))

/** A pager reads `/dev/tty` and shows its terminal only as its output. */
function terminalOf(folder: string): string | undefined {
  return (
    [0, 1, 2]
      .map((descriptor) => procFiles.link(`${folder}/fd/${descriptor}`))
      .find((path) => isTerminal(path) && path !== '/dev/tty') ?? undefined
  )
}

/** The test for each trait, given a process's folder in `/proc`. */
const procTraits: Record<ProcessTrait, (folder: string) => boolean> = {
  listens,
  hasWindows,
  awaitsInput,
  readsTerminal,
  watchesFiles,
}

/** The kernel reports times to programs in hundredths of a second on every architecture. */
const MS_PER_TICK = 10
const BOOT_TIME_TRIES = 5
const MAX_THREADS_READ = 64
/** The fields of `stat` after the name, up to the resident size. The name may hold anything, so its last bracket counts. */
const STAT = /^(\S) (\d+) (\d+) (\d+) (?:\S+ ){7}(\d+) (\d+) (\d+) (\d+) \S+ \S+ (\d+) \S+ (\d+) \S+ (\d+)/

interface Machine {
  /** Start times count from the boot, so they repeat after the next one. */
  bootId: string
  bootedAt: number
  pageMb: number
}

/** On a busy machine Bide can lose its core between the two clocks, which would move every start time by that long. */
function readBootTime(root: string, clock: Clock): number {
  for (let triesLeft = BOOT_TIME_TRIES; ; triesLeft--) {
    const now = clock.now()
    const uptimeMs = Number.parseFloat(procFiles.short(`${root}/uptime`)) * 1000
    if (clock.now() - now < MS_PER_TICK / 2 || triesLeft === 1) return now - uptimeMs
  }
}

function readMachine(root: string, clock: Clock): Machine {
  const ownPages = Number(procFiles.short('/proc/self/statm').split(' ')[1])
  return {
    bootId: procFiles.text(`${root}/sys/kernel/random/boot_id`)?.slice(0, 8) ?? '',
    bootedAt: readBootTime(root, clock),
    // Node has no call for the page size, but gives its own resident size in bytes.
    pageMb: 2 ** Math.round(Math.log2(process.memoryUsage.rss() / ownPages)) / 2 ** 20,
  }
}

function readEntry(root: string, pid: number, machine: Machine): ProcessEntry | 'ended' | 'unreadable' {
  let stat: string
  try {
    stat = procFiles.short(`${root}/${pid}/stat`)
  } catch (error) {
    const hasEnded = error instanceof Error && 'code' in error && (error.code === 'ENOENT' || error.code === 'ESRCH')
    return hasEnded ? 'ended' : 'unreadable'
  }
  const nameEnd = stat.lastIndexOf(')')
  const field = STAT.exec(stat.slice(nameEnd + 2))
  if (!field) return 'unreadable'
  // A process whose first thread has exited shows as a zombie while its other threads run.
  if ((field[1] === 'Z' && Number(field[9]) <= 1) || field[1] === 'X') return 'ended'
  return {
    pid,
    start: `${machine.bootId}:${field[10]}`,
    parentPid: Number(field[2]),
    groupId: Number(field[3]),
    loginId: Number(field[4]),
    name: stat.slice(stat.indexOf('(') + 1, nameEnd),
    startedAt: Math.round(machine.bootedAt + Number(field[10]) * MS_PER_TICK),
    cpuMs: (Number(field[5]) + Number(field[6]) + Number(field[7]) + Number(field[8])) * MS_PER_TICK,
    memoryMb: Number(field[11]) * machine.pageMb,
  }
}

function readDetails(folder: string): ProcessDetails | undefined {
  const commandLine = procFiles.text(`${folder}/cmdline`)
  // It is empty for a moment while a process changes its program.
  if (!commandLine) return undefined
  return {
    argv: commandLine.replace(/\0+$/, '').split('\0'),
    ...readMarkers(procFiles.text(`${folder}/environ`) ?? '', '\0'),
    input: procFiles.link(`${folder}/fd/0`),
    output: procFiles.link(`${folder}/fd/1`),
  }
}

function readCoreTime(folder: string): CoreTime {
  const time = { runningMs: 0, waitingMs: 0 }
  for (const thread of procFiles.names(`${folder}/task`).slice(0, MAX_THREADS_READ)) {
    const [runningNs = 0, waitingNs = 0] = procFiles.text(`${folder}/task/${thread}/schedstat`)?.split(' ') ?? []
    time.runningMs += Number(runningNs) / 1e6
    time.waitingMs += Number(waitingNs) / 1e6
  }
  return time
}

function readPressure(root: string): number | null {
  const shares = ['cpu', 'io'].flatMap((resource) => {
    const percent = /^some .*avg60=([\d.]+)/.exec(procFiles.text(`${root}/pressure/${resource}`) ?? '')?.[1]
    return percent === undefined ? [] : [Number(percent) / 100]
  })
  return shares.length > 0 ? Math.max(...shares) : null
}

async function collect<Value>(
  pids: readonly number[],
  read: (pid: number) => Value | undefined,
): Promise<Map<number, Value>> {
  const values = new Map<number, Value>()
  await inSlices(pids, (pid) => {
    const value = read(pid)
    if (value !== undefined) values.set(pid, value)
  })
  return values
}

/** Linux's process table, read from `/proc` with no other process started. */
export function procTable(clock: Clock, root = '/proc'): ProcessTable {
  return {
    ...tableTime(clock),
    startPrecisionMs: 2 * MS_PER_TICK,
    async list(pids) {
      const wanted = pids ?? (await readdir(root)).map(Number).filter(Number.isInteger)
      const machine = readMachine(root, clock)
      const listing: Listing = { processes: [], unreadable: [] }
      await inSlices(wanted, (pid) => {
        const entry = readEntry(root, pid, machine)
        if (entry === 'unreadable') listing.unreadable.push(pid)
        else if (entry !== 'ended') listing.processes.push(entry)
      })
      return listing
    },
    describe: (pids) => collect(pids, (pid) => readDetails(`${root}/${pid}`)),
    having: async (trait, pids) => [
      ...(await collect(pids, (pid) => procTraits[trait](`${root}/${pid}`) || undefined)).keys(),
    ],
    terminals: (pids) => collect(pids, (pid) => terminalOf(`${root}/${pid}`)),
    async fileOperations(pids) {
      const counts = await collect(pids, (pid) => {
        const [, reads, writes] = /syscr: (\d+)\nsyscw: (\d+)/.exec(procFiles.text(`${root}/${pid}/io`) ?? '') ?? []
        return reads === undefined ? undefined : Number(reads) + Number(writes)
      })
      return counts.size > 0 ? [...counts.values()].reduce((sum, count) => sum + count) : null
    },
    async coreTimes(pids) {
      const isCounted = /^[1-9]/.test(procFiles.text(`${root}/self/schedstat`) ?? '')
      return isCounted ? collect(pids, (pid) => readCoreTime(`${root}/${pid}`)) : null
    },
    contention: async () => ({
      pressure: readPressure(root),
      loadPerCore: (loadavg()[0] ?? 0) / availableParallelism(),
    }),
    async signal(processes, signal) {
      const machine = readMachine(root, clock)
      await inSlices(processes, ({ pid, start }) => {
        // A process id can be reused between the sweep and the signal, so the start time is read again.
        const entry = readEntry(root, pid, machine)
        if (typeof entry === 'object' && entry.start === start) sendSignal(pid, signal)
      })
    },
  }
}
