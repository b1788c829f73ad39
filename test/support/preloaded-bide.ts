import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import type { EngineSandbox } from './engine-sandbox.js'

export const BIDE_MAIN = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url))

/**
 * A sandbox whose `bide` runs this script first, to stand in for a clock or a system that a test cannot have. The
 * daemons and agents that the command starts do not run it.
 */
export function preloaded<Place extends EngineSandbox>(place: Place, script: string): Place & { program: string[] } {
  const file = join(place.root, 'preload.mjs')
  writeFileSync(file, script)
  return { ...place, program: [process.execPath, '--import', file, BIDE_MAIN] }
}

/** Makes `process.platform` say this. */
export const posingAs = (platform: NodeJS.Platform): string =>
  `Object.defineProperty(process, 'platform', { value: '${platform}' })`
