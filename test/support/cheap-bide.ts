import { execFileSync } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import type { SessionRow } from '../../src/cli/text/session-text.js'
import { baselineAcpCommand } from './baseline-acp-command.js'
import { engineSandbox, type EngineSandbox } from './engine-sandbox.js'
import { type BideResult, jsonLines, runBide, type RunningBide, startBide } from './run-bide.js'
import { stopDaemonAfterTest } from './start-daemon.js'

/** The flags that give `run` or `new` the scripted ACP agent, whose prompt is its script. */
export const AGENT = [
  '--engine',
  'acp',
  '--command',
  baselineAcpCommand('--load')
    .map((word) => `'${word}'`)
    .join(' '),
]

export const KEEP_ALIVE = "Waiting on a background process to finish — I'll continue once it completes."

export interface CheapBide extends EngineSandbox {
  configFile: string
  run(...args: string[]): Promise<BideResult>
  start(...args: string[]): RunningBide
  /** The values that a command prints under `--json`. It must succeed. */
  json<Value = Record<string, unknown>>(...args: string[]): Promise<Value[]>
  ls(): Promise<SessionRow[]>
  /** The command lines of the live processes that were started from this sandbox. */
  processes(): string[]
}

/** The built command in a sandbox with no agent CLI. Any daemon that it starts ends with the test. */
export function cheapBide(variables: Record<string, string> = {}): CheapBide {
  const sandbox = engineSandbox()
  const configFile = join(sandbox.home, 'config.yaml')
  const place = { ...sandbox, env: { ...sandbox.env, BIDE_CONFIG: configFile, ...variables } }
  stopDaemonAfterTest(place.data)
  const json = async <Value>(...args: string[]): Promise<Value[]> => {
    const { code, stdout, stderr } = await runBide(place, ['--json', ...args])
    expect(code, stderr).toBe(0)
    return jsonLines<Value>(stdout)
  }
  return {
    ...place,
    configFile,
    run: (...args) => runBide(place, args),
    start: (...args) => startBide(place, args),
    json,
    ls: () => json<SessionRow>('ls'),
    processes: () => processesWith(`HOME=${place.home}`),
  }
}

/** The command lines of the live processes that have this `NAME=value` in their environment. */
export function processesWith(variable: string): string[] {
  if (process.platform !== 'linux') {
    const rows = execFileSync('ps', ['-xEww', '-o', 'command='], { encoding: 'utf8' }).split('\n')
    return rows.filter((row) => row.split(' ').includes(variable))
  }
  return readdirSync('/proc').flatMap((pid) => {
    try {
      const isOurs = /^\d+$/.test(pid) && readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0').includes(variable)
      return isOurs ? readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ') : []
    } catch {
      return []
    }
  })
}
