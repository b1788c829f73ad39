import { readFileSync } from 'node:fs'
import { resolve } from 'node:path'
import type { EngineLaunch } from '../../../actors/contract/engine.js'
import { readFlag } from './read-flag.js'

/** What the handshake appends to the system prompt takes the place of the user's flags, so it must carry their text. */
export function standingInstructions(launch: EngineLaunch): string {
  const file = readFlag(launch, '--append-system-prompt-file')
  const parts = [file && readOrNothing(resolve(launch.cwd, file)), readFlag(launch, '--append-system-prompt')]
  return [...parts, launch.instructions].filter(Boolean).join('\n\n')
}

function readOrNothing(path: string): string {
  try {
    return readFileSync(path, 'utf8')
  } catch {
    // The CLI is given the same flag, and exits with the cause.
    return ''
  }
}
