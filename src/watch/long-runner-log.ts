import { appendFile, readFile, rename } from 'node:fs/promises'
import { join } from 'node:path'
import { z } from 'zod'
import type { Json } from '../actors/contract/engine.js'
import { readJson } from '../detect/read-json.js'
import { replaceFile } from '../io/files.js'
import type { LongRunnerRow } from '../machines/command-watch-types.js'

/** At this size the file replaces its one predecessor, and a new one begins. */
const ROTATE_AT_CHARACTERS = 1_000_000

const fullCheckRow = z
  .object({ verdict: z.literal('finished'), fullSuite: z.literal(true), heavyLocal: z.literal(true) })
  .catchall(z.json())

const textOf = (path: string): Promise<string> => readFile(path, 'utf8').catch(() => '')

export interface LongRunnerLog {
  /** A row whose `id` is already there is not written again. */
  append(row: LongRunnerRow): Promise<void>
  forget(sessionId: string): Promise<void>
  /** The newest finished row that is both `fullSuite` and `heavyLocal`. */
  fullCheckCost(): Promise<Json>
}

/** The JSON Lines file of verdicts on long commands, in the data folder. */
export function longRunnerLog(dataDir: string): LongRunnerLog {
  const current = join(dataDir, 'long-runners.jsonl')
  const older = join(dataDir, 'long-runners.1.jsonl')
  let lastWrite: Promise<unknown> = Promise.resolve()
  function inTurn(write: () => Promise<void>): Promise<void> {
    const written = lastWrite.then(write)
    lastWrite = written.catch(() => {})
    return written
  }
  return {
    append: (row) =>
      inTurn(async () => {
        const text = await textOf(current)
        if (text.includes(`"id":${JSON.stringify(row.id)}`)) return
        const isFull = text.length >= ROTATE_AT_CHARACTERS
        if (isFull) await rename(current, older)
        const isTorn = !isFull && text !== '' && !text.endsWith('\n')
        await appendFile(current, `${isTorn ? '\n' : ''}${JSON.stringify(row)}\n`, { mode: 0o600 })
      }),
    forget: (sessionId) =>
      inTurn(async () => {
        for (const file of [older, current]) {
          const lines = (await textOf(file)).split('\n')
          const kept = lines.filter((line) => !line.includes(`"session":${JSON.stringify(sessionId)}`))
          if (kept.length < lines.length) replaceFile(file, kept.join('\n'))
        }
      }),
    async fullCheckCost() {
      const lines = `${await textOf(older)}\n${await textOf(current)}`.split('\n')
      return (
        lines.flatMap((line) => (line.includes('"fullSuite":true') && readJson(fullCheckRow, line)) || []).at(-1) ??
        null
      )
    },
  }
}
