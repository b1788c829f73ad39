import { statSync } from 'node:fs'
import { statfs } from 'node:fs/promises'
import { constants } from 'node:os'
import { dirname, join } from 'node:path'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { BideError, closedError, messageOf } from '../../actors/contract/bide-error.js'
import type { Key, Store, Write } from '../../actors/contract/ports.js'
import { openLmdb, type RawKey } from './lmdb-file.js'
import { secretFiles } from './secret-files.js'
import { removeCopy, StoreCopy } from './store-copy.js'

/** LMDB takes keys of 1,978 bytes, and a character can be three. */
const MAX_KEY_CHARS = 600
const FULL_BELOW_BYTES = 1024 * 1024
/** Sorts after every number and every text. */
const LAST = Buffer.from([0xff])

function checkKey(key: Key): void {
  let chars = 0
  for (const part of key) chars += typeof part === 'string' ? (part.includes('\0') ? Infinity : part.length + 1) : 4
  if (chars > MAX_KEY_CHARS) throw new Error(`A key under ${key[0]} is too long or holds a NUL character`)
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
  const [data, compacting] = [join(path, 'data.mdb'), join(path, 'compacting.mdb')]
  removeCopy(compacting)
  let file = openLmdb(path, { durable })
  let turn: Promise<void> | undefined
  let last: Promise<unknown> = Promise.resolve()
  let copy: StoreCopy | undefined
  let copied: Promise<unknown> = Promise.resolve()
  /** Set while commits wait for a copy's last step. */
  let paused: (() => void)[] | undefined
  let isClosed = false
  // A read of a closed LMDB throws a second time, from a timer, which would end the host's process.
  const opened = (): typeof file.db => {
    if (isClosed) throw closedError()
    return file.db
  }

  function write(writes: readonly Write[]): Promise<unknown> {
    const db = opened()
    copy?.note(writes)
    return (last = db.batch(() => {
      for (const { key, value } of writes)
        void (value === null ? db.remove(key as RawKey) : db.put(key as RawKey, value))
    }))
  }

  const writeLater = (writes: readonly Write[], waiting: (() => void)[]): Promise<unknown> =>
    new Promise((resolve) => waiting.push(() => resolve((async () => write(writes))())))

  /** Copies the store to `draft`, and calls `finish` while no commit is under way. Copies are made one at a time. */
  function withCopy(draft: string, finish: (made: StoreCopy) => void | Promise<void>): Promise<void> {
    const run = async (): Promise<void> => {
      try {
        const made = (copy = new StoreCopy(store, draft))
        await last.catch(() => {})
        await made.fill()
        paused = []
        await last.catch(() => {})
        await finish(made)
      } catch (error) {
        if (error instanceof BideError) throw error
        const cause = await explain(error, dirname(draft))
        const cure = 'it needs a folder that can be written, with room for all the records'
        throw new BideError('store_failed', `The store was not copied (${messageOf(cause)}); ${cure}.`, { cause })
      } finally {
        const [made, waiting] = [copy, paused]
        copy = paused = undefined
        for (const resume of waiting ?? []) resume()
        await (made ? made.close() : removeCopy(draft))
      }
    }
    const done = copied.then(run)
    copied = done.catch(() => {})
    return done
  }

  const store: Store = {
    secrets: secretFiles(join(dirname(path), 'secrets')),
    get: (key) => opened().get(key as RawKey),
    *scan({ prefix, after, reverse = false, limit = Infinity }) {
      const [low, high] = [[...prefix], [...prefix, LAST]]
      const range = { start: after ? [...after] : reverse ? high : low, end: reverse ? low : high, reverse }
      let left = limit
      for (const entry of opened().getRange({ ...range, exclusiveStart: !!after })) {
        const key = (Array.isArray(entry.key) ? entry.key : [entry.key]) as Key
        if (left-- <= 0) return
        yield { key, value: entry.value }
      }
    },
    count: (prefix) => opened().getKeysCount({ start: [...prefix], end: [...prefix, LAST] }),
    async commit(writes) {
      // A batch keeps the writes that came before a throw, so nothing in it may throw.
      for (const { key } of writes) checkKey(key)
      try {
        await (paused ? writeLater(writes, paused) : write(writes))
        // LMDB can settle one commit after another in a single turn of the event loop, and no socket would be read.
        await (turn ??= nextTurn().then(() => void (turn = undefined)))
      } catch (error) {
        throw await explain(await causeOf(error), path)
      }
    },
    bytes: () => statSync(data, { throwIfNoEntry: false })?.size ?? 0,
    compact: () =>
      withCopy(compacting, async (made) => {
        const old = file
        try {
          made.finish(data, [])
        } finally {
          // Once the copy has the store's name, no commit may go to the old file, whatever else has failed.
          if (made.isInPlace) {
            file = made.file
            await old.close()
            isClosed = true
            file = openLmdb(path, { durable })
            isClosed = false
          }
        }
      }),
    backUp: (target, more) => withCopy(`${target}.partial`, (made) => made.finish(target, more())),
    async close() {
      await copied
      await last.catch(() => {})
      isClosed = true
      await file.close()
    },
  }
  return store
}
