import { closeSync, fstatSync, openSync, readdirSync, statSync } from 'node:fs'

type Stream = number | 'ignore' | 'pipe'

/** LMDB leaves its data file open across `exec`, which would let a sandboxed agent read and write every session. */
const descriptors = new Set<number>()

/** Notes the descriptors that are open on a store's file. Returns the function that forgets them. */
export function noteStoreDescriptors(file: string): () => void {
  const { dev, ino } = statSync(file)
  const own = readdirSync('/dev/fd')
    .map(Number)
    .filter((fd) => !descriptors.has(fd))
    .filter((fd) => {
      try {
        const open = fstatSync(fd)
        return open.dev === dev && open.ino === ino
      } catch {
        // The listing includes its own descriptor, which is closed by now.
        return false
      }
    })
  for (const fd of own) descriptors.add(fd)
  return () => own.forEach((fd) => descriptors.delete(fd))
}

/** Calls `spawn` with a `stdio` that puts /dev/null in the place of each store's descriptors. */
export function withoutStores<Child>(streams: Stream[], spawn: (stdio: Stream[]) => Child): Child {
  const nothing = openSync('/dev/null', 'r')
  try {
    const length = Math.max(streams.length, ...[...descriptors].map((fd) => fd + 1))
    return spawn(Array.from({ length }, (_, fd) => streams[fd] ?? (descriptors.has(fd) ? nothing : 'ignore')))
  } finally {
    closeSync(nothing)
  }
}
