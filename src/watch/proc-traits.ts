import { procFiles } from './proc-files.js'
import type { ProcessTrait } from './process-table.js'

/** A process with more open files or threads than this is judged on its first ones. */
const MAX_ENTRIES = 256
const LISTENING = '0A'
const WINDOW_TOOLKIT = /\/lib(gtk-[\dx]|Qt\d?Widgets|Qt\d?Quick|Xaw|wx_gtk)/

const entriesOf = (folder: string): string[] =>
  procFiles
    .names(folder)
    .slice(0, MAX_ENTRIES)
    .map((name) => `${folder}/${name}`)

function listens(folder: string): boolean {
  const sockets = entriesOf(`${folder}/fd`).flatMap(
    (path) => /^socket:\[(\d+)/.exec(procFiles.link(path) ?? '')?.[1] ?? [],
  )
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

/** The test for each trait, given a process's folder in `/proc`. */
export const procTraits: Record<ProcessTrait, (folder: string) => boolean> = { listens, hasWindows, awaitsInput }
