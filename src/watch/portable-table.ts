import { execFile } from 'node:child_process'
import { availableParallelism, loadavg } from 'node:os'
import { basename } from 'node:path'
import pidtree from 'pidtree'
import pidusage from 'pidusage'
import treeKill from 'tree-kill'
import type { Clock } from '../actors/contract/ports.js'
import { type Platform, platform } from '../io/platform.js'
import {
  type ProcessDetails,
  type ProcessEntry,
  type ProcessIdentity,
  type ProcessTable,
  readMarkers,
  sendSignal,
  tableTime,
} from './process-table.js'

type Ps = Platform['ps']

const MAX_OUTPUT_BYTES = 64 * 2 ** 20
const TOOL_TIMEOUT_MS = 20_000
const ROW = /^\s*(\d+)\s+(\d+)\s+(\d+)\s+(\S+)\s+\w{3} (\w{3} +\d+ [\d:]{8} \d{4})\s+(.*)$/

/** The lines that `ps` or `lsof` prints. Both exit with 1 and no message when no process matches. */
function linesOf(program: string, args: string[]): Promise<string[]> {
  const env = { PATH: process.env.PATH, LC_ALL: 'C', TZ: 'UTC' }
  return new Promise((resolve, reject) => {
    execFile(
      program,
      args,
      { env, maxBuffer: MAX_OUTPUT_BYTES, timeout: TOOL_TIMEOUT_MS },
      (error, output, message) => {
        if (error && (error.code !== 1 || message !== '')) reject(error)
        else resolve(output.split('\n').filter(Boolean))
      },
    )
  })
}

/** `pidtree` and `pidusage` give no exact start, group or state, so those come from `ps` itself. */
async function readEntries(
  ps: Ps,
  pids: readonly number[],
): Promise<{ processes: ProcessEntry[]; unreadable: number[] }> {
  const columns = ['pid', 'ppid', 'pgid', 'stat', 'lstart', 'comm'].flatMap((name) => ['-o', `${name}=`])
  const lines = pids.length > 0 ? await linesOf(ps.program, [...columns, '-p', pids.join(',')]) : []
  const processes: ProcessEntry[] = []
  const unreadable: number[] = []
  for (const line of lines) {
    const [, pid, parentPid, groupId, state = '', start, name = ''] = ROW.exec(line) ?? []
    if (start === undefined) unreadable.push(Number.parseInt(line))
    if (start === undefined || state.startsWith('Z')) continue
    const ids = { pid: Number(pid), parentPid: Number(parentPid), groupId: Number(groupId), loginId: null }
    // `ps` cuts the start to the second, so the middle of that second is the best guess.
    const startedAt = Date.parse(`${start} UTC`) + 500
    processes.push({ ...ids, start, startedAt, name: basename(name), cpuMs: null, memoryMb: null })
  }
  return { processes, unreadable }
}

async function addUsage(processes: ProcessEntry[]): Promise<void> {
  if (processes.length === 0) return
  const pids = processes.map(({ pid }) => pid)
  // Its other way on Linux keeps a file open for every process.
  const usage = await pidusage(pids, { usePs: true }).catch(() => undefined)
  pidusage.clear()
  for (const entry of processes) {
    const used = usage?.[entry.pid]
    if (used) Object.assign(entry, { cpuMs: used.ctime, memoryMb: used.memory / 2 ** 20 })
  }
}

async function commandLines(ps: Ps, pids: readonly number[], ...flags: string[]): Promise<Map<number, string>> {
  const lines = await linesOf(ps.program, [...flags, '-ww', '-o', 'pid=', '-o', 'args=', '-p', pids.join(',')])
  return new Map(lines.map((line) => [Number.parseInt(line), line.replace(/^\s*\d+ /, '')]))
}

/** macOS spells a tab and a line break in octal, and each byte outside ASCII as `M-x` or `M^X`. */
function unescaped(text: string): string {
  const byteOf = ([, form, sign = '']: string): number => 128 + (sign.charCodeAt(0) ^ (form === '^' ? 64 : 0))
  return text
    .replace(/(?:M[-^].){2,}/g, (run) => Buffer.from((run.match(/.../g) ?? []).map(byteOf)).toString())
    .replaceAll('\\011', '\t')
    .replaceAll('\\012', '\n')
}

async function describe(ps: Ps, pids: readonly number[]): Promise<Map<number, ProcessDetails>> {
  const details = new Map<number, ProcessDetails>()
  if (pids.length === 0) return details
  const [plain, withEnvironment] = await Promise.all([
    commandLines(ps, pids),
    commandLines(ps, pids, ps.showEnvironment),
  ])
  for (const [pid, text] of plain) {
    const whole = withEnvironment.get(pid)
    if (!whole?.startsWith(text)) continue
    // Only what follows the arguments is the environment: a marker among the arguments proves nothing.
    const markers = readMarkers(whole.slice(text.length), ' ')
    details.set(pid, { argv: unescaped(text).split(' '), ...markers, input: null, output: null })
  }
  return details
}

async function stillThere(ps: Ps, processes: readonly ProcessIdentity[]): Promise<ProcessIdentity[]> {
  const { processes: fresh } = await readEntries(
    ps,
    processes.map(({ pid }) => pid),
  )
  return processes.filter(({ pid, start }) => fresh.some((entry) => entry.pid === pid && entry.start === start))
}

/** The process table of any system that has `ps`. It cannot see file operations, waits for a core, or open files. */
export function portableTable(clock: Clock, { ps }: Platform = platform): ProcessTable {
  /** `ps` gives the wall clock's time at a start, so each is put on the table's clock when it is first seen. */
  let startTimes = new Map<string, number>()
  return {
    ...tableTime(clock),
    startPrecisionMs: 1500,
    async list(pids) {
      const listing = await readEntries(ps, pids ?? (await pidtree(-1)).filter((pid) => pid > 0))
      const [seen, aheadMs] = [startTimes, Math.round((clock.now() - Date.now()) / 1000) * 1000]
      if (!pids) startTimes = new Map()
      for (const entry of listing.processes) {
        const key = `${entry.pid} ${entry.start}`
        entry.startedAt = seen.get(key) ?? entry.startedAt + aheadMs
        startTimes.set(key, entry.startedAt)
      }
      if (!pids) await addUsage(listing.processes)
      return listing
    },
    describe: (pids) => describe(ps, pids),
    async having(trait, pids) {
      if (trait !== 'listens' || pids.length === 0) return []
      const args = ['-w', '-nP', '-t', '-a', '-iTCP', '-sTCP:LISTEN', '-p', pids.join(',')]
      return (await linesOf('lsof', args).catch(() => [])).map(Number)
    },
    async terminals(pids) {
      const lines = await linesOf(ps.program, ['-o', 'pid=', '-o', 'tty=', '-p', pids.join(',')])
      const rows = lines.map((line) => line.trim().split(/\s+/))
      return new Map(rows.flatMap(([pid, name = '?']) => (name.includes('?') ? [] : [[Number(pid), `/dev/${name}`]])))
    },
    fileOperations: async () => null,
    coreTimes: async () => null,
    contention: async () => ({ pressure: null, loadPerCore: (loadavg()[0] ?? 0) / availableParallelism() }),
    async signal(processes, signal) {
      for (const { pid } of await stillThere(ps, processes)) sendSignal(pid, signal)
    },
    async killTree(root) {
      for (const { pid } of await stillThere(ps, [root])) await new Promise((done) => treeKill(pid, 'SIGKILL', done))
    },
  }
}
