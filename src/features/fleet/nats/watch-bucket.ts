import type { KV, KvEntry } from '@nats-io/kv'

/** Gives the latest entry of each key and then every change, until the connection ends. */
export async function watchBucket(bucket: KV, ended: AbortSignal, take: (entry: KvEntry) => unknown): Promise<void> {
  const entries = await bucket.watch()
  if (ended.aborted) return entries.stop()
  ended.addEventListener('abort', () => entries.stop())
  for await (const entry of entries) {
    if (ended.aborted) return
    await take(entry)
  }
  if (!ended.aborted) throw new Error('the watch of a bucket ended')
}
