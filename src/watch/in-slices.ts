import { setImmediate } from 'node:timers/promises'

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
