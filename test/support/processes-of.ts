import { execFileSync } from 'node:child_process'
import type { EngineSandbox } from './engine-sandbox.js'

/** The live processes whose command line names a sandbox: its daemon, its agents and their shells. */
export function processesOf({ root }: Pick<EngineSandbox, 'root'>): string[] {
  const table = execFileSync('ps', ['-A', '-ww', '-o', 'pid=', '-o', 'args='], { encoding: 'utf8' })
  return table.split('\n').filter((row) => row.includes(root))
}
