import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { vi } from 'vitest'
import type { EngineSandbox } from './engine-sandbox.js'

/** The command that an agent runs. It lasts until `finish`, or until its folder is deleted. */
export const BUILD = 'sh build.sh'

export function gatedJob({ cwd }: Pick<EngineSandbox, 'cwd'>): { pid(): Promise<number>; finish(): void } {
  const script = `echo $$ > pid.tmp; mv pid.tmp pid; while [ -e build.sh ] && [ ! -e gate ]; do sleep 0.1; done; echo green`
  writeFileSync(join(cwd, 'build.sh'), script)
  return {
    pid: () => vi.waitFor(() => Number(readFileSync(join(cwd, 'pid'), 'utf8')), { timeout: 60_000 }),
    finish: () => writeFileSync(join(cwd, 'gate'), ''),
  }
}
