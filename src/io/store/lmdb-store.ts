import { statfs } from 'node:fs/promises'
import { constants } from 'node:os'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { open } from 'lmdb'
import { closedError } from '../../actors/contract/bide-error.js'
import type { Key, Store } from '../../actors/contract/ports.js'

/** LMDB takes keys of 1,978 bytes, and a character can be three. */
const MAX_KEY_CHARS = 600
const FULL_BELOW_BYTES = 1024 * 1024
/** Sorts after every number and every text. */
const LAST = Buffer.from([0xff])

type RawKey = (string | number | Buffer)[]

function checkKey(key: Key): void {
  let chars = 0
  for (const part of key) chars += typeof part === 'string' ? (part.includes('\0') ? Infinity : part.length + 1) : 4
  if (chars > MAX_KEY_CHARS) throw new Error(`A key under ${key[0]} is too long or holds a NUL character`)
}

function isSame(first: Key, second: Key): boolean {
  return first.length === second.length && first.every((part, index) => part === second[index])
}

/** LMDB rejects a failed commit twice, and the second rejection ends the process unless it is caught too. */
async function causeOf(error: unknown): Promise<unknown> {
  const second = error instanceof Error && 'commitError' in error ? error.commitError : undefined
  return second instanceof Promise
    ? second.then(
        () => error,
        (cause: unknown) => cause,
      )
    : error
}

/** LMDB reports a full disk with a dump of its buffers, or as EIO if a write was cut short, which reads like a broken one. */
async function explain(cause: unknown, path: string): Promise<unknown> {
  const code = cause instanceof Error && 'code' in cause ? cause.code : undefined
  const room = code === constants.errno.EIO ? await statfs(path).catch(() => {}) : undefined
  const isFull = code === constants.errno.ENOSPC || (room && room.bavail * room.bsize < FULL_BELOW_BYTES)
  return isFull ? new Error('No space left on device', { cause }) : cause
}

/** `durable: false` skips the flush to disk, for a store that is thrown away afterwards. */
export function lmdbStore(path: string, { durable = true } = {}): Store {
  // With LMDB's defaults, a read could see a commit that is not yet on disk.
  const db = open<string, RawKey>({
    path,
    encoding: 'string',
    overlappingSync: false,
    eventTurnBatching: false,
    noSync: !durable,
  })
  let turn: Promise<void> | undefined
  let last: Promise<unknown> = Promise.resolve()
  let isClosed = false
  // A read of a closed LMDB throws a second time, from a timer, which would end the host's process.
  const opened = (): typeof db => {
    if (isClosed) throw closedError()
    return db
  }
  return {
    get: (key) => opened().get(key as RawKey),
    *scan({ prefix, after, reverse = false, limit = Infinity }) {
      const [low, high] = [[...prefix], [...prefix, LAST]]
      const range = { start: after ? [...after] : reverse ? high : low, end: reverse ? low : high, reverse }
      let left = limit
      for (const entry of opened().getRange(range)) {
        const key = (Array.isArray(entry.key) ? entry.key : [entry.key]) as Key
        if (after && isSame(key, after)) continue
        if (left-- <= 0) return
        yield { key, value: entry.value }
      }
    },
    count: (prefix) => opened().getKeysCount({ start: [...prefix], end: [...prefix, LAST] }),
    async commit(writes) {
      // A batch keeps the writes that came before a throw, so nothing in it may throw.
      for (const { key } of writes) checkKey(key)
      const done = db.batch(() => {
        for (const { key, value } of writes)
          void (value === null ? db.remove(key as RawKey) : db.put(key as RawKey, value))
      })
      last = done
      try {
        await done
        // LMDB can settle one commit after another in a single turn of the event loop, and no socket would be read.
        await (turn ??= nextTurn().then(() => void (turn = undefined)))
      } catch (error) {
        throw await explain(await causeOf(error), path)
      }
    },
    async close() {
      await last.catch(() => {})
      isClosed = true
      await db.close()
    },
  }
}
