import { readdirSync, readFileSync } from 'node:fs'

/** Memory that no file backs. LMDB's mapped pages are the kernel's cache, which it takes back at will. */
export function anonymousMb(pid) {
  return Number(/RssAnon:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] ?? 0) / 1024
}

/** Of the threads that it has now, to the nanosecond. */
export function processorMs(pid) {
  const ns = (thread) => Number(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, 'utf8').split(' ')[0])
  return readdirSync(`/proc/${pid}/task`).reduce((sum, thread) => sum + ns(thread), 0) / 1e6
}
