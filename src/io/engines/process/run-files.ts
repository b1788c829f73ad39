import { join } from 'node:path'

export const RUN_PREFIX = 'process-'

/** The files of one engine process. */
export interface RunFiles {
  folder: string
  /** A FIFO. The engine holds it open for writing too, so it never sees the end of its input. */
  input: string
  output: string
  errors: string
  /** Written as soon as the process exists, for the case that Bide dies before its first commit. */
  identity: string
  /** How many lines, and bytes of the next, were written to the FIFO. */
  written: string
  /** Names the guard that limits its output while no Bide reads it. */
  guard: string
}

export function runFiles(sessionFolder: string, runId: string): RunFiles {
  const folder = join(sessionFolder, RUN_PREFIX + runId)
  const at = (name: string): string => join(folder, name)
  return {
    folder,
    input: at('input'),
    output: at('output'),
    errors: at('errors'),
    identity: at('identity'),
    written: at('written'),
    guard: at('guard'),
  }
}
